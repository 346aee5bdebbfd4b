"""Sweeps: many runs from one file, and a table of their scores."""
