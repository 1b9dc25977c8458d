"""Read the items of an import statement, and rewrite the statement when some of them change."""

import re
from typing import Dict, List, NamedTuple, Optional, Sequence

from cntk_nbhelp.edits import remove_statement, replace
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.syntax.changes import TextEdit

_GAP = r"(?:\s|\\)"
_HEAD = re.compile(rf"from{_GAP}*([\w.]+?){_GAP}+import\b|import\b")
_ITEM = re.compile(rf"#[^\r\n]*|(\*|[\w.]+)(?:{_GAP}+as{_GAP}+(\w+))?")


class Imported(NamedTuple):
    """This is `from module import name as alias`, or without a name, `import module as alias`."""

    module: str
    name: str = ""
    alias: str = ""

    @property
    def local(self) -> str:
        """Return the name that it binds in the program, or `*`."""
        return self.alias or self.name or self.module.partition(".")[0]

    @property
    def bound(self) -> str:
        """Return the dotted name of what it binds; for a star, of the module."""
        if self.name:
            return self.module if self.name == "*" else f"{self.module}.{self.name}"
        return self.module if self.alias else self.local

    @property
    def text(self) -> str:
        written = self.name or self.module
        return f"{written} as {self.alias}" if self.alias and self.alias != written else written

    @property
    def statement(self) -> str:
        return f"from {self.module} import {self.text}" if self.name else f"import {self.text}"


class Item(NamedTuple):
    """This is an Imported at the place where it is written."""

    imported: Imported
    code: Expr  # This is the name that it binds.
    start: int
    end: int

    @property
    def statement(self) -> Expr:
        return self.code.parent or self.code

    @property
    def is_cntk(self) -> bool:
        return self.imported.module.partition(".")[0] == "cntk"


def items_of(statement: Expr) -> List[Item]:
    source, node = statement.cell.source, statement.node
    head = _HEAD.match(source, node.start)
    written = [found for found in _ITEM.finditer(source, head.end(), node.end) if found.group(1)] if head else []
    module = head and head.group(1)
    items = []
    for found, code in zip(written, statement.children):
        name, alias = found.groups("")
        imported = Imported(module, name, alias) if module else Imported(name, "", alias)
        items.append(Item(imported, code, found.start(), found.end()))
    return items


def rewritten(statement: Expr, moved: Dict[Item, Optional[Imported]], more_lines: Sequence[str]) -> TextEdit:
    """Return the edit that changes the statement's `moved` items, or drops those set to None, and adds `more_lines`."""
    items = items_of(statement)
    wanted: Dict[Item, Imported] = {}
    for item in items:
        imported = moved.get(item, item.imported)
        is_repeat = imported in wanted.values() or any(imported == other.imported for other in items)
        if imported and not (is_repeat and item in moved):
            wanted[item] = imported
    unmoved = [imported for item, imported in wanted.items() if item not in moved]
    first = next(iter([*unmoved, *wanted.values()]), None)
    staying = {item: new for item, new in wanted.items() if first and _heading(new) == _heading(first)}
    lines = [_in_place(statement, items, staying)] if staying else []
    lines += [*grouped([new for item, new in wanted.items() if item not in staying]), *more_lines]
    source, start = statement.cell.source, statement.node.start
    lead = source[source.rfind("\n", 0, start) + 1 : start]
    if not lines:
        return replace(statement, "pass") if lead.strip() else remove_statement(statement)
    separator = "; " if lead.strip() else "\n" + lead
    return replace(statement, separator.join(lines))


def grouped(imports: Sequence[Imported]) -> List[str]:
    """Return one statement for each module."""
    groups: Dict[str, List[str]] = {}
    for imported in dict.fromkeys(imports):
        groups.setdefault(_heading(imported), []).append(imported.text)
    return [f"{heading} {', '.join(texts)}" for heading, texts in groups.items()]


def _heading(imported: Imported) -> str:
    return f"from {imported.module} import" if imported.name else "import"


def _in_place(statement: Expr, items: Sequence[Item], staying: Dict[Item, Imported]) -> str:
    """Return the statement with only these items, and with its own line breaks and comments."""
    source, last_staying = statement.cell.source, list(staying)[-1]
    text = source[statement.node.start : items[0].start]
    if bool(items[0].imported.name) != bool(staying[last_staying].name):  # `from cntk import old` became `import cntk`.
        return grouped(list(staying.values()))[0]
    if items[0].imported.name:
        text = text.replace(items[0].imported.module, staying[last_staying].module, 1)
    for item, following in zip(items, [*items[1:], None]):
        gap = source[item.end : following.start] if following else ""
        if item in staying:
            text += staying[item].text + (gap if item != last_staying or "#" in gap else "")
        elif "#" in gap:
            text += gap[gap.index("#") :]
    tail = source[items[-1].end : statement.node.end]
    return text + (tail if last_staying == items[-1] else re.sub(r"^\s*,", "", tail))
