"""What is learned: a cost for each feature of a state, and one for each pair of features. The estimate is their sum.

A *feature* is a fact such as "place 3 holds 7". The Manhattan distance is a sum over single features. Linear conflicts
and the pancakes' gaps are close to sums over pairs. So this model can find heuristics of those kinds by itself, and
improve on them.

The two steps of training, each by stochastic gradient descent.

`fit` moves a state's value towards a known distance. That sets the scale. But a search has to tell apart states that
are nearly alike, and the length of some solution is too noisy to teach that.

`compare` teaches it. It takes states that met in one layer of a beam, and looks a few moves ahead from each. One whose
value falls further there than the others' was better than the model thought, and its value is lowered.
"""

import math
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from fewest.compiler.compilable import Compilable
from fewest.compiler.intrinsics import i64, no_vectors, scratch, u64
from fewest.compiler.jit import Array, frozen
from fewest.core.errors import TooLargeError
from fewest.search.protocol import NONE, Domain
from fewest.search.storage.records import Rows, record_type

MOST_FIELDS, MOST_PAIRED = 1024, 4096  # With more features than the second, there are no pairs.
MOST_VALUES, DIGIT_BITS = 1 << 20, 4
HASHED_VALUES = 64
SLICE = 64
_NODE = record_type(g="f8", f="f8", last="i8", slot="i8")


class Fields(NamedTuple):
    """A *field* is an entry of a state, or a few of its bits. Each of its values is a feature."""

    place: Array
    shift: Array
    mask: Array
    least: Array  # A value outside the range counts as its nearer end.
    most: Array


def fields_for(states: Array, bit_sets: Any) -> Fields:
    """For states like these. A place that holds a set of bits, or has very many values, is cut into digits."""
    fields = []
    for place, (least, most) in enumerate(zip(states.min(axis=0).tolist(), states.max(axis=0).tolist(), strict=True)):
        if most - least < MOST_VALUES and place not in bit_sets:
            fields.append((place, 0, -1, least, most))
        else:
            bits, digit = 64 if least < 0 else max(most.bit_length(), 1), (1 << DIGIT_BITS) - 1
            fields += [(place, shift, digit, 0, digit) for shift in range(0, bits, DIGIT_BITS)]
    if len(fields) > MOST_FIELDS:
        raise TooLargeError(f"A state has {len(fields):,} parts, and a heuristic can be learned for {MOST_FIELDS:,}.")
    return Fields(*map(frozen, np.array(fields, np.int64).T.copy()))


def as_numbers(states: Array, length: int | None = None) -> Array:
    """States that are Python values, as rows of numbers. An item that is no number is hashed to one."""
    if not states.dtype.hasobject:
        return states
    rows = [list(_items(value)) for value in states[:, 0]]
    length = length or max(max(map(len, rows)), 1)
    return np.array([(row + [-1] * length)[:length] for row in rows], np.int64)


def _items(value: Any) -> Iterator[int]:
    if isinstance(value, tuple | frozenset) or (isinstance(value, str) and len(value) > 1):
        for item in sorted(value, key=repr) if isinstance(value, frozenset) else value:
            yield from _items(item)
    else:
        yield (
            value if isinstance(value, int) and abs(value) < 2**62 else zlib.crc32(repr(value).encode()) % HASHED_VALUES
        )


def table_shapes(fields: Fields) -> tuple[tuple[int], tuple[int, int]]:
    count = int((fields.most - fields.least + 1).sum())
    paired = count if count <= MOST_PAIRED else 0
    return (count,), (paired, paired)


class Model(Compilable):
    def __init__(self, fields: Fields, singles: Array, pairs: Array) -> None:
        """`pairs` is used above its diagonal."""
        self.fields, self.singles, self.pairs = fields, singles, pairs
        self.firsts = frozen(np.cumsum([0, *(fields.most - fields.least + 1)])[:-1] - fields.least)

    def list_features(self, state: Array, features: Any) -> int:
        fields = self.fields
        for field in range(fields.place.size):
            value = i64(state[u64(fields.place[field])]) >> fields.shift[field] & fields.mask[field]
            features[field] = self.firsts[field] + min(max(value, fields.least[field]), fields.most[field])
        return fields.place.size

    def value(self, state: Array) -> float:
        features, total = scratch(MOST_FIELDS, np.int64), 0.0
        for later in range(self.list_features(state, features)):
            own = self.singles[u64(features[later])]
            for earlier in range(later if self.pairs.size else 0):
                no_vectors()
                own += self.pairs[u64(features[earlier]), u64(features[later])]
            total += float(own)
        return total

    def raise_by(self, state: Array, amount: float) -> None:
        """Raise the state's value by this much: half through its single features, and half through their pairs."""
        features = scratch(MOST_FIELDS, np.int64)
        count = self.list_features(state, features)
        pairs = count * (count - 1) // 2 if self.pairs.size else 0
        for_single, for_pair = amount / count / (2 if pairs else 1), amount / max(pairs, 1) / 2
        for later in range(count):
            self.singles[u64(features[later])] += for_single
            for earlier in range(later if pairs else 0):
                self.pairs[u64(features[earlier]), u64(features[later])] += for_pair


def fit(model: Model, states: Array, distances: Array, order: Array, rate: float) -> Iterator[int]:
    for done in range(order.size):
        state = states[order[done]]
        model.raise_by(state, rate * (distances[order[done]] - model.value(state)))
        if done % (64 * SLICE) == 0:
            yield done


def evaluate(model: Model, states: Array, values: Array) -> Iterator[int]:
    for row in range(len(states)):
        values[row] = model.value(states[row])
        if row % (64 * SLICE) == 0:
            yield row


class Lookahead(Compilable):
    """A narrow beam. Its two layers take turns, and each has one spare slot for the next child."""

    nodes: Any

    def __init__(self, like: Array, width: int, depth: int) -> None:
        self.width, self.depth, slots = width, depth, 2 * (width + 1)
        self.states, self.nodes = Rows(like, slots), np.zeros(slots, _NODE)

    def value(self, domain: Domain, model: Model, state: Array) -> float:
        """The least g + h at its full depth. Infinite if it meets the goal or a dead end."""
        for node in range(len(self.nodes)):
            self.nodes[node].slot = node
        for index in range(state.size):
            self.states.get(0)[index] = state[index]
        self.nodes[0].g, self.nodes[0].last, first, count = 0, NONE, 0, 1
        for _ in range(self.depth):
            other, kept = self.width + 1 - first, 0
            for parent in range(first, first + count):
                node = self.nodes[parent]
                here = self.states.get(node.slot)
                if domain.is_goal(here):
                    return math.inf
                move = domain.next_move(here, node.last, NONE)
                while move != NONE:
                    slot, g = self.nodes[other + kept].slot, node.g + domain.cost(here, move)
                    self.states.copy(node.slot, slot)
                    domain.apply(self.states.get(slot), move)
                    kept = self.keep(other, kept, g, g + model.value(self.states.get(slot)), move)
                    move = domain.next_move(here, node.last, move)
            first, count = other, kept
        return self.nodes[first].f if count else math.inf

    def keep(self, first: int, kept: int, g: float, f: float, move: int) -> int:
        """Sort the child in the spare slot into its layer. The worst node's slot becomes the spare one."""
        place = first + kept
        slot = self.nodes[place].slot
        while place > first and self.nodes[place - 1].f > f:
            self.nodes[place] = self.nodes[place - 1]
            place -= 1
        node = self.nodes[place]
        node.g, node.f, node.last, node.slot = g, f, move, slot
        return min(kept + 1, self.width)


def compare(domain: Domain, model: Model, ahead: Lookahead, groups: Array, rises: Array, rate: float) -> Iterator[int]:
    """`groups` is [group, member, entry]."""
    for done in range(len(groups)):
        mean = 0.0
        for member in range(rises.size):
            rises[member] = ahead.value(domain, model, groups[done, member]) - model.value(groups[done, member])
            mean += rises[member] / rises.size
        for member in range(rises.size if mean < math.inf else 0):
            model.raise_by(groups[done, member], rate * (rises[member] - mean))
        if done % SLICE == 0:
            yield done
