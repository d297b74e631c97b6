"""The γ-versus-|P| experiment: Fig. 5 of the paper."""
