"""Find what each statement of a cell uses, sets and changes, from its own text.

A plan reads every cell of the notebook and needs no positions, so this uses Python's own parser, which is the fastest.
"""

import ast
import functools
import re
from typing import Any, Container, Dict, Iterable, Iterator, List, NamedTuple, Optional, Sequence, Set, Tuple, Union

from cntk_nbhelp.syntax.editing import python_tree

from . import traits

MAX_KEPT_CELLS = 10_000

_VIEWS = ("T", "flat", "ravel", "reshape", "squeeze", "swapaxes", "transpose", "view")
# From Python 3.8 on, these are all one class.
_LITERALS = tuple({type(ast.parse(text, mode="eval").body) for text in ("0", "''", "b''", "None")})
_ARITHMETIC = (*_LITERALS, ast.Name, ast.Tuple, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.expr_context)
_FILE_NAME = re.compile(r"\S{0,200}[./]\w\S{0,200}")
_MAGIC = re.compile(r"\s*(?:([\w, ]+)=\s*)?(!|%{1,2}\w+)(.*)")


class Call(NamedTuple):
    """A call that may be of the user's function, or of their method if its name starts with a dot."""

    name: str
    passed: Dict[Union[int, str], str]  # These are the variables passed, by position or keyword. The receiver is at 0.
    path: Tuple[str, ...]  # This is what is called, as in `("nets", "[0]", ".eval")`. A computed index is `[]`.


class Effects:
    """What a statement does, or the body of a function. The calls in it have not been followed."""

    def __init__(self) -> None:
        self.uses: Set[str] = set()  # An attribute is here with a dot in front, as it may be a method of the user's.
        self.sets: Set[str] = set()
        self.may_set: Set[str] = set()  # These are set in a branch, and may keep what they held.
        self.counters: Set[str] = set()  # These are set in a loop, or by its head.
        self.changes: Set[str] = set()
        self.accumulates: Set[str] = set()  # These changes build on what was there, which `feed[x] = X` does not.
        self.views: Dict[str, str] = {}  # Each of these names shares its data with another.
        self.renamed: Dict[str, str] = {}  # An import gives each of these names to something that has another.
        self.traits: Set[str] = set()
        self.files: Set[str] = set()
        self.calls: List[Call] = []
        self.parameters: Sequence[str] = ()
        self.bodies: List[Tuple[str, Effects]] = []  # These are the functions, classes and methods that it defines.


class Statement(NamedTuple):
    key: int  # This is equal for the same code, whatever its layout and comments.
    line: int
    effects: Effects
    is_import: bool = False
    is_plain: bool = False  # It calls nothing and makes nothing that can change, so it gives the same when run again.
    is_compound: bool = False


@functools.lru_cache(maxsize=MAX_KEPT_CELLS)
def statements_of(source: str) -> Sequence[Statement]:
    """Return a cell's statements. A cell that does not parse has none, as it can do nothing."""
    tree = python_tree(source)
    if tree and not tree.body and source.lstrip().startswith("%%"):
        reader = _EffectsVisitor(source.lstrip().split("\n"))
        reader.read_magic(1)
        return [Statement(hash(source), 1, reader.effects)]
    lines = source.split("\n")
    return [_statement(node, lines) for node in tree.body] if tree else []


def _statement(node: Any, lines: Sequence[str]) -> Statement:
    reader = _EffectsVisitor(lines)
    try:
        reader.visit(node)
        text = ast.dump(node)
    except RecursionError:
        reader.effects.uses.update(each.id for each in ast.walk(node) if isinstance(each, ast.Name))
        reader.effects.sets.update(each.id for each in getattr(node, "targets", ()) if isinstance(each, ast.Name))
        text = lines[node.lineno - 1]
    is_import = isinstance(node, (ast.Import, ast.ImportFrom))
    is_definition = isinstance(node, (ast.FunctionDef, ast.ClassDef))
    is_plain = is_import or (is_definition and not node.decorator_list) or _is_arithmetic(node)
    is_compound = hasattr(node, "body") and not is_definition
    return Statement(hash((text, *reader.magics)), node.lineno, reader.effects, is_import, is_plain, is_compound)


def _is_arithmetic(node: ast.AST) -> bool:
    return isinstance(node, ast.Assign) and all(
        isinstance(part, _ARITHMETIC) for side in (*node.targets, node.value) for part in ast.walk(side)
    )


class _EffectsVisitor(ast.NodeVisitor):
    """Collects Effects. It visits code in the order in which it runs, so a name that is already set is not a use."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.effects = Effects()
        self.magics: List[str] = []
        self._lines = lines
        self._globals: Set[str] = set()

    def _visit_all(self, nodes: Iterable[Optional[ast.AST]]) -> None:
        for node in filter(None, nodes):
            self.visit(node)

    def _use(self, name: str) -> None:
        if name not in self.effects.sets:
            self.effects.uses.add(name)

    def _change(self, node: Optional[ast.AST], accumulates: bool = True) -> None:
        name = _root(node)
        if name:
            self.effects.changes.add(name)
        if name and accumulates:
            self.effects.accumulates.add(name)

    # Names

    def visit_Name(self, node: ast.Name) -> None:
        if node.id == "_":  # This is also what a magic line is masked as.
            self.read_magic(node.lineno)
        elif isinstance(node.ctx, ast.Load):
            self._use(node.id)
        else:
            self.effects.sets.add(node.id)

    def visit_Attribute(self, node: ast.Attribute) -> None:
        self.visit(node.value)
        self.effects.uses.add("." + node.attr)
        self.effects.traits.update(traits.of_name(node.attr))
        if not isinstance(node.ctx, ast.Load):
            self._change(node, accumulates=False)

    def visit_Subscript(self, node: ast.Subscript) -> None:
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            self._change(node, accumulates=isinstance(node.ctx, ast.Del))

    def generic_visit(self, node: ast.AST) -> None:
        if not isinstance(node, _LITERALS):
            super().generic_visit(node)
        elif _FILE_NAME.fullmatch(_text_of(node)):
            self.effects.files.add(_text_of(node))

    visit_Constant = generic_visit

    def visit_Global(self, node: ast.Global) -> None:
        self._globals.update(node.names)

    def visit_Import(self, node: Any) -> None:
        for alias in node.names:
            name = f"*{node.module}" if alias.name == "*" else alias.asname or alias.name.partition(".")[0]
            self.effects.sets.add(name)
            if alias.asname:
                self.effects.renamed[name] = alias.name.rpartition(".")[2]
            if traits.of_name(alias.name):
                self._define(name).traits.update(traits.of_name(alias.name))

    visit_ImportFrom = visit_Import

    def read_magic(self, line: int) -> None:
        magic = _MAGIC.match(self._lines[line - 1]) if line <= len(self._lines) else None
        if magic:
            targets, name, rest = magic.groups("")
            self.magics.append(magic.group())
            self.effects.uses.update(re.findall(r"[${](\w+)", rest))
            self.effects.sets.update(re.findall(r"\w+", targets))
            if name == "%run":
                self.effects.sets.add(f"*{rest}")
            self.effects.files.update(filter(_FILE_NAME.fullmatch, rest.split()))
            self.effects.traits.update(traits.of_magic(name))

    # Assignments, branches and loops

    def visit_Assign(self, node: ast.Assign) -> None:
        first = node.targets[0]
        if isinstance(node.value, ast.Lambda) and isinstance(first, ast.Name):
            self.effects.bodies.append((first.id, self._body(node.value)))
        else:
            self.visit(node.value)
        self._visit_all(node.targets)
        for target, value in (pair for each in node.targets for pair in _pairs(each, node.value)):
            viewed = _viewed(value)
            if isinstance(target, ast.Name) and viewed:
                self.effects.views[target.id] = viewed
            elif not isinstance(target, ast.Name) and _root(target) in map(_root, ast.walk(value)):
                self._change(target)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        self._visit_all([node.value, node.target] if node.value else [])

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        if isinstance(node.target, ast.Name):
            self._use(node.target.id)
        self._visit_all([node.value, node.target])
        self._change(node.target)

    def visit_If(self, node: ast.If) -> None:
        self.visit(node.test)
        before, after = self.effects.sets, []
        for branch in (node.body, node.orelse):
            self.effects.sets = set(before)
            self._visit_all(branch)
            after.append(self.effects.sets)
        self.effects.sets = after[0] | after[1]
        self.effects.may_set |= after[0] ^ after[1]

    def visit_For(self, node: Any) -> None:
        before = set(self.effects.sets)
        self._visit_all([node.iter, node.target] if isinstance(node, ast.For) else [node.test])
        self._visit_all([*node.body, *node.orelse])
        self.effects.counters |= self.effects.sets - before - self.effects.uses
        looped = _root(node.iter) if isinstance(node, ast.For) else ""
        if looped and isinstance(node.target, ast.Name) and node.target.id in self.effects.changes:
            self._change(node.iter)  # Its items are changed, as in `for row in X: row /= 2`.

    visit_While = visit_For

    def visit_ListComp(self, node: Any) -> None:
        before = set(self.effects.sets)
        for loop in node.generators:
            self._visit_all([loop.iter, loop.target, *loop.ifs])
        self._visit_all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
        self.effects.sets = before

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    # Calls and definitions

    def visit_Call(self, node: ast.Call) -> None:
        self.generic_visit(node)
        receiver = node.func.value if isinstance(node.func, ast.Attribute) else None
        name = getattr(node.func, "attr" if receiver else "id", "")
        keywords = {each.arg: each.value for each in node.keywords if each.arg}
        texts = [_text_of(each) for each in (*node.args, *keywords.values())]
        self.effects.traits.update(traits.of_call(name, receiver is not None, texts))
        if (receiver and name in traits.CHANGE_RECEIVER) or "inplace" in keywords:
            self._change(receiver)
        if name in traits.CHANGE_FIRST_ARGUMENT and node.args:
            self._change(node.args[0])
        self._change(keywords.get("out"))
        passed: Dict[Union[int, str], str] = dict(enumerate(map(_root, filter(None, [receiver, *node.args]))))
        passed.update((keyword, _root(value)) for keyword, value in keywords.items())
        self.effects.calls.append(Call("." + name if receiver else name, passed, _path(node.func)))

    def visit_Lambda(self, node: ast.Lambda) -> None:
        self._absorb(self._body(node))

    def visit_FunctionDef(self, node: Any) -> None:
        self._visit_all([*node.decorator_list, *node.args.defaults, *node.args.kw_defaults])
        body = self._body(node)
        if node.decorator_list:  # `@Function` runs the body at once.
            self._absorb(body)
        else:
            self.effects.bodies.append((node.name, body))
        self.effects.sets.add(node.name)

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self._visit_all([*node.decorator_list, *node.bases])
        own = self._define(node.name)
        own.uses.update(filter(None, map(_root, node.bases)))
        for member in node.body:
            if not isinstance(member, ast.FunctionDef):
                before = set(self.effects.sets)
                self.visit(member)
                self.effects.sets = before
            elif member.name.startswith("__"):  # Python calls these unnamed, so they count where the class is used.
                _merge(own, self._body(member))
            else:
                self.effects.bodies.append((f"{node.name}.{member.name}", self._body(member)))
        own.changes.clear()
        self.effects.sets.add(node.name)

    def _define(self, name: str) -> Effects:
        """Return new, empty Effects for the body that this name stands for."""
        body = Effects()
        self.effects.bodies.append((name, body))
        return body

    def _body(self, function: Any) -> Effects:
        """Return what a call does to globals and to its arguments."""
        reader, given = _EffectsVisitor(self._lines), function.args
        parameters = [each.arg for each in (*given.args, given.vararg, *given.kwonlyargs, given.kwarg) if each]
        reader._visit_all(function.body if isinstance(function.body, list) else [function.body])
        body = reader.effects
        for _, inner in body.bodies:
            _merge(body, inner)
        own = body.sets - reader._globals
        copied = own.difference(body.accumulates.intersection(parameters))  # `a /= 2` changes the caller's array.
        body.uses -= own.union(parameters)
        body.changes -= copied
        body.calls = [_without(call, copied) for call in body.calls]
        body.sets, body.parameters, body.bodies = body.sets & reader._globals, parameters, []
        return body

    def _absorb(self, body: Effects) -> None:
        """Add the effects of a body that may run right here."""
        body.uses -= self.effects.sets
        _merge(self.effects, body)


def _merge(effects: Effects, body: Effects) -> None:
    """Add what a function does, as if it were called there."""
    effects.uses |= body.uses
    effects.changes |= body.changes.difference(body.parameters)
    effects.accumulates |= body.accumulates.difference(body.parameters)
    effects.traits |= body.traits
    effects.files |= body.files
    effects.calls += [_without(call, body.parameters) for call in body.calls]


def _without(call: Call, local_names: Container[str]) -> Call:
    return call._replace(passed={at: name for at, name in call.passed.items() if name not in local_names})


def _root(node: Optional[ast.AST]) -> str:
    """Return the `a` of `a`, `a.b` or `a[0].c`, or nothing."""
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _path(node: ast.AST) -> Tuple[str, ...]:
    """Return what is called, in the form of `Call.path`."""
    if isinstance(node, ast.Attribute):
        return (*_path(node.value), "." + node.attr)
    if isinstance(node, ast.Subscript):
        index = node.slice.value if type(node.slice).__name__ == "Index" else node.slice  # type: ignore[attr-defined]
        return (*_path(node.value), f"[{ast.literal_eval(index)!r}]" if isinstance(index, _LITERALS) else "[]")
    return (_root(node),)


def _viewed(node: ast.AST) -> str:
    """Return the name whose data an expression shares: the `X` of `X`, `X[:9]` or `X.reshape(-1)`."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        node = node.func
    if isinstance(node, ast.Attribute):
        return _viewed(node.value) if node.attr in _VIEWS else ""
    if isinstance(node, ast.Subscript):
        is_slice = any(isinstance(part, ast.Slice) for part in ast.walk(node.slice))
        return _viewed(node.value) if is_slice else ""
    return node.id if isinstance(node, ast.Name) else ""


def _pairs(target: ast.AST, value: ast.AST) -> Iterator[Tuple[ast.AST, ast.AST]]:
    """Yield each target of an assignment with its own value, so `a, b = 1, 2` gives two pairs."""
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        yield from zip(target.elts, value.elts)
    else:
        yield target, value


def _text_of(node: ast.AST) -> str:
    """Return the value of a string literal, or "" for any other node."""
    value = ast.literal_eval(node) if isinstance(node, _LITERALS) else None
    return value if isinstance(value, str) else ""
