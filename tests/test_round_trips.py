"""Random puzzles, written by real programs, and read back. The common dialects are never refused."""

import contextlib
import csv
import io
import itertools
import json
import math
import random

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import sparse

from fewest import InputError, domains, mazes, routes, search, tiles
from fewest.domains.catalogue import READERS
from fewest.search import probes

SEEDS = range(12)
TOWNS = ["Ash", "New York", "Zürich", "O'Hare", "#1", "Paris, Texas", "C#", "Two\nlines", "Shop #2"]
DIALECTS = {
    "csv": {},
    "tabs": {"sep": "\t"},
    "semicolons": {"sep": ";", "decimal": ","},
    "quoted": {"quoting": csv.QUOTE_ALL, "lineterminator": "\r\n"},
    "text quoted": {"quoting": csv.QUOTE_NONNUMERIC},
}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "input.txt").write_bytes(text.encode())
        return str(path)

    return save


def savetxt(values, **options):
    np.savetxt(text := io.StringIO(), values, **options)
    return text.getvalue()


def bare_tables(values):
    """Without labels."""
    frame, values = pd.DataFrame(values), np.array(values)
    yield from (frame.to_csv(index=False, header=False, **dialect) for dialect in DIALECTS.values())
    yield from (frame.to_csv(), frame.to_string(), frame.to_markdown(), frame.to_string(index=False, header=False))
    yield from (savetxt(values), savetxt(values, fmt="%g", delimiter=",", header="made by NumPy"))
    yield from (str(values), repr(values), json.dumps(values.tolist()), json.dumps(values.tolist(), indent=1))


def a_cost(rng, seed):
    return rng.randrange(1, 99) + (rng.choice([0, 0.5, 0.25]) if seed % 2 else 0)


def arcs(roads):
    edges = roads.domain
    names = list(map(str, roads.names))
    return {(names[a], names[b]): cost for a, b, cost in zip(edges.sources, edges.targets, edges.costs, strict=True)}


def a_graph(seed, names):
    rng = random.Random(seed)
    pairs = [*itertools.pairwise(names), (names[2], names[0]), *rng.sample(list(itertools.permutations(names, 2)), 4)]
    edges = {pair: a_cost(rng, seed) for pair in pairs}
    return [(*pair, cost) for pair, cost in edges.items()], {(str(a), str(b)): c for (a, b), c in edges.items()}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", ["towns", "letters", "numbers"])
def test_graphs_in_files(seed, kind, saved):
    names = {"towns": random.Random(seed).sample(TOWNS, 5), "letters": list("ABCDE"), "numbers": [3, 1, 4, 15, 9]}[kind]
    edges, meant = a_graph(seed, names)
    frame = pd.DataFrame(edges, columns=["from", "to", "cost"])
    wide = frame.assign(id=range(70, 70 + len(edges)), road="A1")[["id", "to", "road", "cost", "from"]]
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(edges)
    texts = [
        table.to_csv(index=index, **dialect)
        for table, dialect, index in itertools.product((frame, wide), DIALECTS.values(), (True, False))
    ]
    texts += [frame.to_csv(index=False, header=False), frame.to_json(orient="records"), json.dumps(edges)]
    texts += [json.dumps(nx.to_dict_of_dicts(graph)), json.dumps(nx.node_link_data(graph))]
    texts += ["Roads of the coast\n\n" + frame.to_csv(index=False), nx.to_pandas_adjacency(graph).to_csv()]
    if kind != "towns":
        texts += [frame.to_string(), frame.to_string(index=False), frame.to_markdown(), frame.to_markdown(index=False)]
        texts += ["\n".join(nx.generate_edgelist(graph, data=data)) for data in (True, ["weight"])]
        texts += ["\n".join(nx.generate_graphml(graph)), f"{len(edges)}\n" + frame.to_csv(index=False, header=False)]
    for text in texts:
        [roads] = READERS["graph"](saved(text), start=str(names[0]), goal=str(names[1]), directed=True)
        assert arcs(roads) == meant, text


@pytest.mark.parametrize("seed", SEEDS)
def test_graphs_in_python(seed):
    edges, meant = a_graph(seed, list(range(5)))
    graph, parallel = nx.DiGraph(), nx.MultiDiGraph()
    graph.add_weighted_edges_from(edges)
    parallel.add_weighted_edges_from([*edges, *((a, b, cost + 1) for a, b, cost in edges)], weight="length")
    matrix = nx.to_numpy_array(graph, nodelist=range(5))
    for given in graph, graph.edges, graph.edges(data=True), parallel, parallel.edges, matrix, sparse.csr_array(matrix):
        assert arcs(domains.graph(given, 0, 1)) == meant
    lists = {a: [(b, cost) for here, b, cost in edges if here == a] for a in range(5)}
    frame = nx.to_pandas_edgelist(graph).iloc[::-1, ::-1]
    for given in (
        lists,
        {(a, b): cost for a, b, cost in edges},
        graph.adj,
        frame,
        np.array(edges, object),
        matrix.tolist(),
    ):
        assert arcs(domains.graph(given, 0, 1, directed=True)) == meant


@pytest.mark.parametrize("seed", SEEDS)
def test_a_table_without_a_heading_is_this_graph_or_is_refused(seed, saved):
    edges, meant = a_graph(seed, random.Random(seed).sample(range(4), 4))
    for text in bare_tables(edges):
        with contextlib.suppress(InputError):
            assert arcs(READERS["graph"](saved(text), start="0", goal="1", directed=True)[0]) == meant, text


@pytest.mark.parametrize("seed", SEEDS)
def test_distances(seed):
    rng, size = random.Random(seed), 3 + seed % 4
    values = np.array([[a_cost(rng, seed) * (i != j) for j in range(size)] for i in range(size)])
    if seed % 3:
        values = np.minimum(values, values.T)
    towns, letters = rng.sample(TOWNS, size), list("ABCDEF"[:size])
    texts = [pd.DataFrame(values, towns, towns).to_csv(**dialect) for dialect in DIALECTS.values()]
    frame = pd.DataFrame(values, letters, letters)
    texts += [frame.to_string(), frame.to_markdown(), frame.to_csv(index=False), frame.to_csv(header=False)]
    pairs = frame.stack().rename_axis(["from", "to"]).rename("km").loc[lambda km: km > 0]
    texts += [pairs.to_csv(), pairs.to_csv(header=False, sep="\t"), pd.DataFrame(values).to_csv(index=False)]
    for text in *texts, *bare_tables(values):
        assert np.array(routes.parse_matrix(text)).tolist() == values.tolist(), text


@pytest.mark.parametrize("seed", SEEDS)
def test_grids(seed, saved):
    rng = random.Random(seed)
    costs = [[a_cost(rng, seed) for _ in range(3 + seed % 3)] for _ in range(2 + seed % 4)]
    costs[1][0] = math.inf if seed % 4 == 1 else costs[1][0]
    for text in (
        *bare_tables(costs),
        pd.DataFrame(costs).add_prefix("V").to_csv(),
        pd.DataFrame(costs).to_csv(index=False),
    ):
        assert READERS["grid"](saved(text))[0].domain.costs[1:-1, 1:-1].tolist() == costs, text


@pytest.mark.parametrize("seed", SEEDS)
def test_mazes_and_the_grids_that_they_are(seed, saved, tmp_path):
    maze = mazes.random_maze(5, 7, coins=0, kind="loops", seed=seed)
    for text in (
        *bare_tables(maze.grid),
        str(maze),
        str(maze).replace(".", " "),
        pd.DataFrame(maze.grid).to_csv(index=False),
    ):
        assert mazes.read_maze(saved(text)) == maze, text
        assert (np.isinf(READERS["grid"](saved(text))[0].domain.costs[1:-1, 1:-1]) == maze.grid).all(), text
    Image.fromarray(maze.grid == 0).save(tmp_path / "maze.png")
    assert mazes.read_maze(tmp_path / "maze.png") == maze


@pytest.mark.parametrize("seed", SEEDS)
def test_stacks(seed, saved):
    rng = random.Random(seed)
    stacks = [rng.sample(range(1, 7), 6) for _ in range(1 + seed % 3)]
    for text in *bare_tables(stacks), pd.DataFrame(stacks).add_prefix("place ").to_csv(index=False):
        assert [list(one.decode(one.start)) for one in READERS["pancake"](saved(text))] == stacks, text


@pytest.mark.parametrize("seed", SEEDS)
def test_boards(seed):
    [board] = tiles.random_boards(1, seed=seed, shape=(3 + seed % 2, 3 + seed % 3))
    for text in bare_tables(board.rows):
        assert tiles.parse_boards(text) == [board], text


@pytest.mark.parametrize("seed", SEEDS)
def test_a_cube_from_its_stickers(seed):
    rng = random.Random(seed)
    cube = domains.cube(" ".join(rng.choice("URF") + rng.choice(["", "2", "'"]) for _ in range(12)))
    for letters in "URFDLB", "WRGYOB":
        stickers = [letters[sticker // 4] for sticker in cube.start]
        assert domains.cube("".join(stickers)).start.tolist() == cube.start.tolist()
        stickers[3], stickers[4], stickers[9] = stickers[4], stickers[9], stickers[3]  # one corner, twisted
        with pytest.raises(InputError, match="twisted"):
            domains.cube("".join(stickers))


def test_the_usual_homework(tmp_path, command):
    (tmp_path / "roads.txt").write_text("S A 1\nS B 2\nA C 1\nB C 2\nC G 4\n")
    (tmp_path / "estimates.txt").write_text("S 0\nA 5\nB 1\nC 0\nG 0\n")  # admissible, but not consistent
    [roads] = READERS["graph"](str(tmp_path / "roads.txt"), "S", "G", estimates=str(tmp_path / "estimates.txt"))
    result = search.solve(roads, compiled=False)
    assert (result.status, result.length, result.reopened) == ("optimal", 6, 1)
    too_high = search.solve(roads, heuristic={"S": 0, "A": 9, "B": 1, "C": 0, "G": 0}, compiled=False)
    assert (too_high.status, too_high.length) == ("bounded", 8)


@pytest.mark.parametrize("seed", SEEDS)
def test_water_and_cut_corners_against_networkx(seed):
    rng = random.Random(seed)
    cells = {(row, column): rng.choice("..WW@") for row in range(4) for column in range(5)}
    cells[0, 0], cells[3, 4], cuts = rng.choice(".WW"), rng.choice(".W"), seed % 2
    graph = nx.DiGraph()
    graph.add_nodes_from(cells)
    for (a, b), (c, d) in itertools.permutations(cells, 2):
        passed = [(a, b), (c, d)] if cuts else [(a, b), (c, d), (a, d), (c, b)]
        if max(abs(a - c), abs(b - d)) == 1 and all(cells[cell] in "." + cells[a, b].strip("@") for cell in passed):
            graph.add_edge((a, b), (c, d), weight=math.hypot(a - c, b - d))
    rows = ["".join(cells[row, column] for column in range(5)) for row in range(4)]
    ground = domains.grid(["type octile", "height 4", "width 5", "map", *rows], cut_corners=cuts)
    meant = nx.single_source_dijkstra_path_length(graph, (0, 0)).get((3, 4))
    for method in "a-star", "bae-star":
        assert search.solve(ground, method=method, compiled=False).length == pytest.approx(meant)


@pytest.mark.parametrize(
    "text",
    [
        "A->B 4\nB->C 3",
        "A - B: 4\nB - C: 3",
        "A: B:4\nB: C:3",
        "(A, B, 4)\n(B, C, 3)",
        '{"from": {"0": "A", "1": "B"}, "to": {"0": "B", "1": "C"}, "km": {"0": 4, "1": 3}}',
        "A -> B: 4\nB -> C: 3",
        "A: B(4)\nB: C(3)\nC:",
        "('A', 'B', 4)\n('B', 'C', 3)",
        "Roads 2024\nA B 4\nB C 3\nEND OF INPUT",
        "graph = {'A': [('B', 4)], 'B': [('C', 3)]}",
        "Source,Target,Type,Weight\nA,B,Directed,4\nB,C,Directed,3",
    ],
)
def test_graphs_as_people_type_them(text, saved):
    assert arcs(READERS["graph"](saved(text), "A", "C", directed=True)[0]) == {("A", "B"): 4, ("B", "C"): 3}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("4 3 1\n1 2 5\n2 3 5\n3 4 5", "--format counted"),
        ("from,to,km,minutes\n1,2,4,5\n2,3,3,9", "'km' or 'minutes'.*--cost"),
        ("0 1 0 0\n0 0 1 0\n0 0 0 1\n0 0 0 0", "--directed"),
        ("1 -> 2, 3\n2 -> 3, 4", "--format lists"),
        ("1 2 4\n2 3", "line 2: expected two names and a cost"),
    ],
)
def test_a_graph_with_two_readings_is_refused(text, cause, saved):
    with pytest.raises(InputError, match=cause):
        READERS["graph"](saved(text), "1", "3")


@pytest.mark.parametrize(
    "text",
    [
        "u,v,key,oneway,length\n1,2,0,True,1\n2,3,0,False,1",
        "# Directed graph: roads\n1\t2\n2\t3\n3\t2",
        "p sp 3 3\na 1 2 1\na 2 3 1\na 3 2 1",
        "1 -> 2\n2 -> 3\n3 -> 2",
    ],
)
def test_a_file_that_says_which_way_its_edges_go(text, saved):
    assert set(arcs(READERS["graph"](saved(text), "1", "3")[0])) == {("1", "2"), ("2", "3"), ("3", "2")}


def test_other_forms_in_python():
    roads = nx.MultiDiGraph([(0, 1, {"length": 4}), (0, 1, {"length": 6}), (1, 2, {"length": 3})])
    for given in roads.adj, nx.to_pandas_edgelist(roads).assign(oneway=True).set_index(["source", "target"]):
        assert arcs(domains.graph(given, 0, 2)) == {("0", "1"): 4, ("1", "2"): 3}
    square = [[1, 2], [0, 3], [0, 3], [1, 2]]
    with pytest.raises(InputError, match="format='edges' or 'lists'"):
        domains.graph(square, 0, 3)
    assert arcs(domains.graph(square, 0, 3, format="lists")) == arcs(domains.graph(nx.cycle_graph([0, 1, 3, 2]), 0, 3))


@pytest.mark.parametrize(
    ("domain", "text", "clean"),
    [
        ("pancake", str(np.arange(40, 0, -1)), " ".join(map(str, range(40, 0, -1)))),
        ("pancake", "[1] 3 1 4\n[4] 2", "3 1 4 2"),
        ("pancake", "stack = [3, 1, 2]\n2. 2 3 1", "3 1 2\n2 3 1"),
        ("pancake", "0,1,2\n3,1,2", "3 1 2"),
        ("hanoi", "[2]\n[3]\n[1]", "2 0 1"),
        ("cube", "UFUF\nRRRR\nFDFD\nDBDB\nLLLL\nUBUB", "R"),
        ("cube", " ".join("UFUFRRRRFDFDDBDBLLLLUBUB"), "1. 4.52 R"),
        ("grid", "     [,1] [,2]\n[1,]    4    2\n[2,]    1    9", "4 2\n1 9"),
    ],
)
def test_as_programs_print_them(domain, text, clean, saved):
    printed, typed = ([probes.puzzle_mark(one, None) for one in READERS[domain](saved(t))] for t in (text, clean))
    assert printed == typed


@pytest.mark.parametrize("text", ["  A B C\nB 4\nC 9 3\nD 5 6 7", "A,,,\nB,4,,\nC,9,3,\nD,5,6,7"])
def test_a_labelled_triangle_without_its_diagonal(text):
    matrix = routes.parse_matrix(text)
    assert (matrix.labels, matrix.values[0].tolist()) == (tuple("ABCD"), [0, 4, 9, 5])


@pytest.mark.parametrize(
    "text",
    [
        pd.DataFrame([[0, 4, 0], [4, 0, 3], [0, 3, 0]], list("ABC"), list("ABC")).to_json(),
        "A: B=4\nB: C=3",
        "A: (B,4)\nB: (A,4) (C,3)",
        "A: B(4,0)\nB: C(3,0)",
        "Roads of the coast:\nA B 4\nB C 3",
        "A \u2192 B (4)\nB \u2192 C (3)",
        "from,to,km,bidirectional\nB,A,4,yes\nB,C,3,no",
    ],
)
def test_a_way_of_seven(text, saved):
    assert search.solve(READERS["graph"](saved(text), "A", "C")[0], compiled=False).length == 7


@pytest.mark.parametrize(
    "text",
    ["A: [B, D]\nB: [A, C]\nC: [B]", 'node,neighbours\nA,"B,D"\nB,"A,C"\nC,B', "node;adjacent\nA;B D\nB;A C\nC;B"],
)
def test_lists_of_neighbours(text, saved):
    assert search.solve(READERS["graph"](saved(text), "A", "C")[0], compiled=False).moves == ("B", "C")


@pytest.mark.parametrize("text", ["from,to,is_directed\nA,B,True", "from,to,two_way\nA,B,no", "Directed graph:\nA B 1"])
def test_one_way_streets(text, saved):
    assert arcs(READERS["graph"](saved(text), "A", "B")[0]) == {("A", "B"): 1}


@pytest.mark.parametrize(
    ("read", "text", "clean"),
    [
        (tiles.parse_boards, "**Goal:**\n0 1\n2 3\n\n**Start:**\n1 0\n2 3", "1 0/2 3\ngoal: 0 1/2 3"),
        (tiles.parse_boards, "Start:\n1 0\n2 3\nThe goal state is:\n0 1\n2 3", "1 0/2 3\ngoal: 0 1/2 3"),
        (tiles.parse_boards, "     [,1] [,2]\n[1,]    1    2\n[2,]    0    3\n", "1 2/0 3"),
        (tiles.parse_boards, '"","V1","V2"\n"1",1,2\n"2",0,3\n', "1 2/0 3"),
        (tiles.parse_boards, "1 2\n0 3\n(10 points)", "1 2/0 3"),
        (tiles.parse_boards, "283\n164\n7 5\n", "283164705"),
        (mazes.Maze, "# # # # #\n# S   E #\n# # # # #", "#####\n#S.E#\n#####"),
        (routes.parse_matrix, "  1 2\n2 4  \n3 9 3\n", "0 4 9/4 0 3/9 3 0"),
        (routes.parse_matrix, ";A;B\nA;0;1 250\nB;1'250;0", "0 1250/1250 0"),
        (routes.parse_matrix, ",A,B\nA,\u2014,4\nB,4,\u2014", "0 4/4 0"),
    ],
)
def test_as_handouts_have_them(read, text, clean):
    same = (lambda matrix: np.array(matrix).tolist()) if read is routes.parse_matrix else (lambda puzzle: puzzle)
    assert same(read(text)) == same(read(clean))


@pytest.mark.parametrize(
    ("domain", "text", "clean"),
    [
        ("grid", "| 1 | 4 |\n|---|---|\n| # | 1 |", "1 4\ninf 1"),
        ("grid", "1 | 4 | 2\n3 | # | 1", "1 4 2\n3 inf 1"),
        ("pancake", "id,stack\n7,3 1 2", "3 1 2"),
        ("cube", "R U F // easy", "R U F"),
    ],
)
def test_more_in_a_row_than_the_puzzle(domain, text, clean, saved):
    test_as_programs_print_them(domain, text, clean, saved)


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (tiles.read_boards, "123456078 -> 012345678", "line 1: this has several boards"),
        (tiles.read_boards, "start,goal\n123456078,012345678", "line 2: this has several boards"),
        (tiles.read_boards, "1 2 3 4 5 6 0 7 8 (start)\n0 1 2 3 4 5 6 7 8 (goal)", "line 2: this speaks of a goal"),
        (routes.read_matrix, ",A,B,C\nA,-,4,9\nB,-,-,3\nC,-,-,-", "--format triangle"),
        (routes.read_matrix, ",A,B,Total\nA,0,4,4\nB,4,0,4\nTotal,4,4,8", "line 4: 'Total' looks like a sum"),
        (READERS["pancake"], "Start: 3 1 2\nGoal: 3 2 1", "gives a goal"),
        (READERS["pancake"], "pos,size\n1,3\n2,1\n3,2", "a row for each piece"),
        (lambda path: READERS["graph"](path, "A", "C"), "A 1\nB {}\nB 1\nC {}\nC 0\n", "write_edgelist"),
    ],
)
def test_what_would_be_another_puzzle_is_refused(read, text, cause, saved):
    with pytest.raises(InputError, match=cause):
        read(saved(text))


@pytest.mark.parametrize("write", [pd.Series.to_csv, pd.Series.to_string, str, lambda h: h.to_frame("h").to_string()])
def test_estimates_from_pandas(write, saved):
    [roads] = READERS["graph"]("A B 4/B C 3", "A", "C", estimates=saved(write(pd.Series({"A": 6, "B": 3, "C": 0}))))
    assert search.solve(roads, compiled=False).estimate == 6
