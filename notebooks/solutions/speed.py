"""Solutions. Each cell takes the place of the one in speed.ipynb that has the same exercise."""


# %%
def in_flight(seconds_a_read, nodes_a_second, reads_a_node):
    return seconds_a_read * nodes_a_second * reads_a_node  # Little's law


lab.exercise("reads in flight", in_flight)


# %%
def last_share(result):
    return result.iterations[-1].expanded / result.expanded  # All earlier iterations are needed for the proof.


lab.exercise("the last iteration", last_share)
