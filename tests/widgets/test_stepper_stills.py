"""The saved picture and the GIF's frames, measured on the figures that they are made from."""

import itertools

import numpy as np
import pytest
from matplotlib.text import Text
from PIL import Image, ImageColor

from fewest import domains, lab, mario, mazes, search, textbook, tiles
from fewest.core.picture import BLUE
from fewest.lab import output

MARSH = ["S..99...", "..#99.#.", "..#...#G"]
LEAST_PIXELS = 18


@pytest.fixture
def figures(monkeypatch):
    """Every figure that is turned into a picture."""
    made, png_of = [], output.png_of
    monkeypatch.setattr(output, "png_of", lambda figure: made.append(figure) or png_of(figure))
    return made


def saved_picture(stepper, figures):
    stepper.wait()
    stepper._png()
    return figures[-1]


def texts(figure):
    shown = {text for ax in figure.findobj(lambda artist: hasattr(artist, "texts")) for text in ax.texts}
    return [text for text in figure.findobj(Text) if text in shown and text.get_text()]


def words(figure):
    return [text.get_text() for text in texts(figure)]


def routes(figure):
    return [list(map(tuple, line.get_xydata().tolist())) for line in figure.findobj(lambda a: a.get_gid() == "route")]


def check_readable(figure):
    """No text is small, off the picture, or over other text. A box is larger than its letters, so it is shrunk."""
    boxes = []
    for text in texts(figure):
        assert text.get_fontsize() * figure.dpi / 72 >= LEAST_PIXELS, text
        boxes.append(box := text.get_window_extent().padded(-2))
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), text
    for (one, box), (other, other_box) in itertools.combinations(zip(texts(figure), boxes, strict=True), 2):
        assert not box.overlaps(other_box), (one, other)


def test_the_saved_picture_and_the_gif_end_on_each_solution(figures, tmp_path):
    stepper = lab.watch(domains.grid(MARSH), "mm", "bae-star", "ara-star")
    solutions = [[(column + 0.5, row + 0.5) for row, column in result.states] for result in stepper.results]
    assert routes(saved_picture(stepper, figures)) == solutions
    gif = Image.open(stepper.save(tmp_path / "a.gif", most_frames=2))
    assert routes(figures[-1]) == solutions != routes(figures[-2])
    assert "the two sides meet: 11 from the start + 14 to the goal = 25" in " ".join(words(figures[-1]))

    gif.seek(1)
    pixels, panel = np.asarray(gif.convert("RGB")).astype(int), figures[-1].axes[0].child_axes[0]
    for spot in np.convolve([0.5, 0.5], [complex(*spot) for spot in solutions[0]], "valid"):  # between two cells
        x, y = panel.transData.transform((spot.real, spot.imag))
        assert abs(pixels[gif.height - 1 - int(y), int(x)] - ImageColor.getrgb(BLUE)).max() < 40


def test_a_search_that_was_stopped_shows_no_route(figures):
    stepper = lab.watch(domains.romania(), node_limit=3)
    assert routes(saved_picture(stepper, figures)) == [[]]
    stepper.on_seek({"tree": True})
    assert routes(saved_picture(stepper, figures)) == []


def test_romania_has_every_name_cost_and_f(figures, tmp_path):
    romania = domains.romania()
    lab.watch(romania).save(tmp_path / "a.gif", most_frames=3)
    for figure in figures:
        check_readable(figure)
        assert {*romania.names, *(f"{cost:g}" for cost in romania.domain.costs)} <= set(words(figure))
    assert {"366", "393", "413", "415", "417", "418", "447", "449", "526", "671"} <= set(words(figures[-1]))


SHOWN = {
    "two graphs": lambda: lab.watch(domains.romania(), "nbs", "uniform-cost"),
    "three graphs": lambda: lab.watch(domains.romania(), "a-star", "mm", {"weight": 2}),
    "boards": lambda: lab.watch("2 4 3/7 1 6/0 5 8", "misplaced", "mm"),
    "large board": lambda: lab.watch(tiles.named_set("korf100")[0], "ida-star", node_limit=30),
    "words": lambda: lab.watch(textbook.Problem.from_edges([("$a$", "b" * 90), ("$a$", "c")], start="$a$", goal="c")),
    "level": lambda: lab.watch(mario.named_level("meadow"), node_limit=40),
}


@pytest.mark.parametrize("name", SHOWN)
def test_text_is_readable(name, figures, tmp_path):
    SHOWN[name]().save(tmp_path / "a.gif", most_frames=2)
    for figure in figures:
        check_readable(figure)


def test_coins_are_numbered_along_the_route(figures):
    maze = mazes.Maze("C..C.S.C.E")
    stepper = lab.watch(maze)
    picture = saved_picture(stepper, figures)
    lab.animate(stepper.results[0])
    for figure in (picture, figures[-1]):
        numbers = {text.get_text(): text.get_position()[0] - 0.5 for text in texts(figure) if text.get_text().isdigit()}
        assert numbers == {"1": 3, "2": 0, "3": 7}


@pytest.mark.parametrize("shape", [(5, 120), (120, 5)])
def test_a_long_map_follows_the_search(shape, figures, tmp_path):
    stepper = lab.watch(mazes.Maze(np.zeros(shape, int)))
    stepper.save(tmp_path / "a.gif", most_frames=3)
    assert [{"S", "E"} & set(words(figure)) for figure in figures] == [{"S"}, set(), {"E"}]
    near, whole = routes(figures[-1])
    assert near == whole == [(column + 0.5, row + 0.5) for row, column in stepper.results[0].path]


def test_an_animated_graph_is_readable(figures):
    lab.animate(search.solve(domains.romania(), compiled=False))
    check_readable(figures[-1])
    assert "140" in words(figures[-1])
