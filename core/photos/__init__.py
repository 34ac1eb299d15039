"""Reading photos, and the regions of them that a search looks at."""
