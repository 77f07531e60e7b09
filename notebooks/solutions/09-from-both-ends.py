"""Solutions. Each cell takes the place of the one in 09-from-both-ends.ipynb that has the same exercise."""


# %%
def from_both_ends(start, goal, neighbours):
    """The fewest moves, or None."""
    if start == goal:
        return 0
    far, layers, side = [{start: 0}, {goal: 0}], [[start], [goal]], 0
    while layers[side]:
        next_layer = []
        for state in layers[side]:
            for child in neighbours(state):
                if child in far[1 - side]:
                    return far[side][state] + 1 + far[1 - side][child]
                if child not in far[side]:
                    far[side][child] = far[side][state] + 1
                    next_layer.append(child)
        layers[side], side = next_layer, 1 - side
    return None


it_works = lab.exercise("from both ends", from_both_ends)
it_works


# %%
def priority(g, h):
    return max(g + h, 2 * g)


lab.exercise("mm's priority", priority)


# %%
def mm(start, goal, roads, h):
    """The cheapest cost, or None."""
    g, waiting, targets = [{start: 0}, {goal: 0}], [{start}, {goal}], [goal, start]
    best = 0 if start == goal else math.inf
    while waiting[0] and waiting[1]:
        nodes = [(priority(g[side][s], h(s, targets[side])), side, s) for side in (0, 1) for s in waiting[side]]
        least, side, state = min(nodes, key=lambda node: node[0])
        if best <= least:
            break
        waiting[side].remove(state)
        for child, cost in roads(state):
            if g[side][state] + cost < g[side].get(child, math.inf):
                g[side][child] = g[side][state] + cost
                waiting[side].add(child)
                best = min(best, g[side][child] + g[1 - side].get(child, math.inf))
    return None if best == math.inf else best


mm_works = lab.exercise("mm", mm)
mm_works


# %%
def two_trees(branching, length):
    return sum(branching**depth for half in (length // 2, length - length // 2) for depth in range(half + 1))


lab.exercise("two trees", two_trees)


# %%
edges = [("S", "G", 3), ("S", "A", 1), ("A", "G", 1)]
lab.exercise("a bad first meeting", edges)
