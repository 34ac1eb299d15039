"""What the retrieval methods see of a photo."""
