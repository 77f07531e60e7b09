"""The algorithms, a file each. Read best_first.py and ida_star.py first.

Each is one generator, which runs as Python or compiled, and a `Method` that names it and hands it its storage.
"""
