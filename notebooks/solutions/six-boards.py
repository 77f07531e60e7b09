"""Solutions. Each cell takes the place of the one in six-boards.ipynb that has the same exercise."""

# %%
index = 5  # Its count hardly changes under symmetry reduction.
lab.exercise("its own mirror", index)


# %%
pair = ("LURDLUU", "ULDRULU")  # The automaton cuts the second already, for its first six moves.
lab.exercise("two ways round", pair)
