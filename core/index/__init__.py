"""The search index: each photo's stored vectors and patches, and the one vector search."""
