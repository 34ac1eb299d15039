"""Measuring methods on labelled queries."""
