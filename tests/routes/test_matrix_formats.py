import contextlib
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewest import InputError
from fewest.routes import Matrix, parse_matrix

TABLE = [[0, 1.5, math.inf], [2, 0, 0], [7, 3, 0]]
NAMES = ("New York", "Rome", "Oslo")


def values(text, **options):
    return np.array(parse_matrix(text, **options)).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "0 1.5 inf/2 0 0/7 3 0",
        "Distances in km\n\n0  1.5  -\n2 0 0 # free\n7 3 0",
        "3\n0 1.5 inf\n2 0 0\n7 3 0",
        "0,1.5,\n2,0,0\n7,3,0\n,,\n",
        ",1.5,\n2,,0\n7,3,",
        ",0,1.5,,\n,2,0,0,\n,7,3,0,",
        '"0";"1,5";"";;\n2;0;0;;\n7;3;0;;',
        "0\t1,5\t\n2\t0\t0\n7\t3\t0",
        "[[0, 1.5, null], [2, 0, 0], [7, 3, 0]]",
        "d = [\n [0, 1.5, float('inf')],  # from 0\n [2, 0, 0],\n [7, 3, 0],\n]",
        str(np.array(TABLE)),
        repr(np.array(TABLE)),
        pd.DataFrame(TABLE).to_csv(),
    ],
)
def test_forms_of_one_matrix(text):
    assert values(text) == TABLE


@pytest.mark.parametrize(
    "text",
    [
        pd.DataFrame(TABLE, NAMES, NAMES).to_csv(),
        pd.DataFrame(TABLE, NAMES, NAMES).to_csv(sep="\t", index=False),
        "Trip\n" + pd.DataFrame(TABLE, NAMES, NAMES).to_csv(sep=";", decimal=",", index_label="from/to"),
        pd.DataFrame(TABLE, NAMES, NAMES).to_csv(header=False),
        pd.DataFrame(TABLE, NAMES, NAMES).to_string(),
    ],
)
def test_labels(text):
    assert (values(text), parse_matrix(text).labels) == (TABLE, NAMES)


def test_a_data_frame_brings_its_labels():
    assert Matrix(pd.DataFrame(TABLE, NAMES, NAMES)).labels == NAMES


def test_numbers_that_could_be_labels():
    text = ",1,2\n1,,5\n2,5,"
    with pytest.raises(InputError, match="--format labelled"):
        parse_matrix(text)
    assert (len(values(text, format="matrix")), values(text, format="labelled")) == (3, [[0, 5], [5, 0]])


def coordinates(kind, *points):
    lines = "".join(f"{number} {x} {y}\n" for number, (x, y) in enumerate(points, 1))
    return f"NAME: two\nDIMENSION : {len(points)}\nEDGE_WEIGHT_TYPE: {kind}\nNODE_COORD_SECTION\n{lines}EOF\n"


def test_geo_degrees_are_truncated():
    assert values(coordinates("GEO", (38.24, 20.42), (39.57, 26.15))) == [[0, 509], [509, 0]]


@pytest.mark.parametrize(
    ("kind", "point", "distance"),
    [
        ("EUC_2D", (2.5, 0), 3),
        ("EUC_2D", (1, 1), 1),
        ("CEIL_2D", (1, 1), 2),
        ("ATT", (10, 0), 4),
        ("ATT", (30, 10), 10),
    ],
)
def test_tsplib_rounding(kind, point, distance):
    assert values(coordinates(kind, (0, 0), point))[0][1] == distance


@pytest.mark.parametrize(
    ("layouts", "weights"),
    [
        ("FULL_MATRIX", "9 1 2 3 1 9\n4 5 2 4 9 6 3 5 6 9"),
        ("UPPER_ROW LOWER_COL", "1 2 3 4 5 6"),
        ("LOWER_ROW UPPER_COL", "1 2 4 3 5 6"),
        ("UPPER_DIAG_ROW LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_ROW UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"),
    ],
)
def test_explicit_layouts(layouts, weights):
    for layout in layouts.split():
        text = f"DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout}\nEDGE_WEIGHT_SECTION\n{weights}"
        assert values(text) == [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]


def test_an_asymmetric_file_reads_by_rows():
    header = "TYPE: ATSP\nDIMENSION: 2\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\n"
    assert values(header + "EDGE_WEIGHT_SECTION\n0 1\n2 0") == [[0, 1], [2, 0]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no matrix"),
        ("0 1 2\n1 0\n2 3 0", "line 2: a matrix of 3 rows"),
        ("0 1 2\n1 0 3", "line 1: a matrix of 2 rows"),
        ("0 1 2\n1 0 far\n2 3 0", "line 2: 'far'"),
        ("zero 1 2\n1 0 3\n2 3 0", "line 1: 'zero'"),
        ('0,"1,234"\n5,0', "'1,234'"),
        (",a,b\nb,0,1\na,2,0", "another order"),
        ("[[0, 1], [1, 0]", "brackets"),
        (coordinates("XRAY1", (0, 0)), "EDGE_WEIGHT_TYPE"),
        (coordinates("GEO", (0, 0)).replace(": 1", ": 2"), "has 1 point"),
        (coordinates("GEO", (0, "north")), "line 5: 'north'"),
        ("TYPE: CVRP\n" + coordinates("GEO", (0, 0)), "CVRP"),
        (coordinates("GEO", (0, 0)).replace("EOF", "FIXED_EDGES_SECTION"), "not supported"),
    ],
)
def test_damage_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_matrix(text)


@settings(max_examples=1500)
@given(st.lists(st.sampled_from([*'012 \n\n/,;\t[]"-#.', "ab", "inf", "DIMENSION:1\n", "NODE_COORD_SECTION\n"])))
def test_noise_gives_a_matrix_or_an_input_error(pieces):
    with contextlib.suppress(InputError):
        assert (np.array(parse_matrix("".join(pieces))) >= 0).all()


@pytest.mark.parametrize(("kind", "distance"), [("MAN_3D", 9), ("MAX_3D", 4)])
def test_three_dimensions(kind, distance):
    text = f"TYPE: TSP\nDIMENSION: 2\nEDGE_WEIGHT_TYPE: {kind}\nNODE_COORD_SECTION\n1 0 0 0\n2 2 3 4\nEOF"
    assert parse_matrix(text).values[0, 1] == distance


@pytest.mark.parametrize("text", ["4\n4 8\n10 5 3", "4 4 10\n8 5\n3", "0 4 4 10\n0 8 5\n0 3\n0"])
def test_ragged_triangles(text):
    assert parse_matrix(text).values.tolist() == [[0, 4, 4, 10], [4, 0, 8, 5], [4, 8, 0, 3], [10, 5, 3, 0]]


@pytest.mark.parametrize(("distance", "cause"), [('"1,200"', "thousands"), ("far", "names a point")])
def test_a_first_pair_is_never_taken_for_a_heading(distance, cause):
    with pytest.raises(InputError, match=cause):
        parse_matrix(f"A,B,{distance}\nB,C,900\nA,C,800")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 4 4\n0 0 8\n0 0 0", "--format triangle"),
        ("1 0 0\n2 3 0\n3 0 4", "--format matrix"),
        ("id,x,y\n1,0,0\n2,3,0\n3,0,4", "coordinates"),
        ("0;1.320\n1.320;0", "thousands"),
    ],
)
def test_a_table_with_two_readings_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_matrix(text)


def test_what_settles_a_reading():
    whole = [[0, 3, 4], [3, 0, 5], [4, 5, 0]]
    assert values("0 3 4\n0 0 5\n0 0 0", format="triangle") == values("1 2 3\n1 3 4\n2 3 5") == whole
    assert values("0;1.320,5\n2,5;0") == [[0, 1320.5], [2.5, 0]]
    with pytest.raises(InputError, match="triangle=True"):
        Matrix(np.triu(whole))
    assert np.array(Matrix(np.triu(whole), triangle=True)).tolist() == whole
