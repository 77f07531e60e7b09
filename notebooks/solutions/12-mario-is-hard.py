"""Solutions. Each cell takes the place of the one in 12-mario-is-hard.ipynb that has the same exercise."""


# %%
def corridor(items, capacity):
    other_ticks = sum(100 * value + 17 for value, _ in items) + 3
    scale = other_ticks + 1
    return [(scale * weight, 100 * value) for value, weight in items], scale * capacity + other_ticks


lab.exercise("a knapsack level", corridor)


# %%
def through(doors, tunnel, door):
    """`doors` is the frozenset of those that are open. List what it can be after the tunnel: [] if he cannot pass."""
    if tunnel == "open":
        return [doors, doors | {door}]
    if tunnel == "close":
        return [doors - {door}]
    return [doors] if door in doors else []


through_works = lab.exercise("a door", through)
through_works


# %%
knapsack = ([(2, 1), (10, 10)], 10)  # The small item shuts out the large one.
lab.exercise("greedy packing fails", knapsack)


# %%
clauses = [[1, 2], [-1, -2]]  # x2 must differ from x1.
lab.exercise("order matters", clauses)


# %%
def is_true(prefix, clauses, true=()):
    if not prefix:
        return all(any(literal in true for literal in clause) for clause in clauses)
    (quantifier, x), *rest = prefix
    outcomes = (is_true(rest, clauses, (*true, literal)) for literal in (x, -x))
    return all(outcomes) if quantifier == "a" else any(outcomes)


lab.exercise("a true formula", is_true)


# %%
def can_pass(wires, start, goal):
    stack = [(start, frozenset())]
    seen = set(stack)
    while stack:
        junction, doors = stack.pop()
        if junction == goal:
            return True
        for source, tunnels, target in wires:
            ways = [doors] if source == junction else []
            for tunnel, door in tunnels:
                ways = [after for way in ways for after in through(way, tunnel, door)]
            new = {(target, way) for way in ways} - seen
            seen |= new
            stack += new
    return False


lab.exercise("a network of doors", can_pass)
