"""Tell apart the few kinds of object that decide whether a call or a member is in an old form."""

from typing import Optional

from cntk_nbhelp.catalog.api_names import api_names
from cntk_nbhelp.catalog.signatures import last_name
from cntk_nbhelp.live.objects import is_cntk
from cntk_nbhelp.semantic.expr import Expr

from .usage import Usage

NODE = "Function"
LEARNER = "Learner"
MINIBATCH_DATA = "MinibatchData"
LIST = "list"
FOREIGN = "another module's"
RIVAL = "another library's, whose objects have an `eval` or a `forward` too"

MAX_DEPTH = 10

# Any other module may be the user's own, and return CNTK's models.
_RIVALS = ("caffe", "chainer", "keras", "mxnet", "pandas", "sympy", "tensorflow", "theano", "torch")


def kind_of(code: Expr, usage: Usage, depth: int = MAX_DEPTH) -> Optional[str]:
    """Return one of the kinds above, or None if it cannot be told. A list of learners counts as a learner."""
    value = code.value
    if type(value) in (list, tuple):
        return LEARNER if value and is_cntk(value[0], LEARNER) else LIST
    live = next((kind for kind in (NODE, LEARNER, MINIBATCH_DATA) if is_cntk(value, kind)), None)
    if live or not depth:
        return live
    origin = code.origin
    if origin.is_list or origin.is_tuple or origin.element:
        return LEARNER if origin.children and kind_of(origin.children[0], usage, depth - 1) == LEARNER else LIST
    if origin.operands:
        return NODE if any(kind_of(part, usage, depth - 1) == NODE for part in origin.operands) else None
    if origin.owner and origin.is_subscript:
        return MINIBATCH_DATA if origin.owner.origin.is_method_call("next_minibatch") else None
    use = usage.uses.get(origin.function)
    if use:
        name = last_name(use.route.path)
        return LEARNER if name in api_names().exports["cntk.learners"] or name.endswith("_learner") else NODE
    if origin.is_call:  # This applies a layer, or calls a method such as `clone`.
        kind = kind_of(origin.receiver or origin.function, usage, depth - 1)
        return kind if kind in (NODE, FOREIGN, RIVAL) else None
    package = origin.target.partition(".")[0] if origin.is_resolved else ""
    if package in _RIVALS:
        return RIVAL
    return None if package in ("", "cntk", "builtins") else FOREIGN
