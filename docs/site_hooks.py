"""For MkDocs. The pages link to notebooks outside this folder, so the site gets a copy of each, as a page."""

import re
from pathlib import Path

import nbconvert
from mkdocs.structure.files import File, InclusionLevel

ROOT = Path(__file__).parent.parent
OUTSIDE = re.compile(r"\]\(\.\./(notebooks/[^)#]+)\)")


def on_files(files, config):
    linked = {path for page in files.documentation_pages() for path in OUTSIDE.findall(page.content_string)}
    for path in sorted(linked):
        files.append(File.generated(config, f"{path}.html", content=as_html(path), inclusion=InclusionLevel.NOT_IN_NAV))
    return files


def on_page_markdown(markdown, **_):
    return OUTSIDE.sub(r"](\1.html)", markdown)


def as_html(path):
    if path.endswith(".ipynb"):
        return nbconvert.HTMLExporter().from_filename(ROOT / path)[0]
    return '<meta charset="utf-8">' + nbconvert.filters.markdown2html((ROOT / path).read_text("utf-8"))
