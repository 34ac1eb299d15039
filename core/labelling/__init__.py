"""Labelling products, and finding similar ones, with models trained on a catalogue."""
