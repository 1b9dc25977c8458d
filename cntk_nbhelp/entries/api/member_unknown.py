from typing import Any, Dict, List, Optional

from cntk_nbhelp.catalog.api_answers import nearest_name
from cntk_nbhelp.facts.upgrading import namesakes
from cntk_nbhelp.ruleapi import ErrorContext, Finding, code, edits, live

from ._names import is_explained_elsewhere

_MAX_LISTED = 16
# These are the names that other libraries give to the same things.
_BORROWED = {
    "weights": "parameters",
    "trainable_variables": "parameters",
    "trainable_weights": "parameters",
    "params": "parameters",
    "output_shape": "shape",
    "step": "train_minibatch",
    "fit": "train_minibatch",
    "train": "train_minibatch",
    "train_on_batch": "train_minibatch",
    "evaluate": "test_minibatch",
    "test": "test_minibatch",
    "test_on_batch": "test_minibatch",
    "loss": "previous_minibatch_loss_average",
    "save": "save_checkpoint",
    "load": "restore_from_checkpoint",
    "restore": "restore_from_checkpoint",
    "load_checkpoint": "restore_from_checkpoint",
    "save_weights": "save",
    "load_weights": "restore",
    "next_batch": "next_minibatch",
    "numpy": "asarray",
}


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a misspelt method or property of a CNTK object, or one that another library has."""
    failed = ctx.failing
    if failed is None or failed.owner is None or not failed.is_attribute:
        return None
    owner, name = failed.owner.value, failed.spelling
    cls = owner if live.is_a(owner, type) else type(owner)
    if live.package_of(cls) != "cntk" or not live.belongs_to_cntk(owner) or is_explained_elsewhere(ctx):
        return None
    members = _members(cls)
    slots: Dict[str, Any] = {"owner": failed.owner, "cls": cls.__name__, "name": name}
    if _BORROWED.get(name) in members:  # Another library's method takes other arguments, so there is no edit.
        meant = _BORROWED[name]
        return ctx.finding("borrowed", fixes=[ctx.fix("use", meant=meant, **slots)], meant=meant, **slots)
    likeness = 0.6 if _is_enumeration(cls) else 0.75  # An enumeration has few members, and they differ widely.
    meant = nearest_name(name, members, likeness) or next((member for member in members if name in member), "")
    if not meant:
        return ctx.finding("listing", members=", ".join(map(code, members[:_MAX_LISTED])), **slots)
    changes = []
    if (failed.call is None) == _is_property(cls, meant):
        for use in namesakes(ctx, failed):
            if use.text == failed.text or type(ctx.value(use.owner)) is type(owner):
                changes.append(edits.rename(use, meant))
    return ctx.finding(fixes=[ctx.fix("use", changes, meant=meant, **slots)], meant=meant, **slots)


def _is_enumeration(cls: type) -> bool:
    return "_member_names_" in live.class_attributes(cls)


def _members(cls: type) -> List[str]:
    """Return the members of CNTK's Python classes, or else those of the C++ class."""
    if _is_enumeration(cls):
        return list(live.class_attributes(cls)["_member_names_"])
    own = [base for base in cls.__mro__ if live.package_of(base) == "cntk"]
    bases = [base for base in own if base.__module__ != "cntk.cntk_py"] or own
    names = [name for base in bases for name in live.class_attributes(base) if name[0] != "_"]
    if cls.__name__ == "Function":
        names += ["shape", "dtype", "dynamic_axes"]  # It takes these from its output.
    return list(dict.fromkeys(names))


def _is_property(cls: type, name: str) -> bool:
    found = next(
        (live.class_attributes(base)[name] for base in cls.__mro__ if name in live.class_attributes(base)), None
    )
    return not (callable(found) or live.is_a(found, staticmethod, classmethod))
