"""Solutions. Each cell takes the place of the one in 07-collecting-coins.ipynb that has the same exercise."""


# %%
def steps_from(rows, source):
    """A dict from each cell that can be reached to its number of steps."""
    steps, queue = {source: 0}, deque([source])
    while queue:
        row, column = queue.popleft()
        for r, c in [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]:
            if 0 <= r < len(rows) and 0 <= c < len(rows[0]) and rows[r][c] != "#" and (r, c) not in steps:
                steps[r, c] = steps[row, column] + 1
                queue.append((r, c))
    return steps


steps_work = lab.exercise("steps from a cell", steps_from)
steps_work


# %%
def every_order(d):
    return min(length(d, order) for order in itertools.permutations(range(1, len(d) - 1)))


lab.exercise("every order", every_order)


# %%
def held_karp(d):
    coins = range(1, len(d) - 1)
    if not coins:
        return d[0][-1]
    best = {(frozenset([coin]), coin): d[0][coin] for coin in coins}
    for size in range(2, len(coins) + 1):
        for some in map(frozenset, itertools.combinations(coins, size)):
            for last in some:
                rest = some - {last}
                best[some, last] = min(best[rest, before] + d[before][last] for before in rest)
    return min(best[frozenset(coins), last] + d[last][-1] for last in coins)


it_works = lab.exercise("held-karp", held_karp)
it_works


# %%
entry = 13  # min(12 + 3, 9 + 4), from the row {1, 3}
lab.exercise("an entry by hand", entry)


# %%
n = next(n for n in range(2, 99) if math.factorial(n) > 2**n * n**2)
lab.exercise("the crossover", n)


# %%
maze = "C.SC.....C"  # The near coin leads away from the short side.
lab.exercise("the nearest coin misleads", maze)


# %%
def best_order(d):
    coins = range(1, len(d) - 1)
    best = {(frozenset([coin]), coin): (d[0][coin], [coin]) for coin in coins}
    for size in range(2, len(coins) + 1):
        for some in map(frozenset, itertools.combinations(coins, size)):
            for last in some:
                rest = some - {last}
                steps, before = min((best[rest, coin][0] + d[coin][last], coin) for coin in rest)
                best[some, last] = steps, [*best[rest, before][1], last]
    orders = [best[frozenset(coins), last][1] for last in coins]
    return min(orders, key=lambda order: length(d, order), default=[])


lab.exercise("the best order", best_order)
