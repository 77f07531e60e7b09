import contextlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewest import InputError, mazes
from fewest.mazes import Maze

GRID = [[0, 0, 1, 2], [1, 2, 0, 0], [0, 0, 1, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "0 0 1 2\n1 2 0 0\n0 0 1 0",
        "0012\n1200\n0010\n\n",
        "0012/1200/0010",
        "########\n# Mario's maze, 50% done\nLevel 1\n0 0 1 2 # top\n\n1 2 0 0\n0 0 1 0",
        "3 4\n0 0 1 2\n1 2 0 0\n0 0 1 0",
        'a;b;c;d\n"0";0.0;1;2;;\n1;2;0;0;;\n0;0;1;0;;\n;;;;;',
        "c1,c2,c3,c4\n0,0,1,2\n1,2,0,0\n0,0,1,0",
        "[[0, 0, 1, 2], [1, 2, 0, 0], [0, 0, 1, 0]]",
        "int[][] maze = {\n  { 0, 0, 1, 2 }\n  { 1, 2, 0, 0 }, // middle\n  { 0, 0, 1, 0 }\n};",
        '{"maze": [[0, 0, 1, 2], [1, 2, 0, 0], [0, 0, 1, 0]], "end": [2, 3]}',
        str(np.array(GRID, float)),
        repr(np.array(GRID, np.uint8)),
        pd.DataFrame(GRID).to_csv(),
        "M.#C\n#C..\n..#P",
        "S #C\n#C  \n  #E\n",
        "My maze\n# by a student\n\n  M.#C  \n  #C..\n\n  ..#P\n",
        "M . # C\n# C . .\n. . # P",
        "M,,#,C\n#,C,,\n,,#,P",
        '["M.#C", "#C..", "..#P"]',
    ],
)
def test_forms_of_one_maze(text):
    assert Maze.parse(text) == Maze(GRID)


def test_pacman_has_coins_for_dots_and_p_for_the_start():
    assert Maze.parse("%%%%%\n%.PG%\n%o .%\n%%%%%\n") == Maze("#####\n#CS.#\n#..C#\n#####", end="any")


def test_advent_of_code():
    assert Maze.parse("#####\n#1.0#\n#.#2#\n#####") == Maze("#####\n#C.S#\n#.#C#\n#####", end="any")


def test_movingai_maps():
    text = "type octile\nheight 2\nwidth 3\nmap\n.G@\nTO.\n"
    assert Maze.parse(text) == Maze([[0, 0, 1], [1, 1, 0]])
    with pytest.raises(InputError, match="3 rows"):
        Maze.parse(text.replace("height 2", "height 3"))


def test_the_ending_decides_a_pacman_layout_without_walls(tmp_path):
    (path := tmp_path / "row.lay").write_bytes("P .\r\n".encode("utf-16"))
    assert mazes.shortest_steps(mazes.read_maze(path)) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no maze"),
        ("0 0 0\n0 0\n0 0 0", "line 2: this row has 2 cells"),
        ("M..\n..\n..P", "line 2: this row has 2 cells"),
        ("0 0 0\n0 3 0", "line 2: unknown symbol '3'"),
        ("0 x 0\n0 0 0", "line 1: unknown symbol 'x'"),
        ("0,,0\n0,0,0", "line 1: unknown symbol ''"),
        ("0 10 0\n0 0 0 0", "line 1: unknown symbol '10'"),
        ("M.?\n..P", "line 1: unknown symbol '.'"),
        ("M..\n.MP", "line 2: a second start"),
        ("..C\n..P", "no start"),
        ("[[0, 0], [0, 0]", "brackets"),
    ],
)
def test_damage_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        Maze.parse(text)


@given(st.integers(2, 9), st.integers(2, 9), st.sampled_from(["perfect", "open"]), st.integers(0, 99))
def test_what_is_written_is_read(rows, columns, kind, seed):
    maze = mazes.random_maze(rows, columns, coins=1, kind=kind, seed=seed)
    digits = ["\n".join(gap.join(map(str, row)) for row in maze.grid.tolist()) for gap in ("", " ", ",", ";", "\t")]
    if digits[2].startswith("0,1,2\n"):  # That could also number the columns.
        assert {Maze.parse(text, format="digits") for text in digits} == {maze}
    else:
        assert {Maze.parse(text) for text in [str(maze), str(maze.grid), *digits]} == {maze}


@settings(max_examples=1500)
@given(st.lists(st.sampled_from([*'0012 \n\n/,;\t[]{}"#.%MPC', "word", "height 1\nwidth 1\nmap\n", '{"maze":'])))
def test_noise_gives_a_maze_or_an_input_error(pieces):
    with contextlib.suppress(InputError):
        assert Maze.parse("".join(pieces)).grid.max() <= 2


@pytest.mark.parametrize("first", ["NaN,0,0,0", "infinity,0,0,0", "about 0,0,0,0", "O000", "00x0"])
def test_a_bad_first_row_is_no_heading(first):
    with pytest.raises(InputError, match="line 1"):
        mazes.Maze(f"{first}\n0,2,1,0\n1,2,0,0")


def test_markdown_fences_and_full_width_digits():
    assert mazes.Maze("```csv\n\uff10,\uff12\n1,0\n```") == mazes.Maze([[0, 2], [1, 0]])


@pytest.mark.parametrize(
    ("text", "symbols"),
    [("a_$\nww_\n__z", "wall=w open=_ coin=$ start=a end=z"), ("1 1 2\n0 0 1\n1 1 1", {"wall": 0, "open": 1})],
)
def test_symbols_of_ones_own(text, symbols):
    assert mazes.Maze.parse(text, symbols=symbols) == mazes.Maze.parse("S.C\n##.\n..E")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("S..\n.#.", "neither an end nor a coin"),
        ("%%%%%\n%P G%\n%%%%%", "neither an end nor a coin"),
        ("2 2\n0 0\n0 0", "size"),
        ("0,1,2\n0,0,0\n0,0,0", "numbers of the columns"),
        ('{"maze": [[0, 0], [0, 0]], "mario": [0, 1]}', "'mario' could hold a cell"),
    ],
)
def test_a_text_with_two_readings_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        Maze.parse(text)


def test_marks_among_packed_digits():
    assert Maze.parse("S01C\n1C00\n001E") == Maze(GRID)


def test_a_map_with_a_wall_in_its_corner_asks_for_the_end():
    with pytest.raises(InputError, match="--end"):
        mazes.Maze.parse("type octile\nheight 2\nwidth 2\nmap\n..\n.@")


@pytest.mark.parametrize(
    ("text", "dotted"),
    [
        ("S#E\n # \n   \n", "S#E\n.#.\n..."),
        ("#S#\n   \n#E#", "#S#\n...\n#E#"),
        ("S,,\n,W,\n,,\nW,W,E", "S..\n.#.\n...\n##E"),
        ("    \n####\n#SE#\n####\n    ", "####\n#SE#\n####"),
    ],
)
def test_a_row_of_nothing_but_floor(text, dotted):
    assert mazes.Maze.parse(text) == mazes.Maze.parse(dotted)


@pytest.mark.parametrize(("text", "format"), [("%%%%\n%P %\n%%%%", "auto"), ("%%%%\n%PG%\n%%%%", "pacman")])
def test_a_layout_without_food_takes_no_moves(text, format):
    assert mazes.solve(mazes.Maze.parse(text, format=format)).length == 0
