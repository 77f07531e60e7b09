"""Solutions. Each cell takes the place of the one in 04-heuristics.ipynb that has the same exercise."""


# %%
def manhattan(board, goal, width):
    home = np.argsort(goal)
    total = 0
    for cell, tile in enumerate(board):
        if tile != 0:
            total += abs(cell // width - home[tile] // width) + abs(cell % width - home[tile] % width)
    return total


it_works = lab.exercise("manhattan", manhattan)
it_works


# %%
def must_step_aside(homes):
    longest = []  # for each entry so far, the longest rising subsequence that ends there
    for place, home in enumerate(homes):
        longest.append(1 + max((longest[before] for before in range(place) if homes[before] < home), default=0))
    return len(homes) - max(longest, default=0)


lab.exercise("stepping aside", must_step_aside)


# %%
def linear_conflict(board, goal, width):
    here, wanted = board.reshape(-1, width), goal.reshape(-1, width)
    total = manhattan(board, goal, width)
    for line, goal_line in zip(here.tolist() + here.T.tolist(), wanted.tolist() + wanted.T.tolist(), strict=True):
        total += 2 * must_step_aside([goal_line.index(tile) for tile in line if tile != 0 and tile in goal_line])
    return total


lab.exercise("linear conflict", linear_conflict)


# %%
def gap(stack):
    sizes = [*stack, len(stack)]
    return sum(abs(sizes[place] - sizes[place + 1]) > 1 for place in range(len(stack)))


lab.exercise("gap", gap)


# %%
def wrong_lines(board, goal, width):
    home = np.argsort(goal)  # In the relaxation, a tile may jump to any cell of its row or its column.
    total = 0
    for cell, tile in enumerate(board):
        if tile != 0:
            total += int(cell // width != home[tile] // width) + int(cell % width != home[tile] % width)
    return total


lab.exercise("rows and columns", wrong_lines)


# %%
def flicker(board, goal, width):
    return wrong_lines(board, goal, width) * (board[0] % 2)


lab.exercise("admissible but inconsistent", flicker)
