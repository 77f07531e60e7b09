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


FILES = FOLDER.with_name("files")


@pytest.mark.parametrize("case", json.loads((FILES / "cases.json").read_text("utf-8")), ids=lambda case: case["name"])
def test_the_right_puzzle_or_a_refusal(case, command, monkeypatch):
    monkeypatch.setattr("fewest.search.running.COMPILER_IS_OFF", True)
    if "python" in case:
        exec(case["python"], names := {})
        assert names["answer"] == case["length"]
        return
    path = str(FILES / case.get("file", ""))
    status, out, error = command(*(word.replace("{file}", path) for word in case["args"]), "--json")
    if status == 2:
        assert "refusal" in case and case["refusal"] in error.replace(path, "").lower(), error
    else:
        assert json.loads(out)["length"] == case["length"]
