"""For MkDocs: the notebooks and the changelog lie outside this folder, and become pages of the site.

Links are written between the repository's files, so that they also work in a clone. Here they are led to the pages.
"""

import base64
import html
import posixpath
import re
from pathlib import Path

import nbformat
from latex2mathml.converter import convert
from mkdocs.structure.files import File

from fewest import lab

ROOT = Path(__file__).parent.parent
CODE_OR_LINK = re.compile(r"(`+).*?\1|\]\((?!\w+:|#)(?P<path>[^)#]+)", re.S)
FORMULA = re.compile(r"\$\$(.+?)\$\$", re.S)
NOT_TRIED = lab.exercise("slides", ...).text
COURSE = {
    "Lessons": "notebooks/lessons/*.ipynb",
    "Assignments": "notebooks/assignments/release/*/*.ipynb",
    "Studies": "notebooks/studies/*.ipynb",
}
OTHERS = ["CHANGELOG.md", "notebooks/*.md", "notebooks/*.ipynb"]


def matching(pattern):
    return [path.relative_to(ROOT).as_posix() for path in sorted(ROOT.glob(pattern))]


def page_of(path):
    """From a path in the repository to one in the site."""
    return path.removeprefix("docs/").replace(".ipynb", ".md")


def on_config(config):
    """Fill the navigation's empty sections, so that a new notebook needs no entry."""
    for tab in config.nav:
        for entries in tab.values():
            for entry in entries if isinstance(entries, list) else ():
                for section in COURSE.keys() & entry if isinstance(entry, dict) else ():
                    entry[section] = [page_of(path) for path in matching(COURSE[section])]


def on_files(files, config):
    for pattern in [*COURSE.values(), *OTHERS]:
        for path in matching(pattern):
            pictures = {}
            is_notebook = path.endswith(".ipynb")
            text = notebook_page(path, pictures) if is_notebook else (ROOT / path).read_text("utf-8")
            files.append(File.generated(config, page_of(path), content=text))
            for name, picture in pictures.items():
                files.append(File.generated(config, posixpath.join(posixpath.dirname(path), name), content=picture))


def on_page_markdown(markdown, page, **_):
    here = posixpath.dirname(page.file.src_uri)
    folder = here if page.file.generated_by else posixpath.join("docs", here)

    def to_page(found):
        if not found["path"]:
            return found[0]
        target = page_of(posixpath.normpath(posixpath.join(folder, found["path"])))
        return "](" + posixpath.relpath(target, here or ".")

    return CODE_OR_LINK.sub(to_page, markdown)


def on_page_content(content, **_):
    """A browser would break a name at its hyphens."""
    return re.sub(r"<code>([^\s<]{,30})</code>", r'<code class="name">\1</code>', content)


def notebook_page(path, pictures):
    """A notebook with its saved outputs, as Markdown. Its figures are added to `pictures`."""
    parts = []
    for cell in nbformat.read(ROOT / path, 4).cells:
        if cell.cell_type == "markdown":
            parts.append(FORMULA.sub(as_mathml, cell.source))
        elif cell.cell_type == "code":
            parts.append(f"````python\n{cell.source}\n````")
            parts.extend(shown(output, Path(path).stem, pictures) for output in cell.outputs)
    title, _, introduction = parts[0].partition("\n")
    if number := re.match(r"notebooks/lessons/0?(\d+)", path):
        title = f"# {number[1]}. {title.removeprefix('# ')}"
    source = f'<p class="source" data-search-exclude>To run this page, open <code>{path}</code> in JupyterLab.</p>'
    parts[0] = f"{title}\n\n{source}\n{introduction}"
    return "\n\n".join(parts)


def as_mathml(formula):
    return f'<div class="formula">{convert(formula[1], display="block")}</div>'


def shown(output, stem, pictures):
    data = output.get("data", {"text/plain": output.get("text", "")})
    if data.get("text/plain") == NOT_TRIED:
        return ""
    if "image/png" in data:
        name = f"figures/{stem}-{len(pictures) + 1}.png"
        pictures[name] = base64.b64decode(data["image/png"])
        return f"![The figure that the cell above draws]({name})"
    if "text/markdown" in data:
        return data["text/markdown"]
    content = data.get("text/html") or f"<pre>{html.escape(data['text/plain'])}</pre>"
    content = content.replace("<table id=", '<table class="dataframe" id=')  # The theme restyles one without a class.
    return f'<div class="output" data-search-exclude>{content}</div>'
