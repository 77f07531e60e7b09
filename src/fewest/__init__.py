"""fewest finds the fewest moves, and shows how: `from fewest import domains, lab, search, tiles`."""

from fewest.core.errors import FewestError, InputError, TooLargeError
from fewest.core.result import Improvement, Iteration, Result

__version__ = "0.2.0"
__all__ = ["FewestError", "Improvement", "InputError", "Iteration", "Result", "TooLargeError"]
