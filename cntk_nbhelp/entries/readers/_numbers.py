"""Check and convert the arguments that CNTK's native code takes only as Python's own `int`."""

from typing import Any, Optional

from cntk_nbhelp.ruleapi import Expr, FixDraft, code, edits, live


def is_count(value: Any) -> bool:
    return type(value) is int and value >= 0


def as_plain_int(value: Any, written: Expr) -> Optional[FixDraft]:
    """Return the fix for a float, a NumPy number, a string of digits or a shape."""
    if type(value) in (tuple, list) and value and all(map(is_count, value)):
        size = live.element_count(value)
        text = " * ".join(item.operand for item in written.items) or str(size)
        return FixDraft(f"Give the number of values, {size}", [edits.replace(written, text)])
    is_convertible = value >= 1 if live.is_number(value) else type(value) is str and value.isdigit()
    if not is_convertible:
        return None
    return FixDraft(f"Convert {code(written.text)} with `int`", [edits.wrap(written, "int")])
