"""The paper's comparison of four methods, and sweeps of one setting."""
