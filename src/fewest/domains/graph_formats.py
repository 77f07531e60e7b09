"""Graphs from what people bring: files, Python's own containers, DataFrames, matrices and networkx."""

import ast
import functools
import itertools
import json
import math
import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fewest.core.costs import as_number, is_number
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
IDS = re.compile(r"(.*[ _])?id|key|index|no\.?|#|unnamed: \d+|osmid|")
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


# ---- Files


def from_text(text: str, cost: str | None, format: str) -> Graph:
    """Its vertices are text."""
    if re.match(r"\s*(<\?xml|<graphml)", text):
        graph = _from_graphml(text, cost)
    elif re.search(r"^p\s+sp\s", text[:100_000], re.M):
        graph = _from_dimacs(text)
    elif (literal := _literal(re.sub(r"(?s)\A\s*\(.*", _as_a_list, text))) is not None:
        graph = from_python(literal, cost, format)
    else:
        # networkx writes an edge's attributes as a dict, which is one cell.
        text = re.sub(
            r"(?m)(?<=[\s,;])(\{(?:['\"].*)?\})$", lambda match: '"' + match[1].replace('"', '""') + '"', text
        )
        graph = _from_table(tables.table_in(text, brackets=text.lstrip().startswith(("[", "(", "array"))), cost, format)
    name = functools.cache(lambda vertex: name_in_a_file(str(vertex)))
    edges = [(name(here), name(there), price) for here, there, price in graph.edges]
    positions = graph.positions and {name(vertex): place for vertex, place in graph.positions.items()}
    return graph._replace(edges=edges, vertices=list(map(name, graph.vertices)), positions=positions)


def values_in(text: str, count: int, what: str) -> dict[str, list[float]]:
    """A vertex and so many numbers on each line, or a JSON object."""
    if isinstance(literal := _literal(text), Mapping):
        table = Table([Row(0, [str(vertex), *np.ravel(value).tolist()]) for vertex, value in literal.items()])
    else:
        table = tables.table_in(re.sub(r"(?m)^v +(?=\d)|^(c|p aux) .*\w.*[a-z]{2}.*$", "", text))  # as DIMACS has it
    found: dict[str, list[float]] = {}
    for row in table.rows:
        name, cells = " ".join(row.filled[:-count]).rstrip(":= "), row.filled[-count:]
        numbers = [number for cell in cells if (number := table.number(cell, row.line)) is not None]
        if not name or len(numbers) != count or (table.delimiter != " " and len(row.filled) != count + 1):
            raise Misfit(row.line, f"expected a vertex and {what}, not {row}.")
        if found.setdefault(name_in_a_file(name), numbers) != numbers:
            raise Misfit(row.line, f"{quoted(name)} has another value on an earlier line.")
    return found


def _as_a_list(tuples: re.Match[str]) -> str:
    """From a tuple on each line."""
    return "[" + re.sub(r"\),?[ \t]*\n", "),\n", tuples[0]) + "]"


def _literal(text: str) -> Any:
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


def _from_dimacs(text: str) -> Graph:
    edges, sizes = [], [0, 0]
    for number, line in enumerate(text.split("\n"), 1):
        if match := re.fullmatch(r"\s*a\s+(\d+)\s+(\d+)\s+(\d{1,300})\s*", line):
            edges.append((match[1], match[2], int(match[3])))
        elif match := re.fullmatch(r"\s*p\s+sp\s+(\d{1,8})\s+(\d{1,18})\s*", line):
            sizes = [int(match[1]), int(match[2])]
        elif line.strip() and not line.lstrip().startswith(("c", "#")):
            raise Misfit(number, f"a DIMACS arc is 'a FROM TO COST', not {quoted(line)}.")
    if len(edges) != sizes[1]:
        raise InputError(f"The line 'p sp' promises {sizes[1]:,} arcs, but there are {len(edges):,}.")
    return Graph(edges, range(1, sizes[0] + 1), directed=True)


def _from_graphml(text: str, cost: str | None) -> Graph:
    try:
        import networkx
    except ImportError:
        raise InputError("GraphML is read through networkx. Install it with: pip install networkx") from None
    try:
        parsed = networkx.parse_graphml(text)
    except Exception as error:  # Its XML parser raises kinds of its own.
        raise InputError(f"This is not valid GraphML: {error}") from None
    return _from_networkx(parsed, cost)


# ---- Tables


def _from_table(table: Table, cost: str | None, format: str) -> Graph:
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
    if not rows:
        return None
    if not heading and _names_the_ends(rows):
        heading, rows = rows[0], rows[1:]
    directed = None
    if not heading or len(rows[0].filled) > heading.width:
        rows = [Row(row.line, row.filled) for row in rows]
        rows, directed = _without_arrows(rows)
    if heading:
        width, (here, there, price) = heading.width, _columns(heading, rows, cost)
        directed = _type_in(heading, rows) if directed is None else directed
    else:
        _check_first_row(table, rows, cost, is_told)
        width, here, there, price = min(max(rows[0].width, 2), 3), 0, 1, 2 if rows[0].width > 2 else None
    edges = []
    for row in rows:
        cells = row.cells + [""] * (width - len(row.cells))
        if row.width > width or any(tables.is_empty(cells[column]) for column in (here, there, price or here)):
            wanted = "two names" if price is None else "two names and a cost"
            advice = "" if heading else _OTHER_COLUMNS
            raise Misfit(row.line, f"expected {wanted}, not {row}.{advice}")
        if any(isinstance(name, str) and re.fullmatch(r"\d+,\d+|.*:", name) for name in (cells[here], cells[there])):
            raise Misfit(row.line, f"{row} could list a vertex's neighbours. If it does, give --format lists.")
        edges.append((cells[here], cells[there], 1 if price is None else _cost(table, cells[price], row.line)))
    return Graph(_priced(edges, cost), directed=directed)


def _without_arrows(rows: list[Row]) -> tuple[list[Row], bool | None]:
    """'A -> B 4', 'A->B: 4' and 'A-B 4', and whether their arrows go one way."""
    pattern = re.compile(
        r"([^\t]+?)\s*(<->|--?>|=>|\u2192|--|(?<![\teE])-(?=[^\t]+\t[\d.]+$))\s*([^\t]+?):?(?:\t([^\t]+))?"
    )
    matches = list(itertools.takewhile(bool, (pattern.fullmatch("\t".join(map(str, row.cells))) for row in rows)))
    arrows = {match[2] for match in matches if match}
    if len(matches) < len(rows) or len(arrows) > 1 or not all(isinstance(cell, str) for cell in rows[0].cells):
        return rows, None
    cells = [list(filter(None, match.group(1, 3, 4))) for match in matches if match]
    return [Row(row.line, own) for row, own in zip(rows, cells, strict=True)], not arrows & {"-", "--", "<->"}


def _names_the_ends(rows: list[Row]) -> bool:
    """Above edges without numbers, a heading is known by its words. Vertices may be called Source and Target too."""
    top = rows[0]
    if len(rows) < 2 or not _ends_in(top) or any(map(tables.is_numeric, top.filled)):
        return False
    return all(set(top.filled).isdisjoint(row.cells) for row in rows[1:])


def _check_first_row(table: Table, rows: list[Row], cost: str | None, is_told: bool) -> None:
    if cost not in (None, NO_COST) and not str(rows[0].cells[-1]).startswith("{"):
        raise Misfit(rows[0].line, f"there is no heading, so no column is called {cost!r}.")
    is_numbered = rows[0].cells == ["0", "1", "2"] and table.delimiter == "," and len(rows) > 1
    if is_numbered and not is_told and any({"0", "1"} & set(row.cells[:2]) for row in rows[1:]):
        reason = "this row could number the columns. If it does, remove it. If it is an edge, give --format edges."
        raise Misfit(rows[0].line, reason, math.inf)


def _ends_in(heading: Row) -> list[int]:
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
    ends = _ends_in(heading) or (others[:2] if len(others) + len(costs) <= 3 else [])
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


def _type_in(heading: Row, rows: list[Row]) -> bool | None:
    """Gephi says for each edge whether it is directed."""
    places = [place for place, name in enumerate(heading.cells) if str(name).lower() == "type"]
    kinds = {str(row.cells[place]).lower() for place in places for row in rows if place < len(row.cells)}
    if kinds >= {"directed", "undirected"}:
        raise Misfit(heading.line, "some edges are directed and some are not. List each of the others both ways.", 1e18)
    return kinds == {"directed"} if kinds in ({"directed"}, {"undirected"}) else None


def _cost(table: Table, cell: Any, line: int) -> Any:
    if isinstance(cell, str) and cell.startswith("{"):
        return _literal(cell)
    if (cost := table.number(cell, line)) is None:
        raise Misfit(line, f"the cost {quoted(str(cell))} is not a number. For no costs, give --cost none.", line + 0.9)
    return cost


def _counted(table: Table, cost: str | None) -> Graph | None:
    """Edges under the number of vertices, of edges, or both. Each may have a line of its own."""
    for lines in 1, 2:
        cells, rows = [cell for row in table.rows[:lines] for cell in row.filled], table.rows[lines:]
        if table.heading or not rows or not all(str(cell).isdecimal() for cell in cells):
            return None
        if len(cells) > 2 and (len(cells) > 4 or int(cells[1]) != len(rows) or cells[0] == cells[1]):
            return None  # After the two numbers, a contest's input may name the start and the goal.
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
            match = re.fullmatch(r"(.+?)\s*[,:(]\s*([\d.]+)\)?", cell)
            edges.append((vertex, match[1], _cost(table, match[2], line)) if match else (vertex, cell, None))
    if not is_told and any(price is None and tables.is_numeric(to) != tables.is_numeric(of) for of, to, price in edges):
        raise Misfit(rows[0].line, "write a neighbour with its cost as NAME:COST.", math.inf)
    return Graph(_priced(edges, None), vertices)


def _matrix(table: Table, layout: Callable[[Table, bool], squares.Square | None], is_told: bool) -> Graph | None:
    """0 is no edge, as is an empty cell or infinity."""
    if table.heading and _ends_in(table.heading) and not is_told:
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


# ---- Python


def from_python(edges: Any, cost: str | None, format: str) -> Graph:
    if hasattr(edges, "is_directed"):
        return _from_networkx(edges, cost)
    if hasattr(edges, "tocoo"):
        entries = edges.tocoo(copy=True)
        entries.sum_duplicates()
        listed = zip(entries.row.tolist(), entries.col.tolist(), (entries.data + 0).tolist(), strict=True)
        return Graph(list(listed), range(max(edges.shape)), is_a_matrix=True)
    if isinstance(edges, str) or not isinstance(edges, Iterable):
        raise InputError(f"The edges are a list of (from, to, cost), not {edges!r:.80}. For a file, give a Path.")
    is_a_view = type(edges).__module__.startswith("networkx.") and "Edge" in type(edges).__name__
    directed = type(edges).__name__.startswith(("Out", "In")) if is_a_view else None
    if isinstance(edges, Mapping):
        graph = _from_mapping(edges, cost, is_a_view)
        return graph._replace(directed=directed) if is_a_view else graph
    if hasattr(edges, "columns") or getattr(edges, "ndim", 0) == 2:
        return _from_table(tables.table_of(edges), cost, format)
    edges = list(edges)
    if edges and all(isinstance(edge, Mapping) for edge in edges):
        names = list(dict.fromkeys(name for edge in edges for name in edge))
        rows = [Row(0, [edge.get(name) for name in names]) for edge in edges]
        return _from_table(Table(rows, Row(0, names)), cost, "edges")
    is_square = edges and all(isinstance(row, list) and len(row) == len(edges) for row in edges)
    if is_square and all(cell is None or is_number(as_number(cell)) for row in edges for cell in row):
        return _from_table(tables.table_of(edges), cost, format)
    return Graph(_priced(list(map(_checked_edge, edges)), cost), directed=directed)


def _checked_edge(edge: Any) -> Edge:
    is_a_row = isinstance(edge, tuple | list | np.ndarray)
    if is_a_row and len(edge) == 4 and isinstance(edge[3], Mapping):  # A multigraph's has a key.
        edge = edge[0], edge[1], edge[3]
    if not is_a_row or len(edge) not in (2, 3) or not all(isinstance(vertex, Hashable) for vertex in edge[:2]):
        raise InputError(f"An edge is two vertices and perhaps a cost, not {edge!r:.80}.")
    if len(edge) == 3 and edge[2] is None:
        raise InputError(f"The edge from {edge[0]!r} to {edge[1]!r} costs None. Give it a number.")
    return edge[0], edge[1], edge[2] if len(edge) == 3 else None


def _from_mapping(graph: Mapping[Any, Any], cost: str | None, is_a_view: bool) -> Graph:
    links = graph.get("edges", graph.get("links")) if not is_a_view else None
    if isinstance(links, list) and links and all(isinstance(link, Mapping | list) for link in links):
        vertices = [node["id"] for node in graph.get("nodes", ()) if isinstance(node, Mapping) and "id" in node]
        return from_python(links, cost, "edges")._replace(vertices=vertices, directed=graph.get("directed"))
    if graph and all(isinstance(ends, tuple) and len(ends) in (2, 3) for ends in graph):
        values = list(graph.values())
        keys = [key for value in values if isinstance(value, Mapping) for key in value]
        has_attributes = bool(keys) and all(isinstance(key, str) for key in keys)
        if is_a_view or has_attributes or not any(isinstance(value, Iterable) for value in values):
            return Graph(_priced([_checked_edge((*ends[:2], value)) for ends, value in graph.items()], cost))
    edges: list[Edge] = []
    for here, out in graph.items():
        if isinstance(out, str) and not all(letter in graph for letter in out):
            out = [out]
        if not isinstance(out, Iterable):
            raise InputError(f"Expected the neighbours of {here!r}, not {out!r:.80}.")
        pairs = out.items() if isinstance(out, Mapping) else [_neighbour(here, entry, graph) for entry in out]
        edges += [_checked_edge((here, *pair)) for pair in pairs]
    return Graph(_priced(edges, cost), list(graph))


def _neighbour(here: Any, entry: Any, graph: Mapping[Any, Any]) -> tuple[Any, ...]:
    """A vertex, or a vertex and a cost. Vertices may themselves be pairs, as a grid's cells are."""
    if not isinstance(entry, tuple | list) or len(entry) != 2 or (isinstance(entry, tuple) and _is_in(entry, graph)):
        return (entry,)
    if isinstance(here, tuple) and not any(isinstance(part, tuple) for part in entry):
        return (entry,)
    is_cost_first = is_number(as_number(entry[0])) and isinstance(entry[1], str | tuple)
    return tuple(entry[::-1] if is_cost_first else entry)


def _is_in(vertex: tuple[Any, ...], graph: Mapping[Any, Any]) -> bool:
    return all(isinstance(part, Hashable) for part in vertex) and vertex in graph


def _from_networkx(graph: Any, cost: str | None) -> Graph:
    nodes = dict(graph.nodes(data=True))
    positions = {node: about.get("pos", (about.get("x"), about.get("y"))) for node, about in nodes.items()}
    try:
        places = np.array(list(positions.values()), float)
    except (TypeError, ValueError):
        places = np.zeros(0)
    is_placed = places.shape == (len(nodes), 2) and np.isfinite(places).all()
    if is_placed and "4326" in str(graph.graph.get("crs")):  # Degrees of longitude are shorter than those of latitude.
        places[:, 0] *= math.cos(math.radians(places[:, 1].mean()))
    found = dict(zip(nodes, places.tolist(), strict=True)) if is_placed else None
    return Graph(_priced(list(graph.edges(data=True)), cost), list(nodes), graph.is_directed(), found)


def _priced(edges: list[Edge], name: str | None) -> list[Edge]:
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
