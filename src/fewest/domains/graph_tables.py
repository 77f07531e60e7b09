"""A graph from a table: the layouts, and what each edge costs."""

import ast
import itertools
import json
import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from fewest.core.errors import InputError, one_of
from fewest.core.words import quoted
from fewest.text import squares, tables
from fewest.text.tables import Misfit, Row, Table

Edge = tuple[Any, Any, Any]
SOURCES = re.compile(
    r"(from|source|src|origin|start|tail|u)([ _]?(node|vertex|city|town))?([ _]?id)?|(node|vertex|city) ?1"
)
TARGETS = re.compile(
    r"(to|target|dst|dest|destination|end|head|v)([ _]?(node|vertex|city|town))?([ _]?id)?|(node|vertex|city) ?2"
)
COSTS = re.compile(r"(cost|weight|distance|dist|length)([ _(].*)?")
# Columns that hold numbers, but no costs.
IDS = re.compile(r"(.*[ _])?id|key|index|no\.?|#|unnamed: \d+|osmid|.*direct(ed|ional)|.*(one|two)[-_ ]?way|")
NEIGHBOURS = re.compile(r"neighbou?rs|adjacent.*|adjacency.*|successors|children|connections")
ONE_WAY = {"directed", "true", "yes", "1", "one-way", "oneway"}
BOTH_WAYS = {"undirected", "false", "no", "0", "two-way", "both", "mutual"}
NO_COST = "none"
_OTHER_COLUMNS = " Quote a name that has spaces, name further columns in a heading, or give --format lists."


class Graph(NamedTuple):
    edges: list[Edge]
    vertices: Sequence[Any] = ()  # Some may have no edge.
    directed: bool | None = None  # if the input says
    positions: dict[Any, Any] | None = None
    is_a_matrix: bool = False  # Each entry is one way.


def name_in_a_file(cell: str) -> str:
    """pandas may write the vertex 2 as 2.0, and NumPy as 2.000e+00."""
    if cell[:1].isdigit() and not cell.isdigit() and re.fullmatch(r"\d+\.0+|\d\.\d+e\+\d\d", cell):
        return str(int(float(cell))) if float(cell).is_integer() else cell
    return unicodedata.normalize("NFC", cell)


def from_table(table: Table, cost: str | None, format: str) -> Graph:
    is_told = format != "auto"
    layouts: dict[str, Callable[[], Graph | None]] = {
        "edges": lambda: _edges(table, cost, is_told),
        "counted": lambda: _counted(table, cost),
        "lists": lambda: _lists(table, is_told),
        "matrix": lambda: _matrix(table, squares.unlabelled, is_told),
        "labelled": lambda: _matrix(table, squares.labelled, is_told),
    }
    return tables.agreed(layouts, format, "graph")


def _edges(table: Table, cost: str | None, is_told: bool = True) -> Graph | None:
    """An edge in each row. A heading names the columns, and may have further ones."""
    rows, heading = table.rows, table.heading
    if not rows or (_names_neighbours(table) and not is_told):
        return None
    if not heading and _names_the_ends(rows):
        heading, rows = rows[0], rows[1:]
    directed = None
    if not heading or len(rows[0].filled) > heading.width:
        rows = [Row(row.line, row.filled) for row in rows]
        rows, directed = _without_arrows(rows)
    if heading:
        width, (here, there, price) = heading.width, _columns(heading, rows, cost)
    else:
        _check_first_row(table, rows, cost, is_told)
        width, here, there = (3 if rows[0].width > 2 else 2), 0, 1
        price = 2 if width == 3 and cost != NO_COST else None
    edges = []
    for row in rows:
        cells = row.cells + [""] * (width - len(row.cells))
        if row.width > width or any(tables.is_empty(cells[column]) for column in (here, there, price or here)):
            wanted = "two names" if price is None else "two names and a cost"
            advice = "" if heading else _OTHER_COLUMNS
            raise Misfit(row.line, f"expected {wanted}, not {row}.{advice}")
        if any(isinstance(name, str) and re.fullmatch(r"\d+,\d+|.*:", name) for name in (cells[here], cells[there])):
            raise Misfit(row.line, f"{row} could list a vertex's neighbours. If it does, give --format lists.")
        if isinstance(cells[there], str) and cells[there].startswith("{"):
            raise Misfit(row.line, "this is networkx's multiline list. Save the graph with write_edgelist.", math.inf)
        edges.append((cells[here], cells[there], 1 if price is None else _cost(table, cells[price], row.line)))
    if heading and (one_way := _one_way(heading, rows)):
        edges += [(b, a, price) for (a, b, price), is_one in zip(edges, one_way, strict=True) if not is_one]
        directed = True
    return Graph(with_costs(edges, cost), directed=directed)


def _without_arrows(rows: list[Row]) -> tuple[list[Row], bool | None]:
    """'A -> B 4', 'A->B: 4' and 'A-B 4', and whether their arrows go one way."""
    arrow = r"<->|--?>|=>|\u2192|--|(?<=\t)-(?=\t)|(?<![\teE])-(?=[^\t]+(?:\t[\d.]+)?$)"
    pattern = re.compile(rf"([^\t]+?)\s*({arrow})\s*([^\t]+?):?(?:\t([^\t]+))?")
    matches = list(itertools.takewhile(bool, (pattern.fullmatch("\t".join(map(str, row.cells))) for row in rows)))
    arrows = {match[2] for match in matches if match}
    if len(matches) < len(rows) or len(arrows) > 1 or not all(isinstance(cell, str) for cell in rows[0].cells):
        return rows, None
    cells = [list(filter(None, match.group(1, 3, 4))) for match in matches if match]
    return [Row(row.line, own) for row, own in zip(rows, cells, strict=True)], not arrows & {"-", "--", "<->"}


def _names_the_ends(rows: list[Row]) -> bool:
    """Above edges without numbers, a heading is known by its words. Vertices may be called Source and Target too."""
    top = rows[0]
    if len(rows) < 2 or not ends_in(top) or any(map(tables.is_numeric, top.filled)):
        return False
    return all(set(top.filled).isdisjoint(row.cells) for row in rows[1:])


def _names_neighbours(table: Table) -> bool:
    top = table.heading or table.rows[0]
    return top.width == 2 and bool(NEIGHBOURS.fullmatch(str(top.cells[1]).lower()))


def _check_first_row(table: Table, rows: list[Row], cost: str | None, is_told: bool) -> None:
    if cost not in (None, NO_COST) and not str(rows[0].cells[-1]).startswith("{"):
        raise Misfit(rows[0].line, f"there is no heading, so no column is called {cost!r}.")
    is_numbered = rows[0].cells == ["0", "1", "2"] and table.delimiter == "," and len(rows) > 1
    if is_numbered and not is_told and any({"0", "1"} & set(row.cells[:2]) for row in rows[1:]):
        reason = "this row could number the columns. If it does, remove it. If it is an edge, give --format edges."
        raise Misfit(rows[0].line, reason, math.inf)


def ends_in(heading: Row) -> list[int]:
    """The columns that it calls from and to, if it has both."""
    names = [str(name).strip().lower() for name in heading.cells]
    found = [[place for place, name in enumerate(names) if role.fullmatch(name)] for role in (SOURCES, TARGETS)]
    return [places[0] for places in found] if list(map(len, found)) == [1, 1] else []


def _columns(heading: Row, rows: list[Row], cost: str | None) -> tuple[int, int, int | None]:
    """Those of an edge's two ends, and of its cost."""
    names = [str(name).strip() for name in heading.cells[: heading.width]]
    told = None if cost in (None, NO_COST) else names.index(one_of("column", cost, names))
    costs = [place for place, name in enumerate(names) if COSTS.fullmatch(name.lower())] if told is None else [told]
    others = [place for place, name in enumerate(names) if place not in costs and not IDS.fullmatch(name.lower())]
    ends = ends_in(heading) or (others[:2] if len(others) + len(costs) <= 3 else [])
    if len(ends) < 2 and len(names) in (2, 3) and costs in ([], [2]):
        ends = [0, 1]
    if len(ends) < 2:
        raise Misfit(heading.line, f"the heading {heading} does not say which columns are 'from' and 'to'.")
    if not costs:
        with_digits = (place for place in others if any(re.search(r"\d", str(row.cells[place:][:1])) for row in rows))
        costs = [place for place in with_digits if place not in ends]
    if len(costs) > 1 and cost is None:
        choices = " or ".join(repr(names[place]) for place in costs)
        raise Misfit(
            heading.line, f"the cost could be {choices}. Name it with --cost, or with weight= in Python.", 1e18
        )
    return ends[0], ends[1], costs[0] if costs and cost != NO_COST else None


def _one_way(heading: Row, rows: list[Row]) -> list[bool] | None:
    """For each edge, if a column says so, as Gephi's and OSMnx's do."""
    for place, name in enumerate(heading.cells):
        says_both = bool(re.fullmatch(r"(is[-_ ]?)?(undirected|bidirectional|two[-_ ]?way)", str(name).lower()))
        if says_both or re.fullmatch(r"type|direction|(is[-_ ]?)?(directed|one[-_ ]?way)", str(name).lower()):
            words = [str(row.cells[place]).lower() if place < len(row.cells) else "" for row in rows]
            if set(words) <= ONE_WAY | BOTH_WAYS:
                return [(word in ONE_WAY) != says_both for word in words]
            if str(name).lower() != "type" or set(words) & {"directed", "undirected"}:
                raise Misfit(heading.line, f"the column {name!r} must say of each edge True or False.", 1e18)
    return None


def _cost(table: Table, cell: Any, line: int) -> Any:
    if isinstance(cell, str) and cell.startswith("{"):
        return value_in(cell)
    if (cost := table.number(cell, line)) is None:
        raise Misfit(line, f"the cost {quoted(str(cell))} is not a number. For no costs, give --cost none.", line + 0.9)
    return cost


def _counted(table: Table, cost: str | None) -> Graph | None:
    """Edges under the number of vertices, of edges, or both. Each may have a line of its own."""
    for lines in 1, 2:
        cells, rows = [cell for row in table.rows[:lines] for cell in row.filled], table.rows[lines:]
        if table.heading or not rows or not all(str(cell).isdecimal() for cell in cells):
            return None
        has_more = len(cells) > 2  # After the two numbers, a contest's input may name the start and the goal.
        is_a_loop = len(cells) == 3 and cells[0] == cells[1]  # which does no harm as an edge
        if has_more and (len(cells) > 4 or int(cells[1]) != len(rows) or is_a_loop):
            return None
        if rows[0].width > 1:
            break
    sizes, graph = list(map(int, cells[:2])), _edges(Table(rows, delimiter=table.delimiter), cost)
    assert graph
    names = {name_in_a_file(str(end)) for edge in graph.edges for end in edge[:2]}
    greatest = max((int(name) for name in names if name.isdecimal()), default=0)
    if sizes == [len(rows)] or (sizes[1:] in ([], [len(rows)]) and sizes[0] >= max(len(names), greatest)):
        first = 0 if "0" in names else 1
        return graph._replace(vertices=range(first, first + min(sizes[0], 10**6)) if greatest and sizes[1:] else ())
    reason = (
        f"these could be the numbers of vertices and edges, but {len(names)} vertices and {len(rows)} edges follow."
    )
    raise Misfit(table.rows[0].line, reason, rows[-1].line if len(cells) != rows[0].width else 0)


def _lists(table: Table, is_told: bool) -> Graph | None:
    """A vertex, and then its neighbours, each perhaps as NAME,COST or NAME:COST."""
    rows = [Row(row.line, row.filled) for row in table.rows]
    if not rows or not all(isinstance(cell, str) for cell in rows[0].cells):
        return None
    if _names_neighbours(table):
        listed = rows if table.heading else rows[1:]
        rows = [
            Row(line, [f"{first}:", *re.findall(r"[^\s,;'\[\]]+", " ".join(rest))]) for line, (first, *rest) in listed
        ]
    has_arrows = table.delimiter == "," and any(row.width > 1 for row in rows) and all("->" in r.cells[0] for r in rows)
    if has_arrows:
        rows = [Row(line, [re.sub(r"\s*->\s*", ": ", first), *others]) for line, (first, *others) in rows]
    has_colons = all(re.match(r"[^:]+:(\s|$)", row.cells[0]) for row in rows)
    has_costs = all(re.fullmatch(r".+[,:][\d.]+", cell) for row in rows for cell in row.cells[1:])
    if not (is_told or has_colons or (has_costs and any(row.width > 1 for row in rows))):
        return None
    edges, vertices = list[Edge](), []
    for line, (first, *others) in rows:
        vertex, _, rest = first.partition(":") if has_colons else (first, "", "")
        vertices.append(vertex)
        neighbours = [rest.strip(), *others] if rest.strip() else others
        for cell in neighbours:
            match = re.fullmatch(r"(.+?)\s*[,:=( ]\s*([\d.]+)\)?", cell)
            edges.append((vertex, match[1], _cost(table, match[2], line)) if match else (vertex, cell, None))
    if any(price is None and tables.is_numeric(to) != tables.is_numeric(of) for of, to, price in edges):
        raise Misfit(rows[0].line, "write a neighbour with its cost as NAME:COST.", math.inf)
    is_listed_once = len(set(vertices)) == len(vertices)
    return Graph(with_costs(edges, None), vertices, has_arrows or None) if is_listed_once or not has_arrows else None


def _matrix(table: Table, layout: Callable[[Table, bool], squares.Square | None], is_told: bool) -> Graph | None:
    """0 is no edge, as is an empty cell or infinity."""
    if table.heading and ends_in(table.heading) and not is_told:
        return None
    try:
        square = layout(table, is_told)
    except Misfit as misfit:
        if not is_told and not 3 < table.rows[-1].width <= len(table.rows) + 1:  # It is more likely a list of edges.
            misfit.reached = -1
        raise
    if not square or (len(square.entries) < 2 and not is_told):
        return None
    if layout is squares.unlabelled and not is_told and len(square.entries) <= 3:
        rows = table.rows[-len(square.entries) :]
        if any(
            table.number(cell, line) not in (0, None, math.inf)
            for i, (line, row) in enumerate(rows)
            for cell in row[i:][:1]
        ):
            return None
    entries = [*square.half(is_lower=True), *square.half(is_lower=False)]
    if 0 in entries and (None in entries or math.inf in entries):
        raise Misfit(
            0, "This matrix has both 0 and missing entries, so a 0 could be a free edge. List the edges.", 1e18
        )
    names = square.labels or list(range(len(square.entries)))
    edges = [(names[i], names[j], cost) for i, row in enumerate(square.entries) for j, cost in enumerate(row) if cost]
    return Graph(edges, names, is_a_matrix=True)


def with_costs(edges: list[Edge], name: str | None) -> list[Edge]:
    """With a cost in place of each None, and of each dict of attributes."""
    attributes = [about for _, _, about in edges if isinstance(about, Mapping)]
    if attributes and name is None:
        name = _cost_among(attributes)
    if name == NO_COST or all(price is None for _, _, price in edges):
        return [(here, there, 1) for here, there, _ in edges]
    priced = []
    for here, there, price in edges:
        if isinstance(price, Mapping):
            price = price.get(name)
            price = Table([]).number(price, 0) if isinstance(price, str) else price  # OSMnx saves numbers as text.
        if price is None:
            raise InputError(
                f"The edge from {here!r} to {there!r} has no {name or 'cost'}. Give all edges one, or none."
            )
        priced.append((here, there, price))
    return priced


def _cost_among(attributes: list[Mapping[Any, Any]]) -> str:
    """'weight', as in networkx; or else the one attribute that is named as a cost."""
    names = {str(name): value for about in attributes for name, value in about.items()}
    costs = ["weight"] if "weight" in names else [name for name in names if COSTS.fullmatch(name.lower())]
    if len(costs) == 1:
        return costs[0]
    numeric = [name for name, value in names.items() if not isinstance(value, str | bool) and not IDS.fullmatch(name)]
    if costs or numeric:
        raise InputError(
            f"The cost could be the attribute {' or '.join(map(repr, costs or numeric))}. "
            f"Name it with weight=, or with --cost. For no costs, name {NO_COST!r}."
        )
    return NO_COST


def value_in(text: str) -> Any:
    """The value, if the text is JSON or Python."""
    if not (match := re.match(r"\s*(?:#.*\n\s*)*(?:\w+\s*=\s*)?(?=[\[{])", text)):
        return None
    for parse in json.loads, ast.literal_eval:
        try:
            return parse(text[match.end() :].strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    if text[match.end()] == "{":
        raise InputError("This is neither valid JSON nor a Python dict. Is the text cut short?")
    return None
