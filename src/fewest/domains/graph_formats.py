"""Graphs from what people bring: files, Python's own containers, DataFrames, matrices and networkx."""

import functools
import math
import re
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from fewest.core.costs import as_number, is_number
from fewest.core.errors import InputError
from fewest.core.words import quoted
from fewest.domains.graph_tables import Edge, Graph, ends_in, from_table, name_in_a_file, value_in, with_costs
from fewest.text import tables
from fewest.text.tables import Misfit, Row, Table

# ---- Files


def from_text(text: str, cost: str | None, format: str) -> Graph:
    """Its vertices are text."""
    if re.match(r"\s*(<\?xml|<graphml)", text):
        graph = _from_graphml(text, cost)
    elif re.search(r"^p\s+(sp|edge|col)\s+\d", text[:100_000], re.M):
        graph = _from_dimacs(text)
    elif (literal := value_in(re.sub(r"(?s)\A\s*\(.*", _as_a_list, text))) is not None:
        graph = from_python(literal, cost, format)
    else:
        # networkx writes an edge's attributes as a dict, which is one cell.
        text = re.sub(
            r"(?m)(?<=[\s,;])(\{(?:['\"].*)?\})$", lambda match: '"' + match[1].replace('"', '""') + '"', text
        )
        bare = _without_brackets(text) if re.search(r"[\[(:]", text) else text
        graph = from_table(tables.table_in(bare, brackets=bare.lstrip().startswith(("[", "(", "array"))), cost, format)
    if re.match(r"(?i)\W*directed graph\b", text):  # as Stanford's collection says it
        graph = graph._replace(directed=True)
    name = functools.cache(lambda vertex: name_in_a_file(str(vertex)))
    edges = [(name(here), name(there), price) for here, there, price in graph.edges]
    positions = graph.positions and {name(vertex): place for vertex, place in graph.positions.items()}
    return graph._replace(edges=edges, vertices=list(map(name, graph.vertices)), positions=positions)


def _without_brackets(text: str) -> str:
    """Those round an edge, round its cost, or round a vertex's neighbours."""
    text = re.sub(r"\A\s*\w+ [\w ]+:[ \t]*(?=\n[^:]*\Z)", lambda title: "# " + title[0], text)
    text = re.sub(r"(?m)^\((.*)\),?$", r"\1", text)
    text = re.sub(r"(?m)^([^:\n]+: *)\[(.*)\],?$", r"\1\2", text)
    text = re.sub(r"(?<=\w)\((\d+),(\d{1,2})\)", r"(\1.\2)", text)
    text = re.sub(r"(?m)^(\w+ ?(?:->|\u2192|--?) ?\w+) ?\(([\d.]+)\)$", r"\1 \2", text)
    if re.match(r"\s*\w+: *\(", text):
        text = re.sub(r"\(([^(),]+), *([\d.]+)\),? *", r"\1(\2), ", text)
    return text


def values_in(text: str, count: int, what: str) -> dict[str, list[float]]:
    """A vertex and so many numbers on each line, or a JSON object."""
    if isinstance(literal := value_in(text), Mapping):
        table = Table([Row(0, [str(vertex), *np.ravel(value).tolist()]) for vertex, value in literal.items()])
    else:
        text = re.sub(r"(?m)^v +(?=\d)|^(c|p aux) .*\w.*[a-z]{2}.*$", "", text)  # as DIMACS has it
        text = re.sub(r"(?m)^h\((.+)\)|\A(?:,\w*| +[^\W\d]\w*)$|^.*dtype: \w+$", r"\1", text)  # or as pandas has it
        table = tables.table_in(re.sub(r"(?m)\(([^(),]+),([^(),]+)\)$", r"\1 \2", text), brackets=False)
    names = [name.lower() for name in table.heading.cells] if table.heading else []
    if count == 2 and {"x", "y"} < set(names):
        order = [next(place for place, name in enumerate(names) if name not in ("x", "y")), *map(names.index, "xy")]
        table.rows = [Row(line, [cell for at in order for cell in cells[at : at + 1]]) for line, cells in table.rows]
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


def _from_dimacs(text: str) -> Graph:
    edges, sizes, kind = [], [0, 0], "sp"
    for number, line in enumerate(text.split("\n"), 1):
        if match := re.fullmatch(r"\s*[ae]\s+(\d+)\s+(\d+)(?:\s+(\d{1,300}))?\s*", line):
            edges.append((match[1], match[2], match[3] and int(match[3])))
        elif match := re.fullmatch(r"\s*p\s+(\w+)\s+(\d{1,8})\s+(\d{1,18})\s*", line):
            kind, sizes = match[1], [int(match[2]), int(match[3])]
        elif line.strip() and not line.lstrip().startswith(("c", "#")):
            raise Misfit(number, f"a DIMACS arc is 'a FROM TO COST', not {quoted(line)}.")
    if len(edges) != sizes[1]:
        raise InputError(f"The line 'p {kind}' promises {sizes[1]:,} edges, but there are {len(edges):,}.")
    return Graph(with_costs(edges, None), range(1, sizes[0] + 1), directed=kind == "sp")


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
        if type(edges).__name__.endswith("AdjacencyView"):  # An undirected graph's lists each edge both ways.
            return graph._replace(directed=True)
        return graph._replace(directed=directed) if is_a_view else graph
    if hasattr(edges, "columns") or getattr(edges, "ndim", 0) == 2:
        return from_table(tables.table_of(edges), cost, format)
    edges = list(edges)
    if edges and all(isinstance(edge, Mapping) for edge in edges):
        names = list(dict.fromkeys(name for edge in edges for name in edge))
        rows = [Row(0, [edge.get(name) for name in names]) for edge in edges]
        return from_table(Table(rows, Row(0, names)), cost, "edges")
    if format == "lists" or (format == "auto" and _lists_neighbours(edges)):
        if format == "auto" and set(map(len, edges)) in ({2}, {3}):
            raise InputError("Each row could be an edge or a vertex's neighbours. Give format='edges' or 'lists'.")
        return _from_mapping(dict(enumerate(edges)), cost, is_a_view=False)
    is_square = edges and all(isinstance(row, list) and len(row) == len(edges) for row in edges)
    if is_square and all(cell is None or is_number(as_number(cell)) for row in edges for cell in row):
        return from_table(tables.table_of(edges), cost, format)
    return Graph(with_costs(list(map(_checked_edge, edges)), cost), directed=directed)


def _lists_neighbours(rows: list[Any]) -> bool:
    """Whether row i could list the neighbours of vertex i. If all are as long as an edge, each way must be listed."""
    if not all(isinstance(row, list) and all(type(cell) is int for cell in row) for row in rows):
        return False
    arcs = {(here, there) for here, row in enumerate(rows) for there in row if there != here and 0 <= there < len(rows)}
    is_even = len(set(map(len, rows))) == 1
    return 0 < len(arcs) == sum(map(len, rows)) and (not is_even or all((b, a) in arcs for a, b in arcs))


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
    if ends_in(Row(0, list(graph)[:50])) and _are_columns(list(graph.values())):
        columns = (column.values() for column in graph.values())
        rows = [Row(0, list(cells)) for cells in zip(*columns, strict=True)]
        return from_table(Table(rows, Row(0, list(graph))), cost, "edges")
    if graph and all(isinstance(ends, tuple) and len(ends) in (2, 3) for ends in graph):
        values = list(graph.values())
        keys = [key for value in values if isinstance(value, Mapping) for key in value]
        has_attributes = bool(keys) and all(isinstance(key, str) for key in keys)
        if is_a_view or has_attributes or not any(isinstance(value, Iterable) for value in values):
            return Graph(with_costs([_checked_edge((*ends[:2], value)) for ends, value in graph.items()], cost))
    if _is_a_matrix(graph):
        rows = [Row(0, [out[there] for there in graph]) for out in graph.values()]
        names, matrix = list(graph), from_table(Table(rows), cost, "matrix")
        return matrix._replace(edges=[(names[a], names[b], price) for a, b, price in matrix.edges], vertices=names)
    edges: list[Edge] = []
    for here, out in graph.items():
        if isinstance(out, str) and not all(letter in graph for letter in out):
            out = [out]
        if not isinstance(out, Iterable):
            raise InputError(f"Expected the neighbours of {here!r}, not {out!r:.80}.")
        pairs = out.items() if isinstance(out, Mapping) else [_neighbour(here, entry, graph) for entry in out]
        for there, *price in pairs:
            parallel = list(price[0].values()) if price and isinstance(price[0], Mapping) else []
            if parallel and all(isinstance(about, Mapping) for about in parallel):  # a multigraph's, by their keys
                edges += [_checked_edge((here, there, about)) for about in parallel]
            else:
                edges.append(_checked_edge((here, there, *price)))
    return Graph(with_costs(edges, cost), list(graph))


def _is_a_matrix(graph: Mapping[Any, Any]) -> bool:
    """As pandas gives an adjacency matrix: each vertex lists all of them, and has no way to itself."""
    return len(graph) > 1 and all(
        isinstance(out, Mapping) and out.keys() == graph.keys() and out[here] in (0, None)
        for here, out in graph.items()
    )


def _are_columns(values: list[Any]) -> bool:
    """As `DataFrame.to_json` and `to_dict` give them: each with its cells by the numbers of their rows."""
    keys = [list(map(str, column)) if isinstance(column, Mapping) else [] for column in values]
    return bool(keys[0]) and all(map(tables.is_counting, keys)) and len(set(map(len, keys))) == 1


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
    return Graph(with_costs(list(graph.edges(data=True)), cost), list(nodes), graph.is_directed(), found)
