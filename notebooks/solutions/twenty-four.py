"""Solutions. Each cell takes the place of the one in twenty-four.ipynb that has the same exercise."""


# %%
def following(sizes):
    return sizes[-1] ** 2 / sizes[-2]


lab.exercise("the next iteration", following)


# %%
def at_worst(result):
    return result.length / result.lower_bound


lab.exercise("the least weight", at_worst)
