"""Depth-first IDA* (Korf, 1985), for any board and any heuristic. Read node.py, then kernel.py.

It works on many nodes at once, and yet has the moves and counts of the plain recursion, on any number of threads.

node      the layout, and the order of a node's children
kernel    the loop: take a batch, cut its children, and push the rest
walk      calling the kernel on one stack, and stopping at an exact node
parts     an iteration as a row of parts, for threads, machines and checkpoints
searcher  the kernel and tables for one puzzle, and one board's iterations
"""
