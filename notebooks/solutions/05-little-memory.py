"""Solutions. Each cell takes the place of the one in 05-little-memory.ipynb that has the same exercise."""


# %%
def iterative_deepening(problem):
    def visit(path, limit):
        if problem.is_goal(path[-1]):
            return []
        if len(path) > limit:
            cut.append(path[-1])
            return None
        for action, child, _ in problem.successors(path[-1]):
            if child not in path and (rest := visit([*path, child], limit)) is not None:
                return [action, *rest]
        return None

    for limit in itertools.count():
        cut = []
        found = visit([problem.start], limit)
        if found is not None or not cut:
            return found


deepening_works = lab.exercise("iterative deepening", iterative_deepening)
deepening_works


# %%
def ida_star(problem, h):
    def visit(path, g, bound):
        state, least_cut = path[-1], math.inf
        if g + h(state) > bound:
            return None, g + h(state)
        if problem.is_goal(state):
            return [], g
        for action, child, cost in problem.successors(state):
            if child not in path:
                rest, cut = visit([*path, child], g + cost, bound)
                if rest is not None:
                    return [action, *rest], cut
                least_cut = min(least_cut, cut)
        return None, least_cut

    bound = h(problem.start)
    while bound < math.inf:
        found, bound = visit([problem.start], 0, bound)
        if found is not None:
            return found
    return None


it_works = lab.exercise("ida-star", ida_star)
it_works


# %%
bounds = [4, 6, 7, 8]
lab.exercise("bounds by hand", bounds)


# %%
def iterations(estimate, length):
    return (length - estimate) // 2 + 1  # A move changes f by 0 or by 2.


lab.exercise("iterations", iterations)


# %%
def overhead(branching, depth):
    sizes = [sum(branching**level for level in range(limit + 1)) for limit in range(depth + 1)]
    return sum(sizes) / sizes[-1]


lab.exercise("the price of repeating", overhead)
