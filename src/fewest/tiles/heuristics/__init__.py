"""Heuristics: one file each. base.py says what one must provide, and catalogue.py names them."""
