"""Why Numba has refused a user's code, in a few words: the function, the line, the construct, and what to write."""

import linecache
import os
import re
import sys
from pathlib import Path

import numba
import numpy as np

_LIBRARIES = tuple(f"{Path(str(package.__file__)).parent}{os.sep}" for package in (numba, np, sys.modules["fewest"]))
_PLACE = re.compile(r'File "(.+)", line (\d+)|(?: at|Raised from) (\S.*?) \((\d+)(?::\d+)?\)')
_TELLING = re.compile(r"Untyped|Unknown|Unsupported|Use of|The use of|Cannot|No implementation|Invalid use|Type of|It ")

# Each pattern is looked for in Numba's reason and in the line. The first that is found gives the advice.
ADVICE = {
    r"generator expression|`?yield`? in a closure": "Write a loop, or a list in square brackets.",
    r"(>>> \w+\(|type )(state|action)#": "A compiled search can keep and compare states, but not look into them.",
    r"\bdeque\b": "In place of a deque, use a list, and the index of its next item.",
    r"\b(defaultdict|Counter|OrderedDict)\b": "Use a plain dict, and `.get(key, default)`.",
    r"\b(PriorityQueue|Queue)\b": "Use a list, with heapq.heappush and heapq.heappop.",
    r"itertools|\bcount\(\)": "In place of itertools, write loops, and count in a plain int.",
    r"\btuple\(": "Numba cannot make a tuple from an array. Write `(state[0], state[1])`, or use the array.",
    r"\breversed\((?!\))": "In place of reversed(items), write items[::-1].",
    r"Unknown attribute '\w+' of type (Module|class|typeref)": "Read a class's constant into a global of its own.",
    r"\.tolist\(": "Use the array as it is, or `list(array)`.",
    r"\b(min|max)\(.*key=|Cannot capture": "In place of key=, make tuples that begin with the key, or write a loop.",
    r"type of <class 'dict'>": "Give it a NumPy array in place of a dict from outside.",
    r"reflected list|type of <class '(list|set)'>": "Give it a NumPy array or a tuple in place of a list or a set.",
    r"Unknown attribute '\w+' of type \w+_\w{8}": "Of `self`, it reads numbers, tuples, arrays and lists of numbers.",
    r"type of <class 'type'>": "In place of objects of a class, use tuples.",
    r"undefined|imprecise": "Make the list or dict with a first item. If need be, call clear() on the next line.",
    r"\bnone\b|\bNone\b": "A variable or a container holds one type, so use a value of that type in place of None.",
    r"would cut|unify|setitem.*int64.*float64": "A container holds one type. If it will hold decimals, begin with 0.0.",
    r"cannot be determined": "If it has a `:=`, make that a statement of its own.",
    r"readonly|read-only": "Compiled code cannot change an array from outside. Make the array inside the function.",
    r"STORE_GLOBAL": "Compiled code cannot change a global variable.",
    r"IMPORT_NAME": "Move the import out of the function.",
    r"recurs": "Only a function at the top of a file may call itself. It must first return its simplest case.",
}


def reason_in(error: Exception) -> str:
    message = re.sub(r"\x1b\[\d+m", "", str(error))
    lines = [line.strip() for line in message.splitlines()]
    others = (line for line in lines if line and not line.startswith("Failed in"))
    reason = next(filter(_TELLING.match, reversed(lines)), None) or next(others, type(error).__name__)
    place, code = _place_in(message)
    call = "".join(line for line in lines if line.startswith(">>>"))  # with the types that had no implementation
    advice = next((text for pattern, text in ADVICE.items() if re.search(pattern, f"{code} {reason} {call}")), "")
    return f"{place}{_shortened(reason)}. {advice}".strip()


def _place_in(message: str) -> tuple[str, str]:
    """The innermost line of a user's that the message names: in words, and its code."""
    for match in _PLACE.finditer(message):
        file, number = match[1] or match[3], int(match[2] or match[4])
        file = file if linecache.getline(file, number) else os.path.abspath(file)
        if not os.path.abspath(file).startswith(_LIBRARIES) and (code := linecache.getline(file, number).strip()):
            return f"In {_function_at(file, number)}, line {number}, `{code}`: ", code
    return "", ""


def _function_at(file: str, number: int) -> str:
    lines = linecache.getlines(file)[:number]
    indent = len(lines[-1])
    for line in filter(str.strip, reversed(lines)):
        if (own := len(line) - len(line.lstrip())) < indent:
            if match := re.match(r"\s*def (\w+)", line):
                return match[1]
            indent = own
    return "a lambda"


def _shortened(reason: str) -> str:
    """Without the types that stand for a user's classes, which may fill pages."""
    reason = re.sub(r"(\w+?)_(?:[0-9a-f]{32}|unmarked\d+)_.*", r"\1", reason)
    reason = re.sub(r"Function\(<.*?(\w+)'?(?: at \w+)?>\) found for signature:", r"\1 for these types", reason)
    return re.sub(r"\. Raised from .*|#\w*", "", reason)[:200].rstrip(".:")
