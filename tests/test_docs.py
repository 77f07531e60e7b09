import doctest
import importlib
import inspect
import re
import shlex
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from fewest import mario
from fewest.search.registry import METHODS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PACKAGES = ["domains", "heuristics", "lab", "mario", "mazes", "routes", "search", "textbook", "tiles", "tiles.tables"]


@pytest.fixture(autouse=True)
def _always_compiled():
    """Unlike other tests, the examples run as they do for a user: as Python first."""


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    code = "\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
    assert "assert " in code
    exec(compile(code, page.name, "exec"), {"__name__": "example"})
    plt.close("all")


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES[1:] if "```sh" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_the_commands_run(page, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FEWEST_DATA_DIR", str(tmp_path / "data"))
    for line in "".join(re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.S)).splitlines():
        program, *arguments = shlex.split(line)
        if program == "printf":
            Path(arguments[-1]).write_text(arguments[0].replace("\\n", "\n"))
        else:
            assert (program, command(*arguments)[0]) == ("fewest", 0), line


def test_the_example_level_is_solvable():
    [text] = re.findall(r"```text\n(fewest mario.*?)```", (ROOT / "docs" / "formats.md").read_text("utf-8"), re.S)
    assert mario.solve_game(mario.parse_game(text)).solvable


def test_links_lead_somewhere():
    links = [
        page.parent / link
        for page in PAGES
        for link in re.findall(r'(?:\]\(|<img [^>]*src=")(?!http)([^)#"]+)', page.read_text("utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []


@pytest.mark.parametrize("package", ["fewest", *(f"fewest.{name}" for name in PACKAGES)])
def test_every_public_name_gives_its_arguments_and_result(package):
    module = importlib.import_module(package)
    for name in module.__all__:
        thing = getattr(module, name)
        if inspect.isclass(thing):
            assert thing.__doc__ and not thing.__doc__.startswith(f"{name}("), name  # as a dataclass makes up
        elif inspect.isfunction(thing):
            described = re.findall(r"^    \**(\w+): ", inspect.getdoc(thing).partition("Returns:")[0], re.M)
            assert described == list(inspect.signature(thing).parameters) and "Returns:" in thing.__doc__, name


def test_the_table_of_methods_is_the_registrys():
    rows = re.findall(
        r"^\| `([a-z-]+)` \| ([^|]+) \|([^|]*)\| [^|]+\(\d+\) \|$",
        (ROOT / "docs" / "search.md").read_text("utf-8"),
        re.M,
    )
    assert [(name, summary, tuple(re.findall(r"\w+", options))) for name, summary, options in rows] == [
        (method.name, method.summary, method.options) for method in METHODS.values()
    ]


def test_ci_runs_the_readmes_test_command():
    [command] = [line for line in PAGES[0].read_text("utf-8").splitlines() if ".venv/bin/pytest" in line]
    assert command in (ROOT / ".ci" / "run").read_text("utf-8")


def with_examples():
    modules = [importlib.import_module(f"fewest.{package}") for package in PACKAGES]
    things = {getattr(module, name): None for module in modules for name in module.__all__ if name[1:].islower()}
    return [thing for thing in things if ">>>" in (thing.__doc__ or "") and not inspect.ismodule(thing)]


@pytest.mark.parametrize("thing", with_examples(), ids=lambda thing: f"{thing.__module__}.{thing.__name__}")
def test_the_docstrings_examples_run(thing):
    names = {package: importlib.import_module(f"fewest.{package}") for package in PACKAGES}
    example = doctest.DocTestParser().get_doctest(thing.__doc__, names, thing.__name__, None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0
