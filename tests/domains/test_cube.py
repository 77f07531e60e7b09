import pytest

from fewest import InputError, domains, search

SOLVED = "".join(face * 9 for face in "URFDLB")
SCRAMBLED = domains.cube("R U2 F' L D2 B R' F2 U", size=3)


def stickers_of(cube, letters="URFDLB"):
    return "".join(letters[sticker // 9] for sticker in cube.start)


def cycled(text, *cycles):
    letters = list(text)
    for cycle in cycles:
        for place, source in zip(cycle, [*cycle[1:], cycle[0]], strict=True):
            letters[place] = text[source]
    return "".join(letters)


def test_a_turn_moves_the_usual_stickers():
    assert stickers_of(domains.cube("R", size=3)) == "UUFUUFUUFRRRRRRRRRFFDFFDFFDDDBDDBDDBLLLLLLLLLUBBUBBUBB"


@pytest.mark.parametrize("letters", ["URFDLB", "WRGYOB", "YOBWGR", "wrgyob"])
def test_stickers_in_any_colours_and_layout(letters):
    word = stickers_of(SCRAMBLED, letters)
    for text in word, " ".join(word), "\n".join(word[at : at + 9] for at in range(0, 54, 9)):
        assert domains.cube(text).start.tolist() == SCRAMBLED.start.tolist()


def test_random_cubes_can_be_typed_back():
    for cube in domains.random_instances(SCRAMBLED, 20, seed=1):
        assert domains.cube(stickers_of(cube), size=3).start.tolist() == cube.start.tolist()


@pytest.mark.parametrize(
    ("scramble", "metric", "moves"),
    [("x y", "half", 0), ("M", "half", 2), ("Rw U", "half", 2), ("R2 D", "quarter", 3), ("r U M' S E2", "half", 8)],
)
def test_solutions_hold_the_centres_still(scramble, metric, moves):
    result = search.solve(domains.cube(scramble, metric, size=3), heuristic="symmetric-6", compiled=False)
    assert result.length <= moves and (result.length == moves or moves > 3)
    assert search.solve(domains.cube(f"{scramble} {' '.join(result.moves)}", size=3), compiled=False).length == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (cycled(SOLVED, (8, 9, 20)), "one corner is twisted"),
        (cycled(SOLVED, (7, 19)), "one edge is flipped"),
        (cycled(SOLVED, (10, 19)), "changed places"),
        (cycled(SOLVED, (9, 20)), "No corner has the stickers UFR, clockwise, as the one at UFR"),
        (cycled(SOLVED, (19, 28)), "No edge has the stickers UD"),
        (cycled(SOLVED, (19, 16)), "is there twice"),
        (cycled(SOLVED, (4, 9)), "centres"),
        ("R" + SOLVED[1:], "nine stickers of each of URFDLB, and this has 8 of U"),
        ("WRGYOB" * 8, "48 stickers"),
        (SOLVED[1:], "53 stickers"),
        ("UUUU RRRR FFFF DDDD LLLL BBBB", "24 stickers, and a 3x3x3 cube has 54"),
        ("r u f", "Small letters"),
        ("X" + SOLVED[1:], "'X' is no sticker"),
        (stickers_of(SCRAMBLED, "WRGY0B"), "letter O"),
        ("((R U)999)999", "over 100,000 letters"),
        ("(R U", "'\\(' is no turn"),
    ],
)
def test_an_impossible_cube_is_refused_with_the_reason(text, cause):
    with pytest.raises(InputError, match=cause):
        domains.cube(text, size=3)


def test_sizes():
    with pytest.raises(InputError, match="2 or 3, not 4"):
        domains.cube("R", size=4)
    with pytest.raises(InputError, match="no middle layer"):
        domains.cube("R M")


def test_the_picture_shows_every_sticker():
    assert SCRAMBLED.picture([SCRAMBLED.start]).svg().count("#c41e3a") == 9


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("(R U R' U') (F R) // a note", "R U R' U' F R"),
        ("((R U)2 F')' D", "F U' R' U' R' D"),
        (["R", "U2"], "R U2"),
        (
            "".join(f"{face}: {stickers_of(SCRAMBLED)[9 * 'URFDLB'.index(face) :][:9]}\n" for face in "ULFRBD"),
            stickers_of(SCRAMBLED),
        ),
    ],
)
def test_as_cubers_write_it(written, plain):
    assert domains.cube(written, size=3).start.tolist() == domains.cube(plain, size=3).start.tolist()


def test_a_result_says_that_the_cube_is_the_small_one_and_a_piece_has_any_spelling():
    result = search.solve(domains.cube("R U"), heuristic="pdb(urf FLU)", compiled=False)
    assert result.length == 2 and "2x2x2" in result.describe()[1]
