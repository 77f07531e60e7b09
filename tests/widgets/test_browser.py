"""The widgets as a student meets them: in JupyterLab, with a kernel that may be slow, restarted or gone."""

import base64
import io
import re

import nbformat
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from fewest import domains, lab, mazes, search, tiles
from jupyter_lab import drag, eventually, keep_picture, press

pytestmark = pytest.mark.slow

WAITING = "Waiting for the kernel"
HARD_BOARD = "7 6 5 4 3 2 1 0/15 14 13 12 11 10 9 8"  # far too hard to be solved during a test
expect.set_options(timeout=120_000)  # The first search of each kind compiles.


def status(widget):
    return widget.get_by_role("status")


def type_board(game, text):
    game.get_by_label("A board").fill(text)
    game.get_by_label("A board").press("Enter")


def keys(widget, *names):
    for name in names:
        widget.page.keyboard.press(name)


def counts(result):
    return f"{result.expanded:,} expanded, {result.generated:,} generated"


def kept(widget):
    """The last value that is named by the Python which the widget offers."""
    names = {}
    exec(widget.get_by_label("Python").input_value(), {"domains": domains, "mazes": mazes, "tiles": tiles}, names)
    return [*names.values()][-1]


def seen(element):
    return np.asarray(Image.open(io.BytesIO(element.screenshot(animations="disabled"))).convert("RGB")).astype(int)


# ---- The game


def test_the_focus_stays_on_the_board(jupyter):
    game = jupyter.show("lab.play('1 2 3/4 0 6/7 5 8')")
    game.locator("[data-tile='2']").click()
    press(game, "Hint")
    expect(game.locator(".hint")).to_have_text("2")
    expect(game.locator(".standing")).to_have_text("3 to go, for 4 in all. That is 2 more than the best, 2.")
    cells = jupyter.cell_count()
    keys(game, "z", "z", "ArrowDown", "z")
    expect(game.locator(".counter")).to_have_text("0 moves")
    keys(game, "h")
    expect(game.locator(".hint")).to_have_text("5")
    press(game, "Step", "Undo")  # which leaves Undo with nothing to do
    keys(game, "ArrowUp", "ArrowLeft")
    expect(game.locator(".standing")).to_have_text("Solved. That is optimal.")
    assert (jupyter.cell_count(), jupyter.evaluate("w.moves")) == (cells, "DR")


def test_every_win_is_measured(jupyter):
    game = jupyter.show("lab.play('1 2 3/4 0 6/7 5 8')")
    game.locator(".board").focus()
    keys(game, "ArrowDown", "ArrowUp", "ArrowUp", "ArrowLeft")
    expect(game.locator(".standing")).to_have_text("Solved. That is 2 more than the best, 2.")


def test_typing_solving_and_playing_back(jupyter):
    game = jupyter.show("lab.play(seed=1)")
    type_board(game, "<b>1</b> 2/3 0")
    expect(status(game)).to_contain_text("<b>")
    game.locator(".board").focus()
    keys(game, "ArrowUp", "ArrowDown")
    expect(status(game)).to_have_text("")
    type_board(game, "2 1 3/4 5 6/7 8 0")
    expect(status(game)).to_contain_text("unsolvable")
    type_board(game, "8 6 7/2 5 4/3 0 1")
    expect(game.locator(".tile")).to_have_count(8)
    press(game, "Solve", "Pause")
    made = int(game.locator(".counter").inner_text().split()[0])
    press(game, "Step", "Step", "Back")
    expect(game.locator(".counter")).to_have_text(f"{made + 1} moves")
    game.get_by_label("Speed").press("End")
    press(game, "Play")
    expect(game.locator(".standing")).to_have_text("Solved. That is optimal.")
    expect(game.locator(".counter")).to_have_text("31 moves")


def test_a_new_deal_during_playback(jupyter):
    game = jupyter.show("lab.play(shape='3x3', seed=1)")
    press(game, "Hard", "Solve")
    # This looks at every frame. `expect` looks less and less often, and could miss the moment.
    is_playing = "document.querySelector('.fewest .counter').textContent === '2 moves'"
    jupyter.page.wait_for_function(is_playing, timeout=120_000)
    with jupyter.delayed():
        press(game, "Easy")
        keys(game, "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight")  # on the board that is about to go
        expect(status(game)).to_contain_text(WAITING)
    expect(game.locator(".counter")).to_have_text("0 moves")
    expect(status(game)).to_have_text("")
    length = tiles.solve(jupyter.evaluate("w.board.typed()")).length
    press(game, "Solve")
    expect(game.locator(".standing")).to_have_text("Solved. That is optimal.")
    expect(game.locator(".counter")).to_have_text(f"{length} moves")


def test_quick_moves_and_a_hint_wait_for_the_kernel(jupyter):
    game = jupyter.show("lab.play('8 6 7/2 5 4/3 0 1')")
    game.get_by_label("Track distance").check()
    expect(game.locator(".standing")).to_contain_text("31 to go")
    with jupyter.delayed():
        keys(game, "ArrowDown", "ArrowLeft", "ArrowDown", "ArrowUp", "ArrowRight", "h")
        expect(status(game)).to_contain_text(WAITING)
    after = tiles.Board("8 6 7/2 5 4/3 0 1").after("URL")
    expect(game.locator(".standing")).to_contain_text(f"{tiles.solve(after).length} to go")
    expect(game.locator(".hint")).to_have_count(1)


def test_a_hint_while_a_cell_runs(jupyter):
    (jupyter.folder / "running").touch()
    jupyter.run("lab.play('1 2 3/4 0 6/7 5 8')", "while os.path.exists('running'): time.sleep(0.02)")
    game = jupyter.page.locator(".fewest")
    try:
        game.locator(".board").focus()
        keys(game, "ArrowDown", "ArrowLeft", "h")
        expect(game.locator(".hint").or_(game.get_by_text(WAITING))).to_be_visible()
    finally:
        (jupyter.folder / "running").unlink()
    expect(game.locator(".hint")).to_have_text("3")


def test_cancelling_a_long_solve(jupyter):
    game = jupyter.show(f"lab.play('{HARD_BOARD}')")
    press(game, "Solve", "Cancel")
    expect(status(game)).to_have_text("Cancelled.")
    press(game, "Try again")
    game.get_by_role("button", name="Cancel").press("Enter")  # which hides the focused button
    expect(status(game)).to_have_text("Cancelled.")
    keys(game, "ArrowRight")
    expect(game.locator(".counter")).to_have_text("1 move")


def test_the_arrows_outlive_the_control_that_had_the_focus(jupyter):
    game = jupyter.show("lab.play(shape='3x3', seed=1)")
    cells = jupyter.cell_count()
    type_board(game, "1 2 3/4 0")
    expect(status(game)).to_contain_text("row 2")
    game.page.keyboard.type(" 6/7 5 8 add mix")  # A refused board is corrected in place, and letters stay text.
    keys(game, "Control+Backspace", "Control+Backspace", "Enter")
    expect(game.locator(".board")).to_be_focused()
    keys(game, "h")
    expect(game.locator(".hint")).to_have_text("5")
    game.get_by_role("button", name="Step").focus()
    keys(game, "ArrowDown")  # off the plan, which hides the player
    expect(game.get_by_role("button", name="Step")).to_be_hidden()
    keys(game, "ArrowLeft")
    game.get_by_role("button", name="Undo").focus()
    keys(game, "Enter", "Enter", "ArrowUp", "ArrowLeft")
    expect(game.locator(".standing")).to_have_text("Solved. That is optimal.")
    assert jupyter.cell_count() == cells


def test_saying_yes_to_another_goal(jupyter):
    game = jupyter.show("lab.play(shape='3x3', seed=1)")
    expect(game.locator(".goal")).to_be_hidden()
    type_board(game, "1 2 3/8 4 0/7 6 5")
    expect(status(game)).to_contain_text("'snail'; is that the one you mean?")
    keep_picture(game, "game-question")
    press(game, "Play to the goal 'snail'")
    expect(game.locator(".goal tr")).to_have_text(["123", "84", "765"])
    keys(game, "ArrowRight")
    expect(game.locator(".standing")).to_have_text("Solved. That is optimal.")
    keep_picture(game, "game-snail")
    press(game, "Deal for the usual goal")
    expect(game.locator(".goal")).to_be_hidden()
    assert jupyter.evaluate("w.board.goal.typed()") == "1 2 3/4 5 6/7 8 0"


def test_pictures(jupyter, tmp_path):
    ramp = np.tile(np.linspace(0, 65535, 200).astype(np.uint16), (200, 1))
    Image.fromarray(ramp).save(jupyter.folder / "deep.png")
    game = jupyter.show("lab.play('1 2 3/4 5 6/7 8 0', picture='deep.png')")
    left, middle, right = (seen(game.locator(f"[data-tile='{tile}']"))[50, 56, 0] for tile in (4, 5, 6))
    assert left < 70 < 110 < middle < 145 < 190 < right < 235

    rows, columns = np.ogrid[-200:200, -200:200]
    disc = np.zeros((400, 400, 4), np.uint8)
    disc[rows**2 + columns**2 < 60**2] = (255, 0, 0, 255)
    Image.fromarray(disc).save(tmp_path / "disc.png")
    (tmp_path / "words.png").write_text("no picture")
    game.locator("input[type=file]").set_input_files(tmp_path / "words.png")
    expect(game.locator(".standing")).to_contain_text("not a picture")
    game.locator("input[type=file]").set_input_files(tmp_path / "disc.png")
    expect(game.locator(".standing")).not_to_contain_text("not a picture")
    for board, count in (("1 2 3/4 5 6/7 8 0", 8), ("1 2 3 4 5/6 7 8 9 10/11 12 13 14 0", 14)):
        type_board(game, board)
        expect(game.locator(".tile")).to_have_count(count)
        pixels = seen(game.locator(".board"))
        down, across = np.nonzero((pixels[..., 0] > 220) & (pixels[..., 1] < 60))
        assert np.ptp(down) == pytest.approx(np.ptp(across), abs=4)  # still round
        assert 100 < pixels[40, 40].mean() < 220  # neither black nor white
    keep_picture(game, "game-picture")
    press(game, "Numbers")
    expect(game.locator(".photo")).to_have_count(0)


# ---- The stepper


def test_stepping_through_two_searches(jupyter):
    board = tiles.Board("2 4 3/7 1 6/0 5 8")
    hostile = "tiles.heuristic(lambda tiles, goal, width: 0, name='<img src=x onerror=alert(1)>')"
    stepper = jupyter.show(f"lab.watch('{board.typed()}', {hostile}, 'manhattan')")
    expect(stepper.locator(".label").first).to_have_text("a-star with <img src=x onerror=alert(1)>")
    guided = stepper.locator(".panel").last
    press(stepper, "Step", "Step")
    keys(stepper, "ArrowRight")
    expect(guided.locator(".event")).to_have_text("Generate")
    expect(guided.locator(".running")).to_contain_text("otherwise open it")
    expect(guided.locator(".list").first.locator(".entry")).to_have_text(
        [re.compile(r"1\+7=8$"), re.compile(r"1\+9=10$")]
    )
    for method in ("a-star", "ida-star"):
        guided.get_by_label("Method").select_option(method)
        expect(guided.locator(".label")).to_have_text(f"{method} with manhattan")
        press(stepper, "To the end")
        expect(guided.locator(".total")).to_have_text(counts(search.solve(board, method=method, heuristic="manhattan")))
        expect(guided.locator(".ending")).to_contain_text("Solved in")


def test_jumping_to_each_bound_of_a_long_search(jupyter):
    board = tiles.Board("8 6 7/2 5 4/3 0 1")
    stepper = jupyter.show(f"lab.watch('{board.typed()}', 'breadth-first', 'ida-star')")
    expect(status(stepper)).to_contain_text("expanded")
    expect(stepper.locator(".position")).to_contain_text("step 1 of")
    press(stepper, "Next bound")
    expect(stepper.locator(".facts").first).to_contain_text("bound 1")
    press(stepper, "To the end")
    expect(stepper.locator(".ending")).to_have_text(["Solved in 31 moves: optimal."] * 2)
    expect(stepper.locator(".total").first).to_have_text(counts(blind := search.solve(board, method="breadth-first")))
    assert blind.expanded > 180_000
    stepper.get_by_label("Step", exact=True).fill("400000")
    expect(stepper.locator(".position")).to_contain_text("step 400,001 of")
    expect(stepper.locator(".panel").first.locator(".entry svg")).to_have_count(12)  # which the kernel had to draw
    keep_picture(stepper, "stepper-large")


def test_cancelling_a_search_keeps_its_steps(jupyter):
    stepper = jupyter.show("lab.watch(tiles.named_set('korf100')[0], method='ida-star', node_limit=10**9)")
    expect(status(stepper)).to_contain_text("expanded")
    press(stepper, "Cancel")
    expect(stepper.locator(".ending")).to_contain_text("Cancelled before the end")
    press(stepper, "To the end")
    expect(stepper.locator(".total")).to_contain_text("At least")


def test_dragging_on_a_grid(jupyter):
    stepper = jupyter.show("lab.watch(domains.grid(['S......'] + ['.......'] * 3 + ['......G']), 'uniform-cost', 'mm')")
    surface = stepper.locator(".map").first
    drag(surface, (5, 7), (0, 3), (3, 3))
    press(stepper, "Cost 9")
    drag(surface, (5, 7), (4, 3))
    drag(stepper.locator(".map").last, (5, 7), (4, 6), (0, 6))
    grid = domains.grid(["S..#..G", "...#...", "...#...", "...#...", "...9..."])
    expected = [counts(search.solve(grid, method=method, compiled=False)) for method in ("uniform-cost", "mm")]
    expect(stepper.locator(".total")).to_have_text(expected)
    expect(stepper.locator(".ending").first).to_have_text("Solved in 14 moves, at a cost of 22: optimal.")
    expect(stepper.locator(".panel").last.locator(".list")).to_contain_text(["from the start", "from the goal"])
    assert search.solve(kept(stepper), compiled=False).length == 22
    keys(stepper, "Home", "ArrowRight")  # After a drag they step, and do not draw.
    expect(stepper.locator(".position")).to_contain_text("step 2 of")
    with jupyter.delayed():
        press(stepper, "Wall")
        drag(surface, (5, 7), (4, 3))
        expect(stepper.locator(".ending")).to_have_text(["", ""])
        expect(stepper.locator(".route")).to_have_count(0)
    expect(stepper.locator(".ending")).to_contain_text(["There is no solution"] * 2)


def test_a_students_search_shows_its_own_lines(jupyter):
    stepper = jupyter.show("""
def climb(problem, h):
    state, actions = problem.start, []
    while not problem.is_goal(state):
        action, state, _ = min(problem.successors(state), key=lambda edge: h(edge[1]))
        actions.append(action)
    return actions
lab.watch(domains.romania(), climb, "a-star")""")
    press(stepper, "Next node")
    expect(stepper.locator(".running").first).to_contain_text("problem.successors(state)")
    press(stepper, "Next node", "Next node")
    expect(stepper.locator(".panel").last.locator(".entry")).to_contain_text(
        ["Fagaras", "Timisoara", "Zerind", "Oradea"]
    )
    keep_picture(stepper, "stepper-own")
    press(stepper, "Tree", "To the end")
    expect(stepper.locator(".running").first).to_contain_text("problem.is_goal(state)")
    expect(stepper.locator(".ending").first).to_contain_text("450")
    keep_picture(stepper, "stepper-tree")


def test_exports_step_with_no_kernel(jupyter, browser, tmp_path):
    stepper = jupyter.show(
        "lab.watch(textbook.Problem.from_edges([('</script><b>', 'B'), ('B', 'C')], start='</script><b>', goal='C'))"
    )
    for label, name in (("Save GIF", "search.gif"), ("Save HTML", "search.html")):
        expect(stepper.get_by_role("button", name=label)).to_be_enabled()
        with jupyter.page.expect_download() as download:
            press(stepper, label)
        download.value.save_as(tmp_path / name)
    assert Image.open(tmp_path / "search.gif").n_frames == 3
    lab.watch("8 6 7/2 5 4/3 0 1", "manhattan").save(tmp_path / "board.html")

    page = browser.new_page(offline=True, viewport={"width": 400, "height": 800})  # where it scrolls, with all lists
    page.goto((tmp_path / "search.html").as_uri())
    press(page, "Step")
    expect(page.locator(".now")).to_contain_text("Expand</script><b>")
    page.goto((tmp_path / "board.html").as_uri())
    press(page, "To the end", "Back")
    expect(page.locator(".entry svg")).to_have_count(12)
    keep_picture(page, "exported")
    page.close()


# ---- The editors


def test_drawing_a_maze(jupyter):
    editor = jupyter.show(r"lab.edit_maze('S......\n.......\n......E')")
    expect(status(editor)).to_have_text("Optimal: 8 steps.")
    surface, shape = editor.locator(".map"), (3, 7)
    with jupyter.delayed():
        drag(surface, shape, (0, 2), (1, 2))
        expect(editor.locator(".route")).to_have_count(0)
        expect(status(editor)).to_contain_text(WAITING)
    drag(surface, shape, (1, 4), (2, 4))
    expect(status(editor)).to_have_text("Optimal: 12 steps.")
    drag(surface, shape, (0, 0), (0, 3))  # the start, across a wall
    drag(surface, shape, (1, 1), button="right")
    keys(editor, "Escape")
    drag(surface, shape, (1, 0), (1, 1))
    assert str(kept(editor)) == "..#S...\n###.#..\n....#.E"
    press(editor, "Coin")
    for cell in ((2, 0), (0, 6), (0, 0)):
        drag(surface, shape, cell)
    expect(status(editor)).to_contain_text("The coin at (0, 0) cannot be reached")
    expect(editor.locator(".unreachable")).to_have_count(1)
    keep_picture(editor, "maze-unreachable")
    keys(editor, "Control+z")
    expect(editor.locator(".mark")).to_have_text(["2", "1", "E", "S"])
    expect(editor.locator(".arrows")).to_have_attribute("d", re.compile("M"))
    assert str(kept(editor)) == jupyter.evaluate("str(w.maze)")


def test_a_quick_stroke_and_the_keyboard(jupyter):
    editor = jupyter.show("lab.edit_maze([[0] * 9] * 4)")
    drag(editor.locator(".map"), (4, 9), (1, 0), (1, 7))
    keys(editor, "ArrowRight", "ArrowRight", "2", "Space", "ArrowDown", "ArrowDown", "ArrowLeft", "1")
    keys(editor, "Space+ArrowUp", "ArrowLeft", "e")
    expect(status(editor)).to_contain_text("The end (2, 6) cannot be reached")  # Until then, Tab would go to Cancel.
    keys(editor, "Tab")
    expect(editor.get_by_text("Keep this maze")).to_be_focused()
    assert str(kept(editor)) == "S........\n########C\n......E#.\n.......#."
    press(editor, "Undo", "Undo", "Undo")
    assert str(kept(editor)) == "S........\n########.\n.........\n........E"


def test_each_built_partition_keeps_its_row(jupyter):
    editor = jupyter.show("lab.edit_partition(shape='3x3')")
    press(editor, "C")
    drag(editor.locator(".groups"), (3, 3), (0, 0), (0, 2))
    drag(editor.locator(".groups"), (3, 3), (2, 0), button="right")
    keys(editor, "Escape")
    first = kept(editor)
    press(editor, "Build")
    expect(editor.locator(".chosen")).to_contain_text("1 2 3 /")
    keys(editor, "ArrowDown", "n")
    expect(editor.locator(".chosen")).to_have_count(0)
    expect(editor.get_by_text("has not been built")).to_be_visible()
    with jupyter.delayed():
        keys(editor, "Enter", "z")
    expect(editor.locator("tr")).to_have_count(6)
    expect(editor.locator("tr").nth(1)).to_have_class("chosen")
    means = [float(row.locator("td").nth(1).inner_text()) for row in editor.locator("tr").all()[1:]]
    assert means[1] < means[0] and kept(editor).name == first.name
    assert tiles.heuristic(first).name == jupyter.evaluate("w.heuristic.name")
    assert f"groups = {jupyter.evaluate('w.groups')}\n" in editor.get_by_label("Python").input_value()


# ---- All of them

SHOWN = {
    "game": "lab.play('1 2 3 4/5 6 7 8/9 0 10 11/13 14 15 12')",
    "board": "lab.watch('1 2 3/5 0 6/4 7 8', method='ida-star')",
    "grid": "lab.watch(domains.grid(['S...99......', '..#.99..##..', '..#.33...#..', '..#......#.G']), 'a-star', 'mm')",
    "maze": "lab.edit_maze()",
    "partition": "lab.edit_partition(shape='3x3')",
}


@pytest.mark.parametrize("name", SHOWN)
def test_both_themes_and_a_narrow_window(jupyter, name):
    widget = jupyter.show(SHOWN[name])
    for labels, result in {
        "game": [(["Hint"], ".hint")],
        "partition": [(["Build"], ".chosen")],
        "maze": [([], ".route")],
    }.get(name, [([], ".event"), (["Next node"] * 4, ".event")]):
        press(widget, *labels)
        expect(widget.locator(result).first).to_be_visible()
    inks = set()
    for theme in ("Dark", "Light"):
        jupyter.set_theme(theme)
        inks.add(widget.evaluate("node => getComputedStyle(node).color"))
        keep_picture(widget, f"{name}-{theme.lower()}")
    assert len(inks) == 2
    size = jupyter.page.viewport_size
    jupyter.page.set_viewport_size(size | {"width": 420})
    try:
        jupyter.page.wait_for_function("document.querySelector('.fewest').getBoundingClientRect().right <= 420")
        assert widget.evaluate("node => node.scrollWidth <= node.clientWidth")
        keep_picture(widget, f"{name}-narrow")
    finally:
        jupyter.page.set_viewport_size(size)


# Where to click, the widget's own keys, and a value that those keys change.
CONTROLS = {
    "game": (".board", "ArrowUp ArrowDown ArrowLeft ArrowRight z Backspace h ArrowDown", "w.moves"),
    "board": (".now", "n b ArrowRight ArrowLeft z Space Space Home End", "w.position"),
    "grid": (".map", "Home b n z ArrowRight", "(w.plan, w.position)"),
    "maze": (".status", "1 2 ArrowUp s e z ArrowDown ArrowDown ArrowLeft Enter z Space", "w.plan"),
    "partition": (".sizes", "a b c d d e f n ArrowDown ArrowUp z Space ArrowLeft c", "w.groups"),
}


@pytest.mark.parametrize("name", SHOWN)
def test_a_widget_takes_only_its_own_keys(jupyter, name):
    place, own, state = CONTROLS[name]
    jupyter.run(f"w = {SHOWN[name]}", "w", f"# {name}")
    widget = jupyter.page.locator(".fewest")

    def click():
        eventually(lambda: jupyter.cells()[1][2])
        jupyter.until("not w.busy")
        widget.locator(place).first.click(position={"x": 4, "y": 4})
        return jupyter.cells()

    cells, before = click(), jupyter.evaluate(state)
    keys(widget, *own.split(), "Control+s")
    eventually(lambda: f"# {name}" in (jupyter.folder / "widgets.ipynb").read_text())
    jupyter.until(f"{state} != {before!r}")
    assert jupyter.cells() == cells

    for shortcut in ("Shift+Enter", "Control+Enter"):
        cells = click()
        ticket = jupyter.evaluate("w.heard")
        keys(widget, "Shift+Space", "Control+Space", "Alt+n", "Control+ArrowLeft", "Shift+s", shortcut)
        eventually(lambda: (jupyter.cells()[1][2] or 0) > cells[1][2])  # noqa: B023
        expect(widget).to_be_visible()
        assert jupyter.evaluate("w.heard") == ticket

    click()
    keys(widget, "Escape", "b")
    eventually(lambda: jupyter.cell_count() == 4)


@pytest.mark.parametrize(("name", "label"), [("game", "A board"), ("maze", "Python"), ("board", "Method")])
def test_shortcuts_from_a_field(jupyter, name, label):
    widget = jupyter.show(SHOWN[name])
    eventually(lambda: jupyter.cells()[0][2])
    cells = jupyter.cells()
    if name == "maze":
        widget.get_by_text("Keep this maze").click()
    widget.get_by_label(label).focus()
    editing = [] if label == "Method" else ["Control+a", "Control+Backspace", "Control+z"]
    keys(widget, "x", "Shift+A", "ArrowDown", *editing, "Control+Enter")
    eventually(lambda: (jupyter.cells()[0][2] or 0) > cells[0][2])
    assert [cell[:2] for cell in jupyter.cells()] == [cells[0][:2]]


# ---- Work in the background

# Each line's widget works for minutes, once its button has been pressed.
ENDLESS = {
    "stepper": ("lab.watch(tiles.named_set('korf100')[0], method='ida-star', node_limit=10**9)", []),
    "game": (f"lab.play('{HARD_BOARD}')", ["Solve"]),
    "maze": ("lab.edit_maze([[0, 0]])", []),
    "partition": ("lab.edit_partition(shape='3x3')", ["Build"]),
}
# The editors' searches are short, so these stand in for them.
NEVER_ENDING = """
import threading
from unittest import mock

def never_ending(job, *_, **__):
    while True:
        job.check()
        time.sleep(0.01)

def workers():
    return [thread for thread in threading.enumerate() if thread.name.startswith("fewest")]

mock.patch("fewest.lab.widgets.maze_editor.solve_in", never_ending).start()
mock.patch("fewest.lab.widgets.partition_editor.solve_in", never_ending).start()
mock.patch("fewest.lab.widgets.base.FIRST_PICTURE_SECONDS", 0).start()
"""


@pytest.fixture
def endless(jupyter):
    jupyter.evaluate("None", NEVER_ENDING)
    yield jupyter
    jupyter.evaluate("None", "mock.patch.stopall()")


def set_to_work(jupyter, name):
    widget = jupyter.page.locator(".fewest")
    press(widget, *ENDLESS[name][1])
    expect(widget.get_by_role("button", name="Cancel")).to_be_visible()
    return widget


@pytest.mark.parametrize("name", ENDLESS)
def test_work_ends_at_an_interrupt_and_with_its_cell(endless, name):
    endless.show(ENDLESS[name][0])
    widget = set_to_work(endless, name)
    endless.until_idle()
    endless.interrupt()
    expect(status(widget)).to_contain_text("interrupted")
    endless.until("not workers()")
    keep_picture(widget, f"{name}-interrupted")

    for command in ("run-cell", "clear-cell-output", "delete-cell"):
        endless.show(ENDLESS[name][0])
        set_to_work(endless, name)
        endless.evaluate("None", "old, worker = w, w._worker")
        endless.on_cell(0, f"notebook:{command}")
        endless.until("not worker.is_alive() and not old.busy")
    endless.until("not workers()")


def test_work_goes_on_for_a_widget_that_is_shown(endless):
    endless.run(f"(w := {ENDLESS['maze'][0]})", "w")
    widgets = endless.page.locator(".fewest")
    expect(widgets.get_by_role("button", name="Cancel")).to_have_count(2)
    endless.evaluate("None", "worker = w._worker")
    endless.on_cell(0, "notebook:clear-cell-output")
    expect(widgets).to_have_count(1)
    assert endless.evaluate("worker.is_alive()", "time.sleep(0.3)")
    endless.on_cell(1, "notebook:move-cell-up")
    endless.page.wait_for_timeout(1500)  # past the roll call
    assert endless.evaluate("worker.is_alive()")

    endless.on_cell(0, "notebook:delete-cell")
    endless.until("not workers()")
    endless.evaluate("None", "mock.patch.stopall()")
    endless.command("notebook:undo-cell-action")
    expect(status(widgets)).to_have_text("Optimal: 1 step.")


def test_a_widget_that_was_never_shown_ends_with_its_cell_and_still_gives_its_results(endless):
    endless.run("""
def patient(problem):
    while os.path.exists("running"):
        time.sleep(0.01)
    return ["B"]
open("running", "w").close()
w = lab.watch(textbook.Problem.from_edges([("A", "B")], start="A", goal="B"), patient)""")
    endless.until("workers()")
    endless.evaluate("None", "old = w")
    endless.on_cell(0, "notebook:run-cell")
    endless.until("not old.busy and w.busy")
    assert endless.evaluate("old.results[0].length", "os.remove('running')") == 1


OWN_CODE = {
    "search": "def own(problem):\n    while True: pass",
    "heuristic": "def own(state):\n    while state == 'Sibiu': pass\n    return 0",
    "sleeper": "def own(state):\n    if state == 'Sibiu': gate.acquire()\n    return 0",
}


@pytest.mark.parametrize("name", OWN_CODE)
def test_an_interrupt_stops_a_students_own_code(endless, name):
    endless.evaluate("None", "gate = threading.Lock(); gate.acquire()")
    stepper = endless.show(f"{OWN_CODE[name]}\nlab.watch(domains.romania(), own)")
    endless.until_idle()
    endless.interrupt()
    expect(status(stepper)).to_contain_text("interrupted")
    endless.evaluate("None", "gate.release()")
    endless.until("not workers()")


def test_an_interrupt_of_a_running_cell_stops_the_widgets_too(endless):
    endless.run(ENDLESS["maze"][0], "try: print('asleep'); time.sleep(600)\nexcept KeyboardInterrupt: print('woken')")
    outputs = endless.page.locator(".jp-Cell-outputArea").last
    expect(outputs).to_contain_text("asleep")
    endless.interrupt()
    expect(outputs).to_contain_text("woken")
    editor = endless.page.locator(".fewest")
    expect(status(editor)).to_contain_text("interrupted")
    endless.evaluate("None", "mock.patch.stopall()")
    press(editor, "Try again")
    expect(status(editor)).to_have_text("Optimal: 1 step.")


def test_an_interrupt_before_the_widget_appears(endless):
    endless.evaluate("None", "mock.patch('fewest.lab.widgets.base.FIRST_PICTURE_SECONDS', 600).start()")
    endless.run(f"w = {ENDLESS['maze'][0]}\nthreading.Timer(0.5, open, ['made', 'w']).start()\nw")
    eventually((endless.folder / "made").exists)
    endless.interrupt()
    expect(status(endless.page.locator(".fewest"))).to_contain_text("interrupted")


# ---- Reloading, restarting and saving


def test_progress_leaves_nothing_behind(jupyter):
    (jupyter.folder / "running").touch()
    jupyter.run("""
from unittest import mock
def endless(n):
    return [("on", n + 1, 1)] * (time.sleep(0.01) or os.path.exists("running"))
with mock.patch.dict(os.environ, FEWEST_PROGRESS="1"):
    search.solve(textbook.Problem(0, lambda n: False, endless))
print("over")""")
    outputs = jupyter.page.locator(".jp-Cell-outputArea")
    expect(outputs).to_contain_text("expanded")
    (jupyter.folder / "running").unlink()
    expect(outputs).to_have_text("over", use_inner_text=True)
    expect(outputs.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)


def test_a_reload_keeps_the_game_and_its_clock(jupyter):
    game = jupyter.show("lab.play('8 6 7/2 5 4/3 0 1')")
    game.locator("[data-tile='5']").click()
    expect(game.locator(".clock")).to_have_text("0:02")
    jupyter.reload()
    expect(game.locator(".counter")).to_have_text("1 move")
    assert game.locator(".clock").inner_text() > "0:01"
    expect(jupyter.page.locator(".fewest-picture")).to_be_hidden()


def test_a_restarted_kernel_is_named(jupyter):
    editor = jupyter.show("lab.edit_maze([[0, 0, 0]])")
    expect(status(editor)).to_contain_text("Optimal")
    jupyter.restart_kernel()
    expect(status(editor)).to_contain_text("Run this cell again")
    drag(editor.locator(".map"), (1, 3), (0, 1))
    assert str(kept(editor)) == "S#E"
    expect(status(editor)).to_contain_text("Run this cell again")


def test_saved_widgets_reopen_as_pictures_of_their_last_state(jupyter):
    jupyter.run(*(f"({name} := {SHOWN[name]})" for name in ("game", "board", "maze", "partition")))
    page = jupyter.page
    expect(page.locator(".fewest")).to_have_count(4)
    pictures = page.locator(".fewest-picture img")
    expect(pictures).to_have_count(4)
    expect(page.locator(".maze-editor .route")).to_be_visible()
    expect(page.locator(".stepper .event")).to_be_visible()
    actions = [
        lambda: page.locator(".game [data-tile='10']").click(),
        lambda: press(page.locator(".stepper"), "Next node"),
        lambda: drag(page.locator(".maze-editor .map"), (11, 21), (5, 5)),
        lambda: drag(page.locator(".partition .groups"), (3, 3), (0, 0)),
    ]
    for number, act in enumerate(actions):
        before = pictures.nth(number).get_attribute("src")
        act()
        expect(pictures.nth(number)).not_to_have_attribute("src", before)
        expect(pictures.nth(number)).to_be_hidden()
    now = jupyter.evaluate("[w._png() for w in (game, board, maze, partition)]", "maze.wait()")
    for number, png in enumerate(now):
        expect(pictures.nth(number)).to_have_attribute("src", f"data:image/png;base64,{png}")
    jupyter.save()
    jupyter.stop()
    saved = nbformat.read(jupyter.folder / "widgets.ipynb", 4)
    assert [cell.outputs[-1].data["image/png"].strip() for cell in saved.cells if cell.outputs] == now
    assert Image.open(io.BytesIO(base64.b64decode(now[0]))).width > 200

    jupyter.start()
    page = jupyter.page
    expect(page.get_by_text("model not found").first).to_be_attached()
    for number in range(4):
        page.locator(".jp-CodeCell").nth(number).scroll_into_view_if_needed()
        expect(page.locator(".fewest-picture img").nth(number)).to_be_visible()
    assert "Error displaying" not in page.locator(".jp-Notebook").inner_text()
    keep_picture(page, "reopened")
