"""The shortest route through every point of a distance matrix: the travelling salesman's problem."""

from fewest.routes.formats import parse_matrix, read_matrix
from fewest.routes.matrix import Matrix
from fewest.routes.solver import RouteResult, solve

__all__ = ["Matrix", "RouteResult", "parse_matrix", "read_matrix", "solve"]
