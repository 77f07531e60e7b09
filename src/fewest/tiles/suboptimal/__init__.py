"""Solutions that need not be the shortest, for boards too big to prove.

A solution of length L is within a factor W of the optimum as soon as L <= W x a proved lower bound. So this package
only looks for short solutions, by any means, while IDA* raises the bound.

by_hand   some solution, at once
guide     learned costs that tell which of two boards is nearer the goal; `training` learns them
beam      one beam search under the guide, a layer at a time
improver  which beam to run next
"""
