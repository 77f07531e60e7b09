"""Solutions. Each cell takes the place of the one in 01-states-and-moves.ipynb that has the same exercise."""


# %%
def slides(board, width):
    """The boards that are one move away."""
    blank, height = board.index(0), len(board) // width
    row, column = divmod(blank, width)
    places = [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
    cells = [r * width + c for r, c in places if 0 <= r < height and 0 <= c < width]
    return [swapped(board, blank, cell) for cell in cells]


slides_work = lab.exercise("slides", slides)
slides_work


# %%
def inversions(board):
    order = [tile for tile in board if tile != 0]
    return sum(order[i] > order[j] for j in range(len(order)) for i in range(j))


lab.exercise("inversions", inversions)


# %%
def is_solvable(board, width):
    rows_above_bottom = (len(board) - 1 - board.index(0)) // width
    return (inversions(board) + (rows_above_bottom if width % 2 == 0 else 0)) % 2 == 0


lab.exercise("solvability", is_solvable)


# %%
board = "1 2 3/4 5 6/8 7 0"  # one inversion
lab.exercise("an unsolvable board", board)


# %%
moves = "LLUURDDR"
lab.exercise("beat the hint", moves)


# %%
cost = 2  # the move, and the move back
lab.exercise("one wrong move", cost)


# %%
board = "6 4 7/8 5 0/3 2 1"
lab.exercise("a far board", board)


# %%
def pourings(state):
    small, large = state
    over, back = min(small, 5 - large), min(large, 3 - small)
    return [(3, large), (small, 5), (0, large), (small, 0), (small - over, large + over), (small + back, large - back)]


lab.exercise("water jugs", pourings)


# %%
def jug_successors(state):
    return [(after, after, 1) for after in pourings(state)]


moves = search.solve(textbook.Problem((0, 0), lambda state: 4 in state, jug_successors)).length
lab.exercise("four litres", moves)
