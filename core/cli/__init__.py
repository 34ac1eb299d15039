"""The `rackmatch` command."""
