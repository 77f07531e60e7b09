"""Solutions. Each cell takes the place of the one in references.ipynb that has the same exercise."""


# %%
def bounds(near):
    return max(length - d for length, d in near), min(length + d for length, d in near)


lab.exercise("the best bounds", bounds)


# %%
moves = tiles.solve("8 6 7/2 5 4/3 0 1").moves[:10]
lab.exercise("a tight reference", moves)
