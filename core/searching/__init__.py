"""The path of a search, and what a catalogue keeps loaded for it."""
