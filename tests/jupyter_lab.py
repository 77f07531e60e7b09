"""A real JupyterLab on loopback, in Chromium. FEWEST_SCREENSHOTS names a folder to keep pictures of widgets in."""

import ast
import contextlib
import json
import os
import secrets
import subprocess
import sys
import time
from pathlib import Path

import nbformat
from playwright.sync_api import expect

OPTIONS = [
    "--no-browser",
    "--ServerApp.ip=127.0.0.1",
    "--ServerApp.port=0",
    "--ServerApp.allow_root=True",
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
# While the file `held` exists, the kernel takes no message from a widget.
PRELUDE = """
import os, time
from fewest import domains, lab, mazes, search, textbook, tiles
from fewest.lab.widgets.base import Widget

def delayed(widget, *message, receive=Widget._receive):
    while os.path.exists("held"):
        time.sleep(0.02)
    receive(widget, *message)

Widget._receive = delayed
"""
PANEL = "jupyterapp.shell.currentWidget"
KERNEL = f"{PANEL}?.sessionContext?.session?.kernel"


class Jupyter:
    def __init__(self, browser, folder):
        self.browser, self.folder, self.faults = browser, folder, []
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()], metadata=kernel)
        nbformat.write(notebook, folder / "widgets.ipynb")
        self.start()

    def start(self):
        token, runtime = secrets.token_hex(), self.folder / secrets.token_hex(4)
        places = {
            "JUPYTER_RUNTIME_DIR": runtime,
            "JUPYTER_CONFIG_DIR": runtime,
            "JUPYTER_DATA_DIR": self.folder / "data",
        }
        environment = os.environ | {name: str(path) for name, path in places.items()} | {"JUPYTER_TOKEN": token}
        self.server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *OPTIONS], cwd=self.folder, env=environment)
        while not (files := [path for path in runtime.glob("jpserver-*.json") if path.read_text().endswith("}")]):
            assert self.server.poll() is None
            time.sleep(0.1)
        self.page = self.browser.new_page(viewport={"width": 1400, "height": 1500})
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.goto(f"{json.loads(files[0].read_text())['url']}lab/tree/widgets.ipynb?token={token}")
        self.until_idle()
        self.command("application:toggle-left-area")
        self.evaluate("None", PRELUDE)

    def stop(self):
        self.page.close()
        self.server.terminate()
        self.server.wait()

    def until_idle(self):
        self.page.wait_for_function(f"window.{KERNEL}?.status === 'idle'", timeout=120_000)
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def reload(self):
        self.save()
        self.page.reload()
        self.until_idle()

    def save(self):
        self.page.evaluate(f"{PANEL}.context.save()")

    def restart_kernel(self):
        self.page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
        self.until_idle()
        self.evaluate("None", PRELUDE)

    def command(self, name, **arguments):
        self.page.evaluate("([name, given]) => { jupyterapp.commands.execute(name, given) }", [name, arguments])

    def evaluate(self, expression, first=""):
        """In the kernel, outside any cell. The value must have a literal as its repr."""
        script = f"async (asked) => (await {KERNEL}.requestExecute(asked).done).content"
        reply = {"status": "aborted"}
        while reply["status"] == "aborted":  # as it is just after a cell has failed
            reply = self.page.evaluate(script, {"code": first, "user_expressions": {"value": expression}})
        assert reply["status"] == "ok" and reply["user_expressions"]["value"]["status"] == "ok", reply
        return ast.literal_eval(reply["user_expressions"]["value"]["data"]["text/plain"])

    def run(self, *sources):
        """Make these the notebook's cells, and run them."""
        script = f"""(sources) => {{
            const cells = {PANEL}.model.sharedModel, old = cells.cells.length;
            cells.insertCells(old, sources.map((source) => ({{cell_type: "code", source}})));
            cells.deleteCellRange(0, old);
        }}"""
        self.page.evaluate(script, sources)
        expect(self.page.locator(".fewest")).to_have_count(0)
        self.command("notebook:run-all-cells")

    def show(self, source):
        """Run a cell that ends in a widget, which the kernel then calls `w`."""
        *lines, last = source.strip().split("\n")
        self.run("\n".join([*lines, f"(w := {last})"]))
        expect(widget := self.page.locator(".fewest")).to_be_visible()
        return widget

    def cells(self):
        """The type, the source and the execution count of each."""
        cells = self.page.evaluate(f"{PANEL}.model.sharedModel.toJSON().cells")
        return [(cell["cell_type"], cell["source"], cell.get("execution_count")) for cell in cells]

    def on_cell(self, index, command):
        self.page.evaluate(f"{PANEL}.content.deselectAll(); {PANEL}.content.activeCellIndex = {index}")
        self.command(command)

    def interrupt(self):
        """With the toolbar's stop button."""
        self.page.locator(".jp-NotebookPanel-toolbar [data-command='notebook:interrupt-kernel']").click()

    def until(self, expression):
        """Wait for it to be true in the kernel."""
        eventually(lambda: self.evaluate(f"bool({expression})"))

    def cell_count(self):
        return self.page.evaluate(f"{PANEL}.model.cells.length")

    @contextlib.contextmanager
    def delayed(self):
        (self.folder / "held").touch()
        try:
            yield
        finally:
            (self.folder / "held").unlink()

    def set_theme(self, name):
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        expect(self.page.locator("body")).to_have_attribute("data-jp-theme-name", f"JupyterLab {name}")
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)


def eventually(is_so, seconds=60):
    deadline = time.monotonic() + seconds
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def press(widget, *labels):
    for label in labels:
        widget.get_by_role("button", name=label, exact=True).first.click()


def keep_picture(widget, name):
    if folder := os.environ.get("FEWEST_SCREENSHOTS"):
        widget.screenshot(path=Path(folder, f"{name}.png"), animations="disabled")


def drag(surface, shape, *cells, button="left"):
    """In one jump from each cell to the next, as a quick hand does."""
    surface.scroll_into_view_if_needed()
    box, mouse = surface.bounding_box(), surface.page.mouse
    for number, (row, column) in enumerate(cells):
        mouse.move(
            box["x"] + box["width"] * (column + 0.5) / shape[1], box["y"] + box["height"] * (row + 0.5) / shape[0]
        )
        if number == 0:
            mouse.down(button=button)
    mouse.up(button=button)
