"""Every slide of every deck, measured in a browser; and making a deck again."""

import re
import shutil
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from fewest.course.slides import deck, markup, plots

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
LESSONS = sorted(NOTEBOOKS.glob("lessons/*.ipynb"))
FAULTS = Path(__file__).with_name("slide_faults.js").read_text("utf-8")
# The last three are Markdown and TeX that were not rendered, and a star that was eaten.
NEVER_SHOWN = r"Not tried yet|saved picture|Run the cell|lab\.(plot|figure|watch|exercise)|\$|\\|\b(IDA|ARA)\b(?!\*)"
SMALL_TYPE = """() => [...document.querySelectorAll(".fewest *")]
  .filter((one) => one.checkVisibility() && [...one.childNodes].some((node) => node.data?.trim()))
  .filter((one) => parseFloat(getComputedStyle(one).fontSize) * (one.getScreenCTM?.().a ?? 1) < 17.95)
  .map((one) => one.textContent)"""


@pytest.fixture
def show(browser, tmp_path):
    """Opens a deck from a file, with no network."""
    context = browser.new_context(viewport={"width": 1280, "height": 720}, offline=True)
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))

    def open_deck(made):
        (tmp_path / "deck.html").write_bytes(made)
        page.goto((tmp_path / "deck.html").as_uri())
        return page

    yield open_deck
    context.close()
    assert not faults


@pytest.fixture
def course(tmp_path, monkeypatch):
    """Writes a small lesson, whose cells have the tags given, and its outline."""
    monkeypatch.chdir(tmp_path)

    def write(outline, **cells):
        for tag, cell in cells.items():
            cell.metadata.tags = [tag]
        for folder in ("lessons", "outlines"):
            Path(folder).mkdir(exist_ok=True)
        nbformat.write(new_notebook(cells=list(cells.values())), "lessons/own.ipynb")
        Path("outlines/own.md").write_text(outline, "utf-8")
        return Path("lessons/own.ipynb")

    return write


def search_faults(page):
    """Steps through the search on the slide, and leaves the keys with it."""
    frame = page.locator(".present iframe").element_handle().content_frame()
    frame.wait_for_function("document.querySelector('.fewest .event')?.innerText")
    texts, faults = set(), []
    for button in ("Step", "Next node", "To the end"):
        frame.get_by_role("button", name=button, exact=True).click()
        frame.evaluate("new Promise(requestAnimationFrame)")
        texts.add(frame.inner_text(".fewest"))
        faults += [f"In its search, {text} is too small." for text in frame.evaluate(SMALL_TYPE)]
        if frame.evaluate("document.documentElement.scrollHeight > innerHeight"):
            faults.append("Its search is cut off.")
    if len(texts) < 3 or "Solved in" not in frame.inner_text(".fewest"):
        faults.append("Its search does not step to a solution.")
    return faults


@pytest.mark.slow
@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_a_room_can_read_every_slide(lesson, show, monkeypatch):
    stale = f"A saved plot is out of date. Run: fewest slides notebooks/lessons/{lesson.name}"
    monkeypatch.setattr(plots, "_as_svg", lambda *_: pytest.fail(stale))
    page, faults = show(deck(lesson)), {}
    count = page.locator("section").count()
    for number in range(1, count + 1):
        assert page.inner_text("#number") == str(number)
        found, text = page.evaluate(FAULTS), page.inner_text(".present")
        found += [f"It says {match[0]}" for match in re.finditer(NEVER_SHOWN, text)]
        if text.startswith(("Exercise", "Your turn")) and "?" not in text:
            found.append("It asks no question.")
        if page.locator(".present iframe").count():
            found += search_faults(page)
        if found:
            faults[number] = found
        page.keyboard.press("PageDown")
    assert count > 15 and not faults

    cells = nbformat.read(lesson, 4).cells
    notes = " ".join(" ".join(page.locator(".notes").all_text_contents()).split())
    for cell in (cell for cell in cells if cell.cell_type == "markdown"):
        assert " ".join(BeautifulSoup(markup.markdown(cell.source), "html.parser").text.split()) in notes
    exercises = re.findall(r"^\*\*(\d)\.\*\*", "\n".join(cell.source for cell in cells), re.M)
    assert re.findall(r"^Exercise (\d)", "\n".join(page.locator("section > h2").all_text_contents()), re.M) == exercises


@pytest.mark.slow
def test_the_measure_finds_what_it_is_for(course, show):
    tiny = new_code_cell('import matplotlib.pyplot as plt\nfor _ in "ab": plt.text(0.5, 0.5, "twice")')
    page = show(deck(course("## Long\n" + "A line.\n\n" * 20 + "## Covered\n@figure tiny", tiny=tiny)))
    assert '"A line." is off the screen.' in page.evaluate(FAULTS)
    page.keyboard.press("Space")
    assert page.evaluate(FAULTS) == ['"twice" covers "twice".']
    page.add_style_tag(content="figure svg { width: 50%; }")
    assert any(" px." in fault for fault in page.evaluate(FAULTS))


@pytest.mark.slow
def test_the_keys_and_the_notes(course, show):
    cells = {
        "first": new_markdown_cell("Say this first."),
        "watch": new_code_cell('from fewest import lab\nlab.watch("1 2/0 3")'),
        "last": new_markdown_cell("Then $2^n$."),
    }
    page = show(deck(course("# One\n## Two\n@search watch\n## Three\n@notes last", **cells)))

    def after(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.inner_text(".present > :first-child")

    assert after("ArrowLeft", "Space") == "Two"
    search = page.frame_locator("iframe")
    search.locator(".event").click()
    start = search.locator(".event").inner_text()
    assert after("ArrowRight") == "Two"
    search.locator(".event").filter(has_not_text=start.split()[0]).wait_for()
    assert after("PageDown") == "Three"
    assert after("ArrowLeft", "ArrowLeft") == "One"

    with page.expect_popup() as opened:
        page.keyboard.press("s")
    notes = opened.value
    assert "Say this first." in notes.inner_text("body") and "Next: Two" in notes.inner_text("body")
    notes.keyboard.press("End")
    assert after() == "Three" and notes.locator("msup").count() == 1
    page.reload()
    assert after() == "Three"


def test_a_lecturer_changes_a_lesson_and_makes_its_deck_again(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(NOTEBOOKS / "outlines", "notebooks/outlines")
    Path("notebooks/lessons").mkdir()
    notebook = nbformat.read(LESSONS[-1], 4)
    [cell] = [cell for cell in notebook.cells if "quantifiers" in cell.metadata.get("tags", ())]
    cell.source = 'lab.figure("four towns").set_title("My own <figure>");'
    notebook.cells[0].source += " My own note."
    nbformat.write(notebook, lesson := Path("notebooks/lessons", LESSONS[-1].name))
    with Path("notebooks/outlines", lesson.stem + ".md").open("a") as outline:
        outline.write("\n## My own A\\*\n\n<b>Text</b> stays text, in 3 < 4.\n")

    assert command("slides", lesson)[0] == 0
    page = BeautifulSoup(Path("slides", lesson.stem + ".html").read_text("utf-8"), "html.parser")
    assert "My own <figure>" in page.text and "My own note." in page.select_one(".notes").text
    assert page.select("section")[-1].text.startswith("My own A*<b>Text</b> stays text, in 3 < 4.")
    [saved] = Path("notebooks/outlines", lesson.stem).glob("quantifiers-*.svg")
    assert "My own" in saved.read_text("utf-8")


def test_a_figure_runs_the_cells_that_it_depends_on_and_no_others(course):
    cells = {
        "imports": new_code_cell("%matplotlib inline\nimport matplotlib.pyplot as plt"),
        "made": new_code_cell("words = ['one']"),
        "apart": new_code_cell("other = 1 / 0"),
        "changed": new_code_cell("words.append('two')"),
        "used": new_code_cell("def title():\n    return ' '.join(words)"),
        "plot": new_code_cell("plt.title(title());"),
    }
    assert b">one two<" in deck(course("## A plot\n@figure plot", **cells))


@pytest.mark.parametrize(
    ("outline", "message"),
    [
        ("", "own.md has no slide"),
        ("Text", "line 1: a slide begins with a heading"),
        ("## A\n\n@picture sum", "line 3: @picture is none of"),
        ("## A\n@code", "needs the tag"),
        ("## A\n@code gone", "no cell has the tag gone"),
        ("## A\n@text sum", "needs a markdown cell"),
        ("## A\n@code sum f", "defines no f"),
        ("## A\n@output sum", "has no output"),
        ("## A\n@figure sum", "draws no figure"),
        ("## A\n@figure sum tall", "not tall"),
        ("## A\n@search sum", "calls lab.watch"),
        ("## A\n@figure fails", "cell 2 of own.ipynb failed. ZeroDivisionError"),
    ],
)
def test_a_fault_in_an_outline_is_named(course, command, outline, message):
    status, _, errors = command("slides", course(outline, sum=new_code_cell("1 + 1"), fails=new_code_cell("1 / 0")))
    assert status == 2 and message in errors
    assert not Path("slides").exists()


def test_a_deck_is_replaced_only_if_nobody_has_edited_it(course, command):
    lesson, deck = course("## A"), Path("slides/own.html")
    assert command("slides", lesson)[0] == 0
    Path("outlines/own.md").write_text("## Another")
    assert command("slides", lesson)[0] == 0 and "Another" in deck.read_text("utf-8")
    deck.write_text(deck.read_text("utf-8").replace("Another", "By hand"), "utf-8")
    assert command("slides", lesson)[0] == 2 and "By hand" in deck.read_text("utf-8")


def test_a_missing_file_is_named(course, command):
    lesson = course("## A")
    assert "Cannot read none.ipynb" in command("slides", "none.ipynb")[2]
    assert "is not a notebook" in command("slides", "outlines/own.md")[2]
    assert "has no outline" in command("slides", lesson.rename("lessons/other.ipynb"))[2]
