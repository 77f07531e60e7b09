"""Solutions. Each cell takes the place of the one in 02-searching-blind.ipynb that has the same exercise."""


# %%
def depth_first(problem):
    frontier, seen = [(problem.start, [])], {problem.start}
    while frontier:
        state, actions = frontier.pop()
        if problem.is_goal(state):
            return actions
        for action, child, _ in problem.successors(state):
            if child not in seen:
                seen.add(child)
                frontier.append((child, [*actions, action]))
    return None


depth_first_works = lab.exercise("depth-first", depth_first)
depth_first_works


# %%
def breadth_first(problem):
    frontier, seen = deque([(problem.start, [])]), {problem.start}
    while frontier:
        state, actions = frontier.popleft()
        if problem.is_goal(state):
            return actions
        for action, child, _ in problem.successors(state):
            if child not in seen:
                seen.add(child)
                frontier.append((child, [*actions, action]))
    return None


breadth_first_works = lab.exercise("breadth-first", breadth_first)
breadth_first_works


# %%
def uniform_cost(problem):
    arrival = itertools.count()
    frontier, best = [(0, next(arrival), problem.start, [])], {problem.start: 0}
    while frontier:
        g, _, state, actions = heapq.heappop(frontier)
        if g > best[state]:
            continue
        if problem.is_goal(state):
            return actions
        for action, child, cost in problem.successors(state):
            if child not in best or g + cost < best[child]:
                best[child] = g + cost
                heapq.heappush(frontier, (g + cost, next(arrival), child, [*actions, action]))
    return None


it_works = lab.exercise("uniform-cost", uniform_cost)
it_works


# %%
pair = ("Sibiu", "Bucharest")
lab.exercise("a cheaper detour", pair)


# %%
def layers(problem):
    layer, seen, counts = {problem.start}, {problem.start}, []
    while layer:
        counts.append(len(layer))
        layer = {child for state in layer for _, child, _ in problem.successors(state)} - seen
        seen |= layer
    return counts


lab.exercise("layers", layers)


# %%
from fewest import tiles

moves = len(layers(tiles.problem("1 2 3 4/5 6 7 0"))) - 1
lab.exercise("the diameter of 2x4", moves)
