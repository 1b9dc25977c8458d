"""Fill the slots in an entry's sentences with the user's own names and numbers. `docs/rules.md` lists the forms."""

import re
from typing import Any, Callable, Mapping

from cntk_nbhelp.live.descriptions import shape_text
from cntk_nbhelp.live.objects import is_cntk
from cntk_nbhelp.prose import code, counted, listed
from cntk_nbhelp.syntax.changes import ref
from cntk_nbhelp.syntax.code import Code

SLOT = re.compile(r"\{(?P<name>[a-z_]\w*)(?:\.(?P<part>text|where))?(?::(?P<form>#[A-Za-z ]+|\d+))?\}")
_LIBRARY_NAME = re.compile(r"\{((?:cntk|numpy|scipy|os)\.[\w.]+)\}")
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")


def worded(template: str, slots: Mapping[str, Any], label: Callable[[Any], str]) -> str:
    """Return the template's sentences, without each one that has a slot whose value is None."""
    sentences = _SENTENCE_END.split(_with_library_names(" ".join(template.split())))
    known = (each for each in sentences if all(slots[slot["name"]] is not None for slot in SLOT.finditer(each)))
    text = SLOT.sub(lambda slot: _prose(slots[slot["name"]], slot["part"], slot["form"] or "", label), " ".join(known))
    return text.strip()


def written(template: str, slots: Mapping[str, Any]) -> str:
    """Return a template of code, in which an expression stands as its own text."""

    def source(value: Any) -> str:
        return value.text if isinstance(value, Code) else str(value)

    return SLOT.sub(lambda slot: source(slots[slot["name"]]), _with_library_names(template))


def _with_library_names(template: str) -> str:
    return _LIBRARY_NAME.sub(lambda name: ref(name.group(1)), template)


def _prose(value: Any, part: str, form: str, label: Callable[[Any], str]) -> str:
    """Return a slot's value as it is written in a sentence."""
    if part == "where":
        return value.where
    if form.startswith("#"):
        return counted(value, form[1:])
    if is_cntk(value):
        return label(value)
    if type(value) is list:
        return listed(_prose(item, part, form, label) for item in value)
    if isinstance(value, Code):
        span = code(value.text, int(form)) if form else code(value.text)
        return span.strip("`") if part == "text" else span
    return shape_text(value) if type(value) is tuple else str(value)
