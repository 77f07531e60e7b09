"""Mutants of a program: each differs from it by one small change, of the kind that a student makes."""

import ast
import copy
from collections import Counter

COMPARISONS = {
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq, ast.LtE, ast.GtE),
    ast.NotEq: (ast.Eq, ast.Lt, ast.Gt),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
OPERATORS = {
    ast.Add: (ast.Sub, ast.Mult),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add, ast.Div),
    ast.Div: (ast.FloorDiv, ast.Mult),
    ast.FloorDiv: (ast.Mod, ast.Div),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.BitOr: (ast.BitAnd, ast.BitXor),
    ast.BitAnd: (ast.BitOr,),
    ast.BitXor: (ast.BitOr, ast.BitAnd),
    ast.LShift: (ast.RShift,),
    ast.RShift: (ast.LShift,),
}
COMMUTING = (ast.Add, ast.Mult, ast.BitOr, ast.BitAnd, ast.BitXor)
PAIRS = ("min max", "any all", "append appendleft", "argmin argmax", "permutations combinations")
OPPOSITES = {one: other for pair in PAIRS for one, other in (pair.split(), pair.split()[::-1])} | {"popleft": "pop"}
WRAPPERS = {"abs", "reversed", "sorted"}
FACTORS = (1.25, 1.01)


def mutants(source, function=None):
    """Pairs of a description and the whole of `source` with one change, in `function` if one is named.

    A description reads "old → new". It has no line number, so a list of them outlasts most edits.
    """
    tree = ast.parse(source)
    [root] = [node for node in tree.body if getattr(node, "name", None) == function] if function else [tree]
    seen, counts, found = {ast.unparse(tree)}, Counter(), []
    for parent, field, at, node, names in _places(root, _names_bound_in(root)):
        for description, replacement in _changes(parent, field, at, node, names):
            mutant = _with(tree, parent, field, at, replacement)
            if mutant not in seen and _compiles(mutant):
                seen.add(mutant)
                counts[description] += 1
                found.append((description + (f" ({counts[description]})" if counts[description] > 1 else ""), mutant))
    return found


def _places(parent, names):
    for field, value in ast.iter_fields(parent):
        for at, node in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if isinstance(node, ast.AST) and not _is_docstring(node) and field not in ("annotation", "returns"):
                yield parent, field, at, node, names
                yield from _places(node, names)


def _changes(parent, field, at, node, names):
    """Each is a description, and the nodes that take the place of so many."""
    if isinstance(node, ast.stmt):
        yield from _statement_changes(node, getattr(parent, field)[at + 1 :])
    elif isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
        is_test = field in ("test", "ifs")
        others = [*_expressions(node, names), *(map(ast.Constant, (True, False)) if is_test else ())]
        whole = _text(parent if _is_small(node) else node)
        for other in others:
            if _is_small(node):
                changed = _with(parent, parent, field, at, (1, [other]), _text)
                yield f"{whole} → {changed}", (1, [other])
            else:
                yield f"{whole} → {_text(other)}", (1, [other])


def _statement_changes(node, later):
    if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef | ast.Pass):
        return
    yield f"{_text(node)} → nothing", (1, [ast.Pass()])
    if later:
        yield f"{_text(node)} → after the next statement", (2, [later[0], node])
    others = []
    if isinstance(node, ast.Continue | ast.Break):
        others = [ast.Break() if isinstance(node, ast.Continue) else ast.Continue()]
    if isinstance(node, ast.AugAssign):
        others = [_but(node, op=op()) for op in OPERATORS.get(type(node.op), ())]
        others.append(ast.Assign([node.target], node.value, lineno=0))
    for other in others:
        yield f"{_text(node)} → {_text(other)}", (1, [other])


def _expressions(node, names):
    match node:
        case ast.Compare(left, ops, rights):
            for at, op in enumerate(ops):
                for other in COMPARISONS[type(op)]:
                    yield _but(node, ops=[*ops[:at], other(), *ops[at + 1 :]])
            if len(ops) == 2:
                yield ast.Compare(left, ops[:1], rights[:1])
                yield ast.Compare(rights[0], ops[1:], rights[1:])
            if isinstance(ops[0], ast.Is | ast.IsNot):  # None, or anything that is false
                yield left if isinstance(ops[0], ast.IsNot) else ast.UnaryOp(ast.Not(), left)
        case ast.BinOp(left, op, right):
            yield from (_but(node, op=other()) for other in OPERATORS.get(type(op), ()))
            yield from (left, right)
            if not isinstance(op, COMMUTING):
                yield ast.BinOp(right, op, left)
            if isinstance(op, ast.Add | ast.Sub) and not isinstance(right, ast.Constant):
                yield from (_but(node, right=ast.BinOp(ast.Constant(factor), ast.Mult(), right)) for factor in FACTORS)
        case ast.BoolOp(op, values):
            yield _but(node, op=ast.Or() if isinstance(op, ast.And) else ast.And())
            for at in range(len(values)):
                rest = values[:at] + values[at + 1 :]
                yield _but(node, values=rest) if len(rest) > 1 else rest[0]
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(None):
            yield ast.List([], ast.Load())
        case ast.Constant(str(value)):
            yield ast.Constant(value + "x")
        case ast.List([]):
            yield ast.Constant(None)
        case ast.List(parts) | ast.Tuple(parts):
            for at in range(len(parts)):
                yield _but(node, elts=parts[:at] + parts[at + 1 :])
            for at in range(len(parts) - 1):
                yield _but(node, elts=[*parts[:at], parts[at + 1], parts[at], *parts[at + 2 :]])
        case ast.Call(ast.Attribute(_, "is_goal"), [state]):
            yield ast.Compare(state, [ast.Eq()], [ast.Constant("G")])
        case ast.Call(ast.Name("next"), [_]):  # Entries that tie are then ordered by what follows the counter.
            yield ast.Constant(0)
        case ast.Call(ast.Name(name), [inner]) if name in WRAPPERS:
            yield inner
        case ast.Attribute(_, "start"):
            yield ast.Constant("S")
        case ast.Attribute(_, "inf"):
            yield ast.Constant(1000)
        case ast.Attribute(_, name) if name in OPPOSITES:
            yield _but(node, attr=OPPOSITES[name])
        case ast.Name(name) if name in OPPOSITES:
            yield _but(node, id=OPPOSITES[name])
        case ast.Name(name) if name in names:
            yield from (_but(node, id=other) for other in names[name])
            yield ast.Constant(1)


def _names_bound_in(root):
    """Each variable, with those that it may be mistaken for: the ones that are bound just before and after it."""
    bound = [
        node
        for node in ast.walk(root)
        if isinstance(node, ast.arg) or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    ]
    bound.sort(key=lambda node: (node.lineno, node.col_offset))
    names = [name for name in dict.fromkeys(getattr(node, "arg", None) or node.id for node in bound) if name != "_"]
    near = {name: names[max(at - 1, 0) : at] + names[at + 1 : at + 2] for at, name in enumerate(names)}
    for one, other in (("state", "child"), ("child", "state"), ("g", "cost"), ("cost", "g")):
        if one in near and other in near:
            near[one].append(other)
    return near


def _with(tree, parent, field, at, replacement, written=ast.unparse):
    """The tree's text with a change, which is then undone."""
    (count, nodes), old = replacement, getattr(parent, field)
    setattr(parent, field, nodes[0] if at is None else [*old[:at], *nodes, *old[at + count :]])
    try:
        return written(tree)
    finally:
        setattr(parent, field, old)


def _but(node, **fields):
    other = copy.copy(node)
    vars(other).update(fields)
    return other


def _text(node):
    return ast.unparse(node).strip().split("\n")[0].removesuffix(":")


def _is_small(node):
    """Too small to be recognised without what stands round it."""
    return isinstance(node, ast.Name | ast.Constant) or (isinstance(node, ast.List) and not node.elts)


def _is_docstring(node):
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _compiles(source):
    try:
        ast.parse(source)
    except SyntaxError:
        return False
    return True
