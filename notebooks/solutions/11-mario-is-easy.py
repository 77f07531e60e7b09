"""Solutions. Each cell takes the place of the one in 11-mario-is-easy.ipynb that has the same exercise."""


# %%
def is_solid(rows, x, y):
    return not 0 <= x < len(rows[0]) or y < 0 or (y < len(rows) and rows[y][x] == "X")


def tick(rows, state, dx, holds):
    x, y, jump = state
    if holds and is_solid(rows, x, y + 1):
        jump = 5
    if not is_solid(rows, x + dx, y):
        x += dx
    if holds and jump > 1 and not is_solid(rows, x, y - 1):
        return x, y - 1, jump - 1
    if (holds and jump >= 1) or is_solid(rows, x, y + 1):
        return x, y, 0
    return x, y + 1, 0


it_works = lab.exercise("a tick", tick)
it_works


# %%
def scroll(camera, x, taken):
    """The camera and the taken coins, once Mario is in column x. A coin is (x, y)."""
    camera = max(camera, x - 8)
    return camera, frozenset(coin for coin in taken if coin[0] >= camera)


lab.exercise("forgetting", scroll)


# %%
level = mario.Level(["--------", "-XXXXX--", "-----X--", "XXXXXXXX"], start=(3, 2))
lab.exercise("going left", level)


# %%
toll = mario.Level(["-" * 21, "X" * 21], start=(0, 0), checkpoint=(10, 0), timer=15)
game = mario.Game([toll, toll])
lab.exercise("a necessary death", game)


# %%
def most_wealth(nodes, edges, wealth):
    most, rounds, has_changed = {0: wealth}, 0, True
    while has_changed:
        rounds, has_changed = rounds + 1, False
        for source, target, gain in edges:
            after = most.get(source, -math.inf) + gain
            if after >= 100 and after > most.get(target, 0):
                most[target], has_changed = after if rounds <= nodes else math.inf, True
    return most.get(nodes - 1)


lab.exercise("the most wealth", most_wealth)
