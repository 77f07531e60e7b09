"""Where the algorithms keep their nodes and counts.

log        counts, the best solution and the proved bound
graph      every node, with a hash table that finds a state again
open_list  the nodes that wait, best first
path       one path, for the depth-first searches
plain      the twins of all four, in dicts and heapq, for a search that runs as Python

Arrays are reserved at their greatest size. The system gives them memory only as they are written.
"""
