"""IDA* with many nodes in flight. Read node.py, then kernel.py, then one of the expanders.

node         the bit layout
kernel       the loop: take a batch, list its moves, have them expanded; and the next iteration's seeds
by_patterns  the expander for blank-aware pattern databases, where overlapping the memory reads matters most
by_steps     the expander for the other built-in heuristics
by_edges     the expander for a search from both ends, which reads a cache in place of the tables
runner       calling the kernel, in each thread's own memory
searcher     the kernel and tables for one puzzle
search       one board: its iterations, in parts over threads or machines
both_ends    the same from the start and from the goal, and why that finds every solution
"""
