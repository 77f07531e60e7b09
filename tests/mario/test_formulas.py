import json
import random

import pytest

from fewest import InputError, mario, textbook
from fewest.mario import Formula, doors, rules

EQUAL = [[1, -2], [-1, 2]]


def is_true(prefix, clauses, chosen=frozenset()):
    if not prefix:
        return all(chosen.intersection(clause) for clause in clauses)
    (kind, x), *rest = prefix
    return (any if kind == "e" else all)(is_true(rest, clauses, chosen | {literal}) for literal in (x, -x))


def random_formula(rng, most):
    variables = range(1, rng.randint(1, most) + 1)
    clauses = [
        [rng.choice(variables) * rng.choice((1, -1)) for _ in range(rng.randint(1, 3))]
        for _ in range(rng.randint(0, most))
    ]
    return Formula([(rng.choice("ea"), x) for x in rng.sample(variables, len(variables))], clauses)


def fewest_wires(network):
    def successors(state):
        for wire in (wire for wire in network.wires if wire.source == state[0]):
            opened = set(state[1])
            for kind, door in wire.tunnels:
                if kind == "traverse" and door not in opened:
                    break
                opened = opened - {door} if kind == "close" else opened | {door}
            else:
                yield wire, (wire.target, frozenset(opened)), 1

    problem = textbook.Problem((network.start, frozenset()), lambda state: state[0] == network.goal, successors)
    return textbook.run(textbook.breadth_first(problem)).length


def test_networks_agree_with_brute_force():
    rng = random.Random(1)
    for formula in (random_formula(rng, 5) for _ in range(400)):
        network = mario.door_network(formula)
        assert (fewest_wires(network) is not None) == is_true(formula.prefix, formula.clauses)
        tunnels = sorted(tunnel for wire in network.wires for tunnel in wire.tunnels)
        assert tunnels == [(kind, door) for kind in sorted(doors.TUNNELS) for door in range(network.doors)]


def test_real_tiles_agree_with_brute_force():
    rng, truths = random.Random(2), set()
    for formula in [Formula([], []), Formula([], [[]]), *(random_formula(rng, 4) for _ in range(60))]:
        truths.add(truth := is_true(formula.prefix, formula.clauses))
        assert mario.solve_formula(formula).solvable == truth
        assert mario.parse_formula(str(formula)) == formula
    assert truths == {True, False}


def test_known_lengths():
    assert fewest_wires(mario.door_network(Formula([("a", 1), ("e", 2)], EQUAL))) == 11
    assert fewest_wires(mario.door_network(Formula([("e", 1), ("a", 2)], EQUAL))) is None
    for n in range(1, 6):
        assert (
            fewest_wires(mario.door_network(Formula([("a", x + 1) for x in range(n)], [[1, -1]]))) == 2 ** (n + 2) - 3
        )


def test_with_reset_a_true_formula_is_unsolvable():
    level = mario.door_level(Formula([("a", 1), ("e", 2)], EQUAL))
    assert [mario.solve(level.changed(resets=resets)).solvable for resets in (False, True)] == [True, False]


@pytest.mark.parametrize(
    ("tunnel", "is_open", "after"),
    [
        ("traverse", False, set()),
        ("traverse", True, {True}),
        ("open", False, {False, True}),
        ("open", True, {True}),
        ("close", False, {False}),
        ("close", True, {False}),
    ],
)
def test_the_door_in_every_state(tunnel, is_open, after):
    level = mario.Level(
        doors.DOOR, start=doors.TUNNELS[tunnel][0], pipes=dict([doors.INNER_PIPE]), doors=[doors.CHAMBERS], resets=False
    )
    seen = [rules.begin(level)._replace(open_doors=frozenset([0] * is_open))]
    for state in seen:
        seen += {new for action in rules.ACTIONS if not (new := rules.step(level, state, action)).outcome} - set(seen)
    exits = {mouth: name for name, (_, mouth) in doors.TUNNELS.items()}
    ways_out = {(exits[s.x, s.y + 1], bool(s.open_doors)) for s in seen if (s.x, s.y + 1) in exits}
    assert ways_out == {(tunnel, state) for state in after}


def test_the_command(command, tmp_path):
    (tmp_path / "f").write_text("c a comment\r\np cnf 2 2\r\na 1 0\r\ne 2 0\r\n1\t-2 0 -1\r\n2 0", encoding="utf-16")
    assert json.loads(command("mario", "qbf", tmp_path / "f", "--json", "--save", tmp_path / "level")[1])["solvable"]
    assert "Optimal" in command("mario", "level", tmp_path / "level")[1]


def test_a_free_variable_is_existential_and_outermost():
    assert mario.parse_formula("p cnf 2 2\na 2 0\n1 -2 0\n-1 2 0") == Formula([("e", 1), ("a", 2)], EQUAL)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2 0", "begins with"),
        ("p cnf 2", "p cnf VARIABLES"),
        ("p cnf 1 1\n2 0", "line 2: variable 2"),
        ("p cnf 2 1\n1 x 0", "line 2: 'x'"),
        ("p cnf 2 2\n1 0\n2", "cut short"),
        ("p cnf 2 2\n1 0", "says 2 clauses"),
        ("p cnf 2 1\n1 0\na 2 0", "line 3"),
        ("p cnf 2 1\na 1 0\ne 1 0\n1 0", "twice"),
    ],
)
def test_a_malformed_formula_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        mario.parse_formula(text)
