"""Self-organizing maps: training, the U-matrix, clusters and sweeps."""
