"""The methods that serve any puzzle, by name. Errors, `--help` and the manual's table come from here."""

from fewest.search.algorithms import ara_star, bae_star, beam, best_first, breadth_first, focal, ida_star, mm, nbs, rbfs
from fewest.search.method import Method

METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        breadth_first.BREADTH_FIRST,
        best_first.UNIFORM_COST,
        best_first.GREEDY,
        best_first.A_STAR,
        ida_star.IDA_STAR,
        rbfs.RBFS,
        beam.BEAM,
        focal.FOCAL,
        ara_star.ARA_STAR,
        mm.MM,
        nbs.NBS,
        bae_star.BAE_STAR,
    )
}
