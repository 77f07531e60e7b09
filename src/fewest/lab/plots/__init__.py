"""Figures of runs, puzzles and solutions. Each function takes `ax=` and returns it."""
