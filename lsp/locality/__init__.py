"""Within-locality: estimates of C_pq, the fit of its decay, and data to try them on."""
