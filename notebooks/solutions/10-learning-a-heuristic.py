"""Solutions. Each cell takes the place of the one in 10-learning-a-heuristic.ipynb that has the same exercise."""


# %%
def fit_line(xs, ys):
    mean_x, mean_y = sum(xs) / len(xs), sum(ys) / len(ys)
    products = sum((x - mean_x) * (y - mean_y) for x, y in zip(xs, ys, strict=True))
    slope = products / sum((x - mean_x) ** 2 for x in xs)
    return slope, mean_y - slope * mean_x


lab.exercise("a line", fit_line)


# %%
def nudged(weights, features, distance, rate):
    error = guess(weights, features) - distance
    return [weight - rate * error * feature for weight, feature in zip(weights, features, strict=True)]


it_works = lab.exercise("a nudge", nudged)
it_works


# %%
def focal_choice(nodes, weight):
    """Each node is (f, guide, name). Returns the name of the one to expand."""
    least_f = min(f for f, _, _ in nodes)
    focal = [(guide, name) for f, guide, name in nodes if f <= weight * least_f]
    return min(focal, key=lambda node: node[0])[1]


lab.exercise("the focal choice", focal_choice)


# %%
def worst_factor(guesses, distances):
    return max(1, *(one / distance for one, distance in zip(guesses, distances, strict=True)))


lab.exercise("the worst factor", worst_factor)


# %%
def focal_search(problem, h, guide, weight):
    waiting, best = {problem.start: []}, {problem.start: 0}
    while waiting:
        state = focal_choice([(best[state] + h(state), guide(state), state) for state in waiting], weight)
        actions = waiting.pop(state)
        if problem.is_goal(state):
            return actions
        for action, child, cost in problem.successors(state):
            if best[state] + cost < best.get(child, math.inf):
                best[child], waiting[child] = best[state] + cost, [*actions, action]
    return None


focal_works = lab.exercise("focal search", focal_search)
focal_works
