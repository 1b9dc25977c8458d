"""Find an entry's rule, and ask it. One contract serves errors, silent mistakes and crashes."""

import functools
import glob
import importlib
import os
from types import ModuleType
from typing import Any, Dict, Optional

from cntk_nbhelp.catalog import Entry, bundled
from cntk_nbhelp.catalog.store import ENTRIES_FOLDER
from cntk_nbhelp.context.base import Context

from . import argument_rule


def ask(entry: Entry, hook: str, ctx: Context) -> Any:
    """Return what the entry's rule answers through this hook, or None if it has no such hook."""
    own = bundled().get(entry.id)  # An author may reword an entry, but its rule needs the bundled phrases.
    if entry.argument:
        ctx.entry = entry if own is None or "argument" in entry.given else own
        return argument_rule.on_error(ctx) if hook == "on_error" else None  # type: ignore[arg-type]
    lender = own and bundled().get(own.rule)
    for owner in filter(None, (own, lender)):
        function = getattr(_module_of(owner.id, owner.family), hook, None)
        if own and function:
            ctx.entry = _with_wording_of(lender or own, own)
            return function(ctx)
    return None


def _with_wording_of(lender: Entry, entry: Entry) -> Entry:
    """Return the entry, with the wording that it lacks taken from the one whose rule it borrows."""
    merged: Dict[str, Any] = {
        name: {**getattr(lender, name), **getattr(entry, name)} for name in ("finding", "variants", "phrases")
    }
    return entry if lender is entry else entry._replace(fixes=[*entry.fixes, *lender.fixes], **merged)


@functools.lru_cache(maxsize=None)
def _module_of(entry_id: str, family: str) -> Optional[ModuleType]:
    """Return the module of an entry's rule, or None if it has none."""
    name = entry_id.replace("-", "_")
    exists = os.path.exists(os.path.join(ENTRIES_FOLDER, family, name + ".py"))
    return importlib.import_module(f"cntk_nbhelp.entries.{family}.{name}") if exists else None


@functools.lru_cache(maxsize=None)
def rules_with(hook: str) -> Dict[str, ModuleType]:
    """Return the modules that define a hook, by their entries' ids. The others are not imported."""
    rules = {}
    for file in sorted(glob.glob(os.path.join(ENTRIES_FOLDER, "*", "[a-z]*.py")), key=os.path.basename):
        with open(file, encoding="utf-8") as stream:
            if f"\ndef {hook}(" in stream.read():
                family, name = file[: -len(".py")].split(os.sep)[-2:]
                rules[name.replace("_", "-")] = importlib.import_module(f"cntk_nbhelp.entries.{family}.{name}")
    return rules
