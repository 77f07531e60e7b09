"""Comparisons: their variants, their table of runs, its file, and its statistics."""
