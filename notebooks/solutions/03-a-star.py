"""Solutions. Each cell takes the place of the one in 03-a-star.ipynb that has the same exercise."""


# %%
def a_star(problem, h):
    arrival = itertools.count()
    frontier = [(h(problem.start), next(arrival), 0, problem.start, [])]
    best = {problem.start: 0}
    while frontier:
        _, _, g, state, actions = heapq.heappop(frontier)
        if g > best[state]:
            continue
        if problem.is_goal(state):
            return actions
        for action, child, cost in problem.successors(state):
            if child not in best or g + cost < best[child]:
                best[child] = g + cost
                heapq.heappush(frontier, (g + cost + h(child), next(arrival), g + cost, child, [*actions, action]))
    return None


it_works = lab.exercise("a-star", a_star)
it_works


# %%
order = ["S", "B", "A", "B", "C"]  # A finds a cheaper way to B, which is reopened.
lab.exercise("a-star by hand", order)


# %%
estimates = {"Pitesti": 200}  # Its f is then 517, so Bucharest is taken first, at 450.
lab.exercise("one bad estimate", estimates)


# %%
def a_star_with_ties(problem, h):
    arrival = itertools.count()
    frontier = [(h(problem.start), h(problem.start), next(arrival), 0, problem.start, [])]
    best = {problem.start: 0}
    while frontier:
        *_, g, state, actions = heapq.heappop(frontier)
        if g > best[state]:
            continue
        if problem.is_goal(state):
            return actions
        for action, child, cost in problem.successors(state):
            if child not in best or g + cost < best[child]:
                best[child], left = g + cost, h(child)
                heapq.heappush(frontier, (g + cost + left, left, next(arrival), g + cost, child, [*actions, action]))
    return None


lab.exercise("ties", a_star_with_ties)


# %%
def must_expand(g, h, optimum):
    return {state for state in g if g[state] + h[state] < optimum}


lab.exercise("must be expanded", must_expand)


# %%
board = "8 6 7/2 5 4/3 0 1"
lab.exercise("greedy goes wrong", board)
