"""IDA* with many nodes in flight. Read node.py, then kernel.py, then one of the two expanders.

node         the bit layout
kernel       the loop: take a batch, list its moves, have them expanded; and the next iteration's seeds
by_patterns  the expander for blank-aware pattern databases, where overlapping the memory reads matters most
by_steps     the expander for the other built-in heuristics
searcher     the kernels and tables for one puzzle
search       one board: its iterations, in parts over threads or machines
"""
