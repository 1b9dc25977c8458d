"""Hold rules to the rule API and to their entries' wording, and all code to plain conditions and class names.

Run it as `python -m tools.lint_rules [FILE or FOLDER ...]`.
"""

import ast
import re
import sys
from pathlib import Path

from cntk_nbhelp.catalog import bundled
from cntk_nbhelp.catalog.signatures import is_known, is_method, with_last_name
from cntk_nbhelp.catalog.store import ENTRIES_FOLDER
from cntk_nbhelp.context.wording import SLOT

ALLOWED_IMPORTS = ("cntk_nbhelp.ruleapi", "cntk_nbhelp.facts.", "cntk_nbhelp.files", "cntk_nbhelp.catalog.")
BELOW_THE_API = {
    *("children", "node", "parent", "enclosing", "at", "settable_words", "words"),
    *("history", "scopes", "tracer", "branches", "evaluator", "resolver"),
}
TREE_KINDS = {
    *("name", "literal", "attribute", "call", "keyword", "star", "subscript", "slice", "tuple", "list", "set", "dict"),
    *("pair", "binary", "unary", "conditional", "comprehension", "assign", "for", "def", "lambda", "param", "class"),
    *("import", "alias", "return", "jump", "suite", "decorated", "yield_expr"),
}
HOOKS = ("on_error", "after_cell", "on_crash", "on_inspect")
TAKE_TARGETS = {"calls", "calls_behind", "calls_run", "is_call_of", "refers_to", "failing_call", "failed_in"}


def flaws_of(file):
    tree = ast.parse(file.read_text("utf-8"))
    entry = bundled().get(file.stem.replace("_", "-"))
    for node in ast.walk(tree):
        flaws = [*_import_flaws(node), *_tree_flaws(node), *_spelling_flaws(node), *_wording_flaws(node, entry)]
        yield from (f"{file}:{node.lineno}: {flaw}" for flaw in flaws)
    for hook in tree.body:
        if getattr(hook, "name", "") in HOOKS and not ast.get_docstring(hook):
            yield f"{file}:{hook.lineno}: say in a docstring what `{hook.name}` reports"


def repeated_class_names(package):
    first_files = {}
    for file in sorted(package.rglob("*.py")):
        for name in re.findall(r"^class (\w+)", file.read_text("utf-8"), re.MULTILINE):
            if first_files.setdefault(name, file) != file:
                yield f"{file}: {first_files[name]} also has a class `{name}`; give one a name that tells them apart"


def hidden_conditions(package):
    """Yield each place where a flag repeats a text, or empties what a loop runs over, in place of an `if`."""
    for file in sorted(package.rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            is_product = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
            repeats = (
                is_product and isinstance(node.right, (ast.Compare, ast.BoolOp, ast.UnaryOp)) and _strings(node.left)
            )
            is_choice = isinstance(node, ast.For) and isinstance(node.iter, ast.IfExp)
            if repeats or (is_choice and getattr(node.iter.orelse, "elts", None) == []):
                yield f"{file}:{node.lineno}: write a condition as a condition"


def _import_flaws(node):
    if not isinstance(node, ast.ImportFrom):
        return
    module = node.module or ""
    if module.startswith("cntk_nbhelp") and not module.startswith(ALLOWED_IMPORTS):
        yield f"a rule may not import {module}; use ruleapi, or a fact"


def _tree_flaws(node):
    if isinstance(node, ast.Attribute) and node.attr in BELOW_THE_API:
        yield f"`.{node.attr}` is below the rule API"
    if isinstance(node, ast.Compare) and _attribute(node.left) == "kind" and any(map(_is_kind, _strings(node))):
        yield "`.kind` is below the rule API"
    if _method(node) in ("find", "ran") and node.args and any(map(_is_kind, _strings(node.args[0]))):
        yield f"`.{_method(node)}` by kind is below the rule API"
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "TextEdit":
        yield "make edits with the functions of `edits`"


def _spelling_flaws(node):
    if isinstance(node, ast.Compare) and _attribute(node.left) == "name":
        for name in _strings(node):
            if any(not is_method(target) for target in with_last_name(name)):
                yield f"ask what the call resolves to, not whether it is spelled {name!r}"
    if _method(node) not in TAKE_TARGETS:
        return
    for target in (text for each in node.args for text in _strings(each)):
        if "." not in target or (target.startswith("cntk.") and not is_known(target)):
            yield f"{target!r} is no target; see catalog/signatures.txt"


def _wording_flaws(node, entry):
    """Yield the keys that the entry lacks, and the slots that a call leaves unfilled."""
    if entry is None or _method(node) not in ("finding", "fix", "say") or getattr(node.func.value, "id", "") != "ctx":
        return
    passed = {keyword.arg for keyword in node.keywords}
    for key in _keys(node.args[0]) if node.args else [""]:
        templates = _templates(entry, _method(node), key)
        if templates is None:
            yield f"{entry.id} has no wording for {key!r}"
        elif None not in passed:
            for slot in sorted({slot["name"] for text in templates for slot in SLOT.finditer(text)} - passed):
                yield f"the slot {{{slot}}} is not given"


def _templates(entry, method, key):
    """Return the entry's texts that a call of this method with this key uses, or None if it has none."""
    if method == "finding":
        if key and key not in entry.variants:
            return None
        wording = {**entry.finding, **entry.variants.get(key, {})}
        return [*(wording.get(part, "") for part in ("title", "cause", "label")), *wording.get("evidence", ())]
    titles = {fix.id: fix.title for fix in entry.fixes if method == "fix"}
    template = {**entry.phrases, **titles}.get(key)
    return None if template is None else [template]


def _keys(node):
    """Return the constant keys that an argument may be."""
    if isinstance(node, ast.IfExp):
        return [*_keys(node.body), *_keys(node.orelse)]
    return [node.value] if isinstance(node, ast.Constant) else []


def _strings(node):
    """Return the strings that a constant, a display or the right side of a comparison holds."""
    parts = getattr(node, "elts", None) or getattr(node, "comparators", None)
    if parts:
        return [text for part in parts for text in _strings(part)]
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []


def _is_kind(text):
    return text in TREE_KINDS or text.endswith("_stmt")


def _attribute(node):
    return node.attr if isinstance(node, ast.Attribute) else ""


def _method(node):
    return _attribute(node.func) if isinstance(node, ast.Call) else ""


if __name__ == "__main__":
    paths = map(Path, sys.argv[1:] or [ENTRIES_FOLDER])
    files = [file for path in paths for file in (sorted(path.rglob("*.py")) if path.is_dir() else [path])]
    flaws = [flaw for file in files for flaw in flaws_of(file)]
    package = Path(ENTRIES_FOLDER).parent
    flaws += [*repeated_class_names(package), *hidden_conditions(package)]
    sys.exit("\n".join([*bundled().problems, *flaws]) or None)
