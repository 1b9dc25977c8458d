"""Code is an expression or statement in one of the user's cells, as far as its text alone tells."""

import re
from typing import TYPE_CHECKING, Dict, Iterator, List, Optional, Tuple

from cntk_nbhelp.diagnosis import Excerpt

from .cells import Cell
from .tree import SyntaxNode, parse

if TYPE_CHECKING:
    from typing_extensions import Self

MAX_EXCERPT_CHARACTERS = 160

_BLOCKS = ("file_input", "suite", "simple_stmt")
_ATOMS = ("name", "literal", "attribute", "call", "subscript", "list", "dict", "set", "comprehension")
_NAMED = ("name", "attribute", "keyword", "param", "def", "class", "alias")


class Code:
    """A node of `tree.py` in its cell. A part that it does not have is None or empty, so no test need come first."""

    __slots__ = ("cell", "kind", "node")  # One diagnosis makes thousands of these.

    def __init__(self, cell: Cell, node: Optional[SyntaxNode] = None) -> None:
        self.cell = cell
        self.node = node or parse(cell.source)
        self.kind = self.node.kind

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Code) and self._place == other._place

    def __hash__(self) -> int:
        return hash(self._place)

    def __repr__(self) -> str:
        return f"<{self.kind} {self.text!r} in {self.where}>"

    @property
    def _place(self) -> Tuple[Cell, str, int, int]:
        return self.cell, self.kind, self.node.start, self.node.end

    # The tree. Rules may not use this section, `kind` or `node`.

    def at(self, node: SyntaxNode) -> "Self":
        return type(self)(self.cell, node)

    @property
    def children(self) -> List["Self"]:
        return [self.at(child) for child in self.node.children]

    @property
    def parent(self) -> Optional["Self"]:
        return self.at(self.node.parent) if self.node.parent else None

    def enclosing(self, *kinds: str) -> Optional["Self"]:
        node = self.node.parent
        while node and node.kind not in kinds:
            node = node.parent
        return self.at(node) if node else None

    def find(self, kind: str, *spellings: str) -> Iterator["Self"]:
        """Yield all of this kind within it, itself included; with `spellings`, only those that have one of them."""
        nodes = self.node.of_kind(kind)
        return (self.at(node) for node in nodes if not spellings or _spelling(node) in spellings)

    def _child(self, index: int, *kinds: str) -> Optional["Self"]:
        return self.at(self.node.children[index]) if self.kind in kinds and self.node.children else None

    # Its text

    @property
    def text(self) -> str:
        return self.cell.source[self.node.start : self.node.end]

    @property
    def operand(self) -> str:
        """Return the text, in parentheses if `.method()` or an operator would otherwise bind to a part of it."""
        is_atom = self.kind in _ATOMS or (self.kind == "tuple" and not self.is_bare_tuple)
        return self.text if is_atom else f"({self.text})"

    @property
    def spelling(self) -> str:
        """Return its last name as written: `FC` for `FC`, `layers.FC` and `layers.FC(3)`."""
        return _spelling(self.node)

    def text_with(self, replacements: Dict["Self", str]) -> str:
        """Return the text with some of its parts written otherwise."""
        text = self.text
        for part in sorted(replacements, key=lambda part: -part.node.start):
            start, end = part.node.start - self.node.start, part.node.end - self.node.start
            text = text[:start] + replacements[part] + text[end:]
        return text

    # Its place

    @property
    def line(self) -> int:
        return self.cell.source.count("\n", 0, self.node.start) + 1

    @property
    def where(self) -> str:
        return f"{self.cell.where}, line {self.line}"

    @property
    def position(self) -> Tuple[int, int]:
        """Return a key that sorts code in the order in which it ran."""
        return self.cell.order, self.node.start

    def precedes(self, other: "Code") -> bool:
        """Return whether it ends before the other starts."""
        return (self.cell.order, self.node.end) <= other.position

    def contains(self, other: "Code") -> bool:
        return self.cell is other.cell and self.node.start <= other.node.start and other.node.end <= self.node.end

    def excerpt(self, label: str = "") -> Excerpt:
        """Return its first line, with itself underlined."""
        source = self.cell.source
        line_start = source.rfind("\n", 0, self.node.start) + 1
        line = source[line_start : self.node.start + 2 * MAX_EXCERPT_CHARACTERS].partition("\n")[0].rstrip()
        text, start = _clipped_around(line, self.node.start - line_start)
        end = min(start + self.node.end - self.node.start, len(text))
        return Excerpt(self.cell.where, self.line, text, start, end, label)

    # Its form

    @property
    def is_name(self) -> bool:
        return self.kind == "name"

    @property
    def is_attribute(self) -> bool:
        return self.kind == "attribute"

    @property
    def is_subscript(self) -> bool:
        return self.kind == "subscript"

    @property
    def is_reference(self) -> bool:
        """Return whether it reads something that can be assigned: `a`, `a.b` or `a[b]`."""
        return self.kind in ("name", "attribute", "subscript")

    @property
    def is_literal(self) -> bool:
        return self.kind == "literal"

    @property
    def is_call(self) -> bool:
        return self.kind == "call"

    @property
    def is_list(self) -> bool:
        return self.kind == "list"

    @property
    def is_tuple(self) -> bool:
        return self.kind == "tuple"

    @property
    def is_bare_tuple(self) -> bool:
        """Return whether it is a tuple without parentheses."""
        items = self.node.children
        return self.kind == "tuple" and bool(items) and (items[0].start == self.node.start or self.text[-1] != ")")

    @property
    def is_dict(self) -> bool:
        return self.kind == "dict"

    @property
    def is_function(self) -> bool:
        """Return whether it is a `def` or a `lambda`."""
        return self.kind in ("def", "lambda")

    @property
    def is_assignment(self) -> bool:
        return self.kind == "assign"

    @property
    def is_loop(self) -> bool:
        """Return whether it is a `for` or a `while`. Only the first has an `iterable`, and only the second a `test`."""
        return self.kind in ("for", "while_stmt")

    @property
    def is_jump(self) -> bool:
        """Return whether it is a `break`, `continue` or `return`."""
        return self.kind in ("jump", "return")

    @property
    def is_lambda(self) -> bool:
        return self.kind == "lambda"

    @property
    def is_class(self) -> bool:
        return self.kind == "class"

    @property
    def is_parameter(self) -> bool:
        return self.kind == "param"

    @property
    def is_import(self) -> bool:
        """Return whether it is a name that an import statement binds."""
        return self.kind == "alias"

    # The parts of an expression

    @property
    def items(self) -> List["Self"]:
        """Return the items of a list or tuple that is written out. One with a `*star` in it has none."""
        is_countable = self.kind in ("list", "tuple") and all(item.kind != "star" for item in self.node.children)
        return self.children if is_countable else []

    @property
    def pairs(self) -> List[Tuple["Self", "Self"]]:
        """Return the keys and values of a `{...}`."""
        return [(pair.children[0], pair.children[1]) for pair in self.children if pair.kind == "pair"]

    @property
    def element(self) -> Optional["Self"]:
        """Return the `f(x)` of `[f(x) for x in xs]`."""
        return self._child(0, "comprehension")

    @property
    def owner(self) -> Optional["Self"]:
        """Return the `a` of `a.b` or `a[b]`."""
        return self._child(0, "attribute", "subscript")

    @property
    def index(self) -> Optional["Self"]:
        """Return the `b` of `a[b]`. Several indices are its `items`."""
        return self._child(1, "subscript")

    @property
    def bounds(self) -> List[Optional["Self"]]:
        """Return the start, stop and step of a slice."""
        return [None if bound.kind == "empty" else bound for bound in self.children] if self.kind == "slice" else []

    @property
    def operator(self) -> str:
        """Return the symbol of an operation or assignment, such as `*`, `not` or `+=`."""
        return self.node.value if self.kind in ("binary", "unary", "assign") else ""

    @property
    def operands(self) -> List["Self"]:
        """Return the one or two operands of an operator; for an assignment, its targets and then its value."""
        return self.children if self.operator else []

    @property
    def test(self) -> Optional["Self"]:
        """Return the condition of an `if`, a `while`, an `assert` or an `a if test else b`."""
        return self._child(0, "if_stmt", "while_stmt", "assert_stmt", "conditional")

    # The parts of a call

    @property
    def function(self) -> "Self":
        """Return what a call calls. Anything else is its own function."""
        return self._child(0, "call") or self

    @property
    def receiver(self) -> Optional["Self"]:
        """Return the `trainer` of `trainer.train_minibatch(...)`."""
        return self.function._child(0, "attribute")

    @property
    def arguments(self) -> List["Self"]:
        """Return all that a call passes, in order, without the keywords and stars in front."""
        passed = self.children[1:] if self.kind == "call" else []
        return [each._child(0, "keyword", "star") or each for each in passed]

    @property
    def positional(self) -> List["Self"]:
        """Return the positional arguments that come before any `*star`."""
        passed = self.children[1:] if self.kind == "call" else []
        end = next((index for index, code in enumerate(passed) if code.kind in ("keyword", "star")), None)
        return passed[:end]

    @property
    def keywords(self) -> Dict[str, "Self"]:
        """Return the values that a call passes by name."""
        return {node.value: self.at(node.children[0]) for node in self.node.children if node.kind == "keyword"}

    def keyword(self, name: str) -> Optional["Self"]:
        """Return the whole `name=value`."""
        named = (node for node in self.node.children if node.kind == "keyword" and node.value == name)
        return next(map(self.at, named), None)

    def starred(self, *stars: str) -> List["Self"]:
        """Return what a call or list unpacks, with one of these stars if any are given: `*` or `**`."""
        unpacked = (node for node in self.node.children if node.kind == "star" and (not stars or node.value in stars))
        return [self.at(node.children[0]) for node in unpacked]

    # The parts of a statement

    @property
    def loop_variable(self) -> Optional["Self"]:
        return self._child(0, "for")

    @property
    def iterable(self) -> Optional["Self"]:
        return self._child(1, "for")

    @property
    def parameters(self) -> List["Self"]:
        return [child for child in self.children if child.kind == "param"]

    @property
    def default(self) -> Optional["Self"]:
        """Return a parameter's default value."""
        return self._child(0, "param")

    @property
    def annotation(self) -> Optional["Self"]:
        """Return the type that a parameter is annotated with."""
        return self.at(self.node.annotation) if self.node.annotation else None

    @property
    def results(self) -> List["Self"]:
        """Return each expression that a `def` or `lambda` returns."""
        if self.kind == "lambda":
            return self.children[-1:]
        return [each.children[0] for each in self.find("return") if each.children and each.enclosing("def") == self]

    @property
    def bare_returns(self) -> List["Self"]:
        """Return each `return` of a `def` that has no value."""
        return [each for each in self.find("return") if not each.children and each.enclosing("def") == self]

    @property
    def can_reach_end(self) -> bool:
        """Return whether a `def` or a block may run past its last statement, neither returning nor raising."""
        last = self.body[-1]
        if last.kind != "if_stmt":
            return last.kind not in ("return", "raise_stmt")
        branches = [child for child in last.children if child.kind in _BLOCKS]
        has_else = 2 * len(branches) > len(last.children)  # Each other branch has a test.
        return not has_else or any(branch.can_reach_end for branch in branches)

    @property
    def has_block(self) -> bool:
        """Return whether the body of a function, class or loop stands on lines of its own, so that it can grow."""
        return any(child.kind == "suite" for child in self.node.children)

    @property
    def yielded(self) -> List["Self"]:
        """Return each expression that a generator function yields."""
        return [item for each in self.find("yield_expr") for item in each.children]

    @property
    def decorators(self) -> List["Self"]:
        parent = self.parent
        lines = parent.children[0].find("decorator") if parent and parent.kind == "decorated" else ()
        return [line.children[0] for line in lines]

    @property
    def body(self) -> List["Self"]:
        """Return the statements directly within a cell, function, class or loop."""
        if self.kind in _BLOCKS:
            return [each for child in self.children for each in (child.body if child.kind in _BLOCKS else [child])]
        return next((child.body for child in self.children if child.kind in _BLOCKS), [])

    # Within it

    @property
    def parts(self) -> Iterator["Self"]:
        """Yield itself and all within it, each before its own parts."""
        return map(self.at, self.node.walk())

    def names(self, *spellings: str) -> List["Self"]:
        """Return the plain names within it; with `spellings`, only those."""
        return list(self.find("name", *spellings))

    # Around it

    @property
    def holder(self) -> Optional["Self"]:
        """Return the expression or statement that it is directly a part of. For an argument, that is the call."""
        parent = self.parent
        return parent.parent if parent and parent.kind in ("keyword", "star", "pair") else parent

    @property
    def assigned_to(self) -> Optional["Self"]:
        """Return the `a` of `a = b`, if this is the `b`."""
        parent = self.parent
        is_value = parent is not None and parent.operator == "=" and parent.node.children[-1] is self.node
        return parent.children[0] if parent and is_value else None

    @property
    def call(self) -> Optional["Self"]:
        """Return the `f(x)`, if this is the `f`."""
        parent = self.parent
        return parent if parent and parent.is_call and parent.function == self else None

    @property
    def is_assigned(self) -> bool:
        """Return whether it is being set and not read: by an assignment, a `for` or an `as`."""
        parent = self.parent
        if parent is None:
            return False
        if parent.kind in ("tuple", "list"):
            return parent.is_assigned
        if parent.kind in ("with_item", "except_clause"):
            return self != parent.children[0]
        return (parent.kind == "assign" and self != parent.children[-1]) or self == parent.loop_variable

    @property
    def is_returned(self) -> bool:
        """Return whether its statement is a `return` or a `yield`."""
        return self.enclosing("return", "yield_expr") is not None

    @property
    def statement(self) -> "Self":
        """Return the innermost statement that holds it."""
        node = self.node
        while node.parent and node.parent.kind not in _BLOCKS:
            node = node.parent
        return self.at(node)

    @property
    def condition(self) -> Optional["Self"]:
        """Return the test of the innermost `if` around it, provided that it stands in the branch for true."""
        choice = self.enclosing("conditional", "if_stmt")
        return choice.test if choice and choice.children[1].contains(self) else None

    @property
    def is_top_level(self) -> bool:
        """Return whether its statement stands in no function, class, loop or branch."""
        return self.enclosing("suite") is None

    @property
    def is_in_branch(self) -> bool:
        """Return whether it stands in an `if` or in an `a if test else b`."""
        return self.enclosing("if_stmt", "conditional") is not None

    @property
    def enclosing_function(self) -> Optional["Self"]:
        """Return the innermost `def` around it."""
        return self.enclosing("def")

    @property
    def enclosing_class(self) -> Optional["Self"]:
        return self.enclosing("class")

    @property
    def enclosing_loop(self) -> Optional["Self"]:
        """Return the innermost `for` or `while` around it. For a comprehension, that is its first `for`."""
        loop = self.enclosing("for", "while_stmt", "comprehension")
        return next(loop.find("for"), None) if loop and loop.kind == "comprehension" else loop

    @property
    def tests(self) -> List["Self"]:
        """Return the condition of each `if` that it stands in, innermost first."""
        return [self.at(node.children[0]) for node in self.node.ancestors() if node.kind == "if_stmt"]

    @property
    def root(self) -> "Self":
        """Return its whole cell."""
        return self.at([self.node, *self.node.ancestors()][-1])

    @property
    def scope(self) -> "Self":
        """Return the `def` that it stands in, or else its cell."""
        return self.enclosing("def") or self.root


def _clipped_around(line: str, place: int) -> Tuple[str, int]:
    """Return as much of a line as an excerpt holds, cut between words and marked so, and where the place now is."""
    if len(line) <= MAX_EXCERPT_CHARACTERS:
        return line, place
    first = max(0, place - MAX_EXCERPT_CHARACTERS // 2)
    before, after = line[first:place], line[place : first + MAX_EXCERPT_CHARACTERS - 2]
    if first:
        before = "…" + re.sub(r"^\w*", "", before)
    if place + len(after) < len(line):
        after = (re.sub(r"\w*$", "", after) or after) + "…"
    return before + after, len(before)


def _spelling(node: SyntaxNode) -> str:
    if node.kind == "call":
        node = node.children[0]
        return node.value if node.kind in ("name", "attribute") else ""
    return node.value if node.kind in _NAMED else ""
