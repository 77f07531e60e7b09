import pytest

from fewest import InputError, text
from fewest.text.lines import cells_in


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_encodings_and_line_ends(encoding):
    assert text.decode("café\r\n1\u00a02\r3".encode(encoding)) == "café\n1 2\n3"


@pytest.mark.parametrize(("data", "cause"), [(b"PK\x03\x04abc", "Save it as CSV"), (b"\x89PNG\x01\x02", "not a text")])
def test_binary_files_are_named_as_such(data, cause):
    with pytest.raises(InputError, match=cause):
        text.decode(data)


@pytest.mark.parametrize(
    ("line", "cells"),
    [
        ("1  2 3", ["1", "2", "3"]),
        ('"1", "2",,', ["1", "2", "", ""]),
        ("1;2,0;3,5", ["1", "2.0", "3.5"]),
        ("1\t\t3", ["1", "", "3"]),
    ],
)
def test_cells(line, cells):
    assert cells_in(line) == cells


def test_whole_numbers():
    assert [text.whole(cell) for cell in ("7", "07", "+7", "7.0", "7.000e+00")] == [7] * 5
    assert [text.whole(cell) for cell in ("7.5", "", "nan", "1e999", "9" * 5000, "²")] == [None] * 6


def test_a_missing_file_names_the_cause(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        text.read(tmp_path / "absent")
