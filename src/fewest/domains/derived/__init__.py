"""What a solver can derive from a permutation puzzle's moves. Nothing here knows any one puzzle.

move_pruning  which strings of moves a search can skip
chain         the group that the moves generate, as a chain of stabilisers
structure     the orbits and the pieces; and which piece is which, by its labels
symmetries    the ways to relabel the places that map moves to moves
patterns      a number for each way that a group of pieces can stand, with none left over
piece_places  such numbers for pieces that look alike
builder       a table of distances, on all cores, and kept on disk
lookups       the tables as a heuristic: through symmetries, and for the dual state
selection     which tables and lookups to take, for a size
named         the heuristics by name
growing       IDA* under tables that grow when the search would take longer than their building
"""
