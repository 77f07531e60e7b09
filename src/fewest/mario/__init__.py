"""Super Mario as a search problem: a tile-level model after Demaine, Viglietta and Williams (FUN 2016).

One level and a whole game are in P; with run lengths a game is weakly NP-hard; without off-screen reset a level is
PSPACE-hard. The rules' details and both constructions are fewest's own, and glitches are not modelled.
"""

from fewest.mario.doors import door_level, door_network, solve_formula
from fewest.mario.formats import GAMES, LEVELS, named_game, named_level, parse_game, parse_level, read_game, read_level
from fewest.mario.formulas import Formula, parse_formula, read_formula
from fewest.mario.game import replay_game, solve_game
from fewest.mario.knapsack import knapsack_game, solve_encoded
from fewest.mario.level import Game, Level
from fewest.mario.result import FormulaResult, GameResult, KnapsackResult, LevelResult
from fewest.mario.rules import problem, replay
from fewest.mario.search import count_states, solve

__all__ = [
    "GAMES",
    "LEVELS",
    "Formula",
    "FormulaResult",
    "Game",
    "GameResult",
    "KnapsackResult",
    "Level",
    "LevelResult",
    "count_states",
    "door_level",
    "door_network",
    "knapsack_game",
    "named_game",
    "named_level",
    "parse_formula",
    "parse_game",
    "parse_level",
    "problem",
    "read_formula",
    "read_game",
    "read_level",
    "replay",
    "replay_game",
    "solve",
    "solve_encoded",
    "solve_formula",
    "solve_game",
]
