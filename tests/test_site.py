"""The manual's website, as a reader meets it."""

import functools
import http.server
import importlib
import re
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from playwright.sync_api import expect

from fewest import lab

ROOT = Path(__file__).parent.parent
EATEN_STAR = re.compile(r"[A-Z]<em>|\b(?:ID|AR|B)?A(?:E)?</em>")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", folder]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    return folder


@pytest.fixture(scope="module")
def pages(site):
    paths = [path for path in site.rglob("*.html") if path.name != "404.html"]  # Its links start at the server's root.
    return {path: BeautifulSoup(path.read_text("utf-8"), "html.parser") for path in paths}


@pytest.fixture(scope="module")
def address(site):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.slow
def test_every_link_leads_somewhere_and_nothing_is_loaded_from_the_web(pages):
    anchors = {path: {tag["id"] for tag in page.select("[id]")} for path, page in pages.items()}
    dead = []
    for path, page in pages.items():
        for tag in page.select("[href], [src]"):
            link = urlsplit(tag.get("href") or tag.get("src") or "")
            if link.scheme:
                assert tag.name == "a" or link.scheme == "data", (path, tag)
                continue
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            if not target.is_file() or (link.fragment and unquote(link.fragment) not in anchors[target]):
                dead.append((path.name, link.geturl()))
    assert dead == []


@pytest.mark.slow
def test_every_notebook_of_a_student_is_a_page_in_the_navigation(site, pages, tmp_path):
    lab.copy_course(tmp_path)
    wanted = {path.relative_to(tmp_path).with_suffix(".html").as_posix() for path in tmp_path.rglob("*.ipynb")}
    assert len(wanted) > 25
    assert wanted <= {link["href"] for link in pages[site / "index.html"].select("nav a")}


@pytest.mark.slow
def test_no_markdown_is_eaten_or_left_raw(pages):
    for path, page in pages.items():
        assert not EATEN_STAR.search(str(page.article)), path
        prose = "\n".join(text for text in page.article.strings if not text.find_parent(["code", "pre", "style"]))
        assert not re.search(r"\*\*|\\\*|`|\]\(|\| ---|\$\$|Not tried yet|Run the cell to use it", prose), path


@pytest.mark.slow
@pytest.mark.parametrize(
    "package",
    ["domains", "heuristics", "lab", "mario", "mazes", "routes", "search", "textbook", "tiles", "tiles.tables"],
)
def test_the_reference_lists_every_public_name(site, pages, package):
    module = importlib.import_module(f"fewest.{package}")
    page = pages[site / "api" / f"{package.partition('.')[0]}.html"]
    listed = {tag["id"].rpartition(".")[2] for tag in page.select("[id^='fewest.']")}
    assert {name for name in module.__all__ if callable(getattr(module, name))} <= listed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("checkpoint", "long-searches.html"),
        ("pattern databases", "06-pattern-databases.html"),
        ("A*", "03-a-star.html"),
        ("IDA*", "05-little-memory.html"),
        ("lab.compare", "api/lab.html"),
        ("time_limit", "long-searches.html"),
    ],
)
def test_a_query_finds_its_page(browser, address, query, wanted):
    with browser.new_page() as page:
        page.goto(f"{address}/search.html")
        page.get_by_role("textbox", name="Search").press_sequentially(query)
        results = page.locator(".md-search-result__item > a")
        expect(results.first).to_be_visible(timeout=60_000)
        expect(page.locator(f".md-search-result__item:nth-child(-n+5) > a[href*='{wanted}']")).not_to_have_count(0)


def test_jupyter_and_github_eat_no_star():
    """They follow CommonMark, where the site does not."""
    texts = {
        path: path.read_text("utf-8")
        for glob in ("*.md", "docs/**/*.md", "notebooks/**/*.md")
        for path in ROOT.glob(glob)
    }
    for path in ROOT.glob("notebooks/**/*.ipynb"):
        texts[path] = "\n\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "markdown")
    assert [path for path, text in texts.items() if EATEN_STAR.search(MarkdownIt().enable("table").render(text))] == []


@pytest.mark.parametrize("lecturer", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_the_links_of_a_copied_course_lead_somewhere(tmp_path, lecturer):
    lab.copy_course(tmp_path, lecturer=lecturer)
    texts = {path: path.read_text("utf-8") for path in tmp_path.rglob("*.md")}
    for path in tmp_path.rglob("*.ipynb"):
        texts[path] = "\n\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "markdown")
    links = [path.parent / link for path, text in texts.items() for link in re.findall(r"\]\((?!http)([^)#]+)", text)]
    assert len(links) > 30
    assert [link for link in links if not link.exists()] == []
