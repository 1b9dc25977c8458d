"""Names a graph node that no variable of the user's holds, by way of a model that one does."""

import re
from itertools import islice
from typing import Any, Iterable, Iterator, Optional

from cntk_nbhelp.live.objects import is_cntk, same
from cntk_nbhelp.prose import code

from .names import Named

MAX_MODELS = 40
UID = re.compile(r"\b(?:[A-Z][A-Za-z]{0,40}\d{1,12}_Output_\d{1,4}|(?:Input|Parameter|Constant|Placeholder)\d{1,12})\b")

_PARTS_OF_TRAINER = ("model", "loss_function", "evaluation_function")


def models_among(variables: Iterable[Named]) -> Iterator[Named]:
    """Yield the Functions that have a name, and those of the trainers that have one."""
    return islice(_models(variables), MAX_MODELS)


def _models(variables: Iterable[Named]) -> Iterator[Named]:
    for name, value in variables:
        if is_cntk(value, "Function") and not is_cntk(value, "UserFunction"):
            yield name, value
        elif is_cntk(value, "Trainer"):
            parts = ((f"{name}.{part}", getattr(value, part)) for part in _PARTS_OF_TRAINER)
            yield from (part for part in parts if is_cntk(part[1], "Function"))


def member_name(variable: Any, name: str, model: Any) -> Optional[str]:
    """Return an expression such as `loaded.arguments[1]`, or None if the model does not list the variable."""
    lists = (("is_output", "outputs"), ("is_parameter", "parameters"), ("is_constant", "constants"))
    listing = next((listing for test, listing in lists if getattr(variable, test)), "arguments")
    place = next((place for place, own in enumerate(getattr(model, listing)) if same(own, variable)), None)
    return None if place is None else f"{name}.{listing}[{place}]"


def own_name(variable: Any) -> str:
    """Return the name that the variable was given in CNTK, or "".

    Export to ONNX gives an unnamed node its uid as a name, which does not count.
    """
    return "" if UID.fullmatch(variable.name) else str(variable.name)


def kind_label(variable: Any) -> str:
    """Return words for the sort of node that it is, for use when it has no name at all."""
    if variable.is_output:
        return f"the result of {code(variable.owner.op_name)}"
    kinds = (("is_input", "input"), ("is_parameter", "parameter"), ("is_constant", "constant"))
    return "an unnamed " + next((kind for test, kind in kinds if getattr(variable, test)), "placeholder")
