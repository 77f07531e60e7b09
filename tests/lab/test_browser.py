"""The widgets, in real JupyterLab in Chromium. FEWEST_SCREENSHOTS names a folder to keep pictures of them in."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from PIL import Image
from playwright.sync_api import Error, expect, sync_playwright

CELLS = [
    "from fewest import lab, mazes, tiles",
    "lab.play('1 2 3/4 0 6/7 5 8', seed=1)",
    """
def hostile(tiles, goal, width):
    return 0
lab.watch('1 2 3/5 0 6/4 7 8', tiles.heuristic(hostile, name='<img src=x onerror=alert(1)>'), 'manhattan')""",
    "lab.watch(mazes.random_maze(7, 11, kind='open', coins=1, seed=4), 'none', 'farthest-coin')",
    "lab.edit_partition(shape='3x3')",
    "lab.edit_maze('S......\\n.......\\n......E')",
]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
expect.set_options(timeout=120_000)  # The first search of each kind compiles.


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with sync_playwright() as playwright:
        program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
        try:
            browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        except Error:
            pytest.skip("There is no Chromium. Install it, or run: playwright install chromium")
        folder, token = tmp_path_factory.mktemp("jupyter"), secrets.token_hex()
        nbformat.write(
            nbformat.v4.new_notebook(
                cells=list(map(nbformat.v4.new_code_cell, CELLS)),
                metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
            ),
            folder / "widgets.ipynb",
        )
        options = [
            "--ServerApp.ip=127.0.0.1",
            "--ServerApp.port=0",
            "--ServerApp.allow_root=True",
            "--LabApp.expose_app_in_browser=True",
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
        ]
        places = {f"JUPYTER_{name}_DIR": str(folder / name) for name in ("CONFIG", "RUNTIME")}
        command = [sys.executable, "-m", "jupyterlab", "--no-browser", *options]
        server = subprocess.Popen(command, cwd=folder, env=os.environ | places | {"JUPYTER_TOKEN": token})
        try:
            page = browser.new_page(viewport={"width": 1300, "height": 3200})
            page.goto(f"{address_of(server, folder / 'RUNTIME')}lab/tree/widgets.ipynb?token={token}")
            page.wait_for_function(
                "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'",
                timeout=120_000,
            )
            page.evaluate("() => { jupyterapp.commands.execute('notebook:run-all-cells') }")
            expect(page.locator(".fewest")).to_have_count(len(CELLS) - 1)
            yield page
        finally:
            browser.close()
            server.terminate()
            server.wait()


def address_of(server, runtime):
    while not (files := [path for path in runtime.glob("jpserver-*.json") if path.read_text().endswith("}")]):
        assert server.poll() is None
        time.sleep(0.1)
    return json.loads(files[0].read_text())["url"]


def press(widget, label):
    widget.get_by_role("button", name=label, exact=True).click()


def keep_picture(widget, name):
    if folder := os.environ.get("FEWEST_SCREENSHOTS"):
        widget.screenshot(path=Path(folder, f"{name}.png"), animations="disabled")


def type_board(game, text):
    game.get_by_label("A board").fill(text)
    game.get_by_label("A board").press("Enter")


def test_playing_by_mouse_and_keys(page):
    game = page.locator(".game")
    game.locator("[data-tile='2']").click()
    expect(game.locator(".counter")).to_have_text("1 move")
    press(game, "Hint")
    expect(game.locator(".hint")).to_have_text("2")
    expect(game.locator(".standing")).to_have_text("3 to go, for 4 in all. That is 2 more than the best, 2.")
    press(game, "Undo")
    game.locator(".board").press("ArrowUp")
    game.locator(".board").press("ArrowLeft")
    expect(game.locator(".standing")).to_have_text("Solved. That is optimal.")


def test_typing_solving_and_playing_back(page):
    game = page.locator(".game")
    type_board(game, "<b>1</b> 2/3 0")
    expect(game.get_by_role("status")).to_contain_text("<b>")
    type_board(game, "2 1 3/4 5 6/7 8 0")
    expect(game.get_by_role("status")).to_contain_text("unsolvable")
    type_board(game, "8 6 7/2 5 4/3 0 1")
    expect(game.locator(".counter")).to_have_text("0 moves")
    press(game, "Solve")
    press(game, "Pause")
    made = int(game.locator(".counter").inner_text().split()[0])
    for label in ("Step", "Step", "Back"):
        press(game, label)
    expect(game.locator(".counter")).to_have_text(f"{made + 1} moves")
    game.get_by_label("Speed").press("End")
    press(game, "Play")
    expect(game.locator(".standing")).to_have_text("Solved. That is optimal.")
    expect(game.locator(".counter")).to_have_text("31 moves")


def test_deals_pictures_and_cancelling(page, tmp_path):
    game = page.locator(".game")
    type_board(game, "7 6 5 4 3 2 1 0/15 14 13 12 11 10 9 8")  # far too hard to be solved before the click
    expect(game.locator(".tile")).to_have_count(15)
    press(game, "Solve")
    press(game, "Cancel")
    expect(game.get_by_role("status")).to_have_text("Cancelled.")
    type_board(game, "1 2 3 4/5 6 7 8/9 10 11 12/13 14 0 15")
    expect(game.get_by_role("status")).to_have_text("")
    press(game, "Moderate")
    expect(game.locator(".home")).not_to_have_count(14)
    press(game, "Hint")
    expect(game.locator(".hint")).to_have_count(1)
    for _ in range(3):
        press(game, "Step")
    press(game, "Hint")
    keep_picture(game, "game")
    Image.effect_mandelbrot((300, 200), (-2, -1, 1, 1), 50).save(tmp_path / "picture.png")
    game.locator("input[type=file]").set_input_files(tmp_path / "picture.png")
    expect(game.locator(".tile").first).to_have_css("background-image", re.compile("data:image/jpeg"))
    keep_picture(game, "game-picture")
    press(game, "Numbers")
    expect(game.locator(".tile").first).to_have_css("background-image", "none")


def test_stepping_through_a_search(page):
    stepper = page.locator(".stepper").first
    expect(stepper.locator("b").first).to_have_text("A* with <img src=x onerror=alert(1)>")
    for _ in range(3):
        press(stepper, "Step")
    expect(stepper.locator(".event").last).to_have_text("Generate")
    expect(stepper.locator(".queue").last.locator(".cells")).to_have_count(2)
    stepper.get_by_label("Algorithm").select_option("ida-star")
    expect(stepper.locator(".position")).to_contain_text("step 1 of")
    for _ in range(2):
        press(stepper, "Step")
    expect(stepper.locator(".event").first).to_have_text("Cut: f passes the bound")
    stepper.get_by_label("Step", exact=True).fill("12")
    keep_picture(stepper, "stepper")
    stepper.get_by_label("Step", exact=True).press("End")
    expect(stepper.get_by_text("Solved in 4 moves.")).to_have_count(2)


def test_playing_a_search_of_a_maze(page):
    stepper = page.locator(".stepper").last
    stepper.get_by_label("Speed").press("End")
    press(stepper, "Play")
    expect(stepper.get_by_text("Solved in")).to_have_count(2)
    blind, guided = (int(text.split()[0]) for text in stepper.locator(".total").all_inner_texts())
    assert guided < blind
    stepper.get_by_label("Step", exact=True).fill("70")
    keep_picture(stepper, "stepper-maze")


def test_painting_a_partition(page):
    editor = page.locator(".partition")
    press(editor, "C")
    for tile in (1, 5):
        editor.locator(f"[data-tile='{tile}']").click()
    expect(editor.locator(".sizes")).to_have_text("Groups of 3, 3, 2 tiles")
    press(editor, "Build")
    expect(editor.locator("tr")).to_have_count(5)
    means = [float(row.locator("td").nth(1).inner_text()) for row in editor.locator("tr").all()[1:]]
    assert means[1] < means[0] < means[3]  # between Manhattan distance and groups of 4
    keep_picture(editor, "partition")


def test_drawing_a_maze(page):
    editor = page.locator(".maze-editor")
    expect(editor.get_by_role("status")).to_have_text("Optimal: 8 steps.")

    box = editor.locator("svg").bounding_box()

    def click(row, column):
        page.mouse.click(box["x"] + box["width"] * (column + 0.5) / 7, box["y"] + box["height"] * (row + 0.5) / 3)

    for cell in ((0, 2), (1, 2), (1, 4), (2, 4)):
        click(*cell)
    expect(editor.get_by_role("status")).to_have_text("Optimal: 12 steps.")
    keep_picture(editor, "maze")
    click(2, 2)
    expect(editor.get_by_role("status")).to_contain_text("Unsolvable")


def test_the_dark_theme(page):
    light = page.locator(".game").evaluate("node => getComputedStyle(node).color")
    page.evaluate("() => { jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'}) }")
    expect(page.locator(".game")).not_to_have_css("color", light)
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)
    for kind in ("game", "stepper", "partition"):
        keep_picture(page.locator(f".{kind}").last, f"dark-{kind}")
