"""Files in the shapes that people publish. Each gives the right length, or an error that names the cause."""

import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "fixtures" / "typed"
CASES = [line.split("\t") for line in (FOLDER / "CASES.tsv").read_text("utf-8").splitlines() if line[0] != "#"]


@pytest.mark.parametrize(("file", "arguments", "answers"), CASES, ids=[case[0] for case in CASES])
def test_a_file_as_it_was_saved(file, arguments, answers, command):
    status, out, error = command(*(FOLDER / file if word == "{}" else word for word in arguments.split()), "--json")
    if status == 2:
        words = [answer.removeprefix("refuse:") for answer in answers.split("|") if answer.startswith("refuse:")]
        assert any(word.lower() in error.replace(file, "").lower() for word in words), error
    else:
        assert f"{json.loads(out)['length']:g}" in answers.split("|")
