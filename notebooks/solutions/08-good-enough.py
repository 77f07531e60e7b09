"""Solutions. Each cell takes the place of the one in 08-good-enough.ipynb that has the same exercise."""


# %%
def weighted_a_star(problem, h, weight):
    arrival = itertools.count()
    frontier, best = [(0, next(arrival), 0, problem.start, [])], {problem.start: 0}
    while frontier:
        _, _, g, state, actions = heapq.heappop(frontier)
        if g > best[state]:
            continue
        if problem.is_goal(state):
            return actions
        for action, child, cost in problem.successors(state):
            if child not in best or g + cost < best[child]:
                best[child] = g + cost
                priority = g + cost + weight * h(child)
                heapq.heappush(frontier, (priority, next(arrival), g + cost, child, [*actions, action]))
    return None


it_works = lab.exercise("weighted a-star", weighted_a_star)
it_works


# %%
def beam(problem, h, width):
    layer, seen = {problem.start: []}, {problem.start}
    while layer:
        children = {}
        for state, actions in layer.items():
            if problem.is_goal(state):
                return actions
            for action, child, _ in problem.successors(state):
                if child not in seen:
                    children[child] = [*actions, action]
        layer = {child: children[child] for child in sorted(children, key=h)[:width]}
        seen.update(layer)
    return None


beam_works = lab.exercise("beam", beam)
beam_works


# %%
def least_possible(length, weight):
    return math.ceil(length / weight)


lab.exercise("the least possible", least_possible)


# %%
graph = ([("S", "A", 1), ("A", "G", 10), ("S", "G", 20)], {"A": 10})  # A waits at 21, and G is taken at 20.
lab.exercise("nearly twice", graph)


# %%
# The wider beam also keeps B, whose two children then crowd out C.
edges = [("S", "A"), ("A", "C"), ("C", "G"), ("S", "B"), ("B", "D"), ("B", "E")]
graph = (edges, {"S": 9, "A": 4, "B": 5, "C": 6, "D": 2, "E": 3, "G": 0})
lab.exercise("wider is worse", graph)
