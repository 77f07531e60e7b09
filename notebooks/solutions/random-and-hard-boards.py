"""Solutions. Each cell takes the place of the one in random-and-hard-boards.ipynb that has the same exercise."""


# %%
def at_least(runs):
    return runs["seconds"].mean()  # A time-out's row holds the time that it was given.


lab.exercise("a fair mean", at_least)


# %%
boards = tiles.random_boards(1000, seed=1)
board = boards[(tiles.estimates(boards, "walking-distance") - tiles.estimates(boards, "pdb-6-6-3")).argmax()]
lab.exercise("walking distance wins", board)
