import numpy as np
import pytest

import published
from fewest import TooLargeError, tiles
from fewest.runtime import store
from fewest.tiles import Board, tables
from fewest.tiles.heuristics import auto
from fewest.tiles.patterns import ranking


@pytest.mark.parametrize("name", published.HISTOGRAMS)
@pytest.mark.slow
def test_the_classic_tables_have_the_published_histograms(name):
    assert tables.histograms(name) == published.HISTOGRAMS[name]


def test_ranks_number_the_orders():
    orders = ranking.orders()
    assert np.array_equal(ranking.HEAD_RANK[orders & 4095] + ranking.TAIL_RANK[orders >> 12], np.arange(40320))
    assert (orders[:6] >> 9 == ranking.SORTED_ORDER >> 9).all()


def test_reflected_and_renamed_goals_share_tables(empty_cache):
    for shape, goal in [((3, 4), "last"), ((4, 3), "first"), ((3, 4), "3 2 1 0/4 5 6 7/11 10 9 8")]:
        tables.build("zpdb-5-6", shape=shape, goal=goal)
    assert len(tables.stored()) == 2


def test_build_list_verify_and_clear(empty_cache):
    for name in ("pdb-4-4", "zpdb-4-4", "walking-distance"):
        tables.build(name, shape=3)
    assert list(tables.verify().values()) == [None] * 5
    assert len(tables.clear("pdb-4-4")) == 2
    assert len(tables.clear(tables.stored()[0].name)) == 1
    assert len(tables.clear()) == 2
    assert tables.stored() == []


def test_a_flipped_bit_never_gives_a_wrong_length(empty_cache):
    path = store.path_of(tables.build("zpdb-4-4")[0].name)
    data = bytearray(path.read_bytes())
    data[600] ^= 1
    path.write_bytes(data)
    assert "damaged" in tables.verify()[path.stem]
    assert tiles.solve("8 6 7/2 5 4/3 0 1", heuristic="zpdb-4-4").length == 31
    assert not any(tables.verify().values())


@pytest.mark.parametrize("name", ["pdb-4-4", "zpdb-4-4"])
def test_verify_finds_a_table_that_was_built_wrong(empty_cache, job, name):
    table = tables.build(name)[0].name
    entries = store.read(table, job)
    entries[16::8] ^= 3
    store.remove(table)
    store.fetch(table, lambda: entries, job)
    assert "entries are wrong" in tables.verify()[table]


def test_a_table_too_large_is_refused_before_any_work(empty_cache):
    with pytest.raises(TooLargeError, match=r"needs \d+ GB"):
        tables.build("zpdb-7-8-8-8", shape=(4, 8))
    assert tables.stored() == []


@pytest.mark.slow
def test_auto_builds_tables_only_for_a_board_that_needs_them(empty_cache, monkeypatch):
    monkeypatch.setattr(auto, "build_seconds", lambda *_: 60)
    easy = Board.solved((3, 4)).after("ULULDRDLL")
    assert tiles.solve(easy).heuristic == "linear-conflict"
    assert not [table for table in tables.stored() if "pdb" in table.name]

    monkeypatch.setattr(auto, "build_seconds", lambda *_: 1e-12)
    monkeypatch.setattr("fewest.tiles.ida.driver.MOMENT_SECONDS", 0)
    hard = Board("0 3 2 1/8 7 6 5/4 11 10 9")  # An easy one is solved before the kernel first looks at the clock.
    assert tiles.solve(hard).heuristic == "zpdb-5-6"


@pytest.mark.parametrize(
    ("limit", "free", "heuristic"),
    [(10**8, 10**10, "zpdb-5-5-5"), (None, 2 * 10**8, "zpdb-5-5-5"), (10**5, 10**10, "linear-conflict")],
)
@pytest.mark.slow
def test_auto_stays_within_the_memory_limit_and_half_of_what_is_free(limit, free, heuristic, monkeypatch):
    monkeypatch.setattr("fewest.runtime.machine.free_memory", lambda: free)
    result = tiles.solve(tiles.named_set("korf100")[11], memory_limit=limit, node_limit=10**7)
    assert (result.length, result.heuristic) == (45, heuristic)
