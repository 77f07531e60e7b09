"""Searching sliding-tile puzzles: the kernels, their pruning rules, and the driver over them."""
