"""Find the trained weights that a variable holds, however deep, without running any code of the user's."""

import functools
import gc
from itertools import islice
from types import FunctionType, MethodType, ModuleType
from typing import Any, Dict, FrozenSet, Hashable, Iterable, Mapping, Set, Tuple

from cntk_nbhelp.live.objects import attributes, identity, is_a, is_cntk, package_of

MAX_OBJECTS = 5_000  # This many are searched for each variable.
MAX_MEMBERS = 500  # This many are read of each container.

_WITHOUT_WEIGHTS = ("builtins", "numpy", "pandas", "scipy", "matplotlib", "IPython", "ipykernel", "cntk_nbhelp")


class TrainedWeights:
    """Finds the trained parameters that each variable holds.

    CNTK counts the writes to each parameter, so no Trainer need be in sight. Loading one does not count. One write may
    be an assignment to `value`, and is taken for training only if some training code has run.
    """

    def __init__(self, namespace: Mapping[str, Any], has_training_run: bool) -> None:
        self._namespace = namespace
        self._least_writes = 1 if has_training_run else 2
        self._found: Dict[str, FrozenSet[Hashable]] = {}

    def held_by(self, name: str) -> FrozenSet[Hashable]:
        if name not in self._found:
            parameters = _parameters_in(self._namespace.get(name))
            trained = (each for each in parameters if each.current_value_time_stamp() >= self._least_writes)
            self._found[name] = frozenset(map(identity, trained))
        return self._found[name]


def _parameters_in(value: Any) -> Iterable[Any]:
    found = [value]
    seen: Set[int] = set()
    for each in islice(found, MAX_OBJECTS):
        if id(each) in seen:
            continue
        seen.add(id(each))
        if is_cntk(each, "Trainer"):
            found += [each.loss_function, each.model]
        elif is_cntk(each, "Parameter"):
            yield each
        elif is_cntk(each, "Function", "Learner") and type(each).__module__ != "cntk.cntk_py":
            if not is_cntk(each, "UserFunction", "UserLearner"):
                yield from each.parameters
        elif not is_cntk(each):
            found += islice(_members(each), MAX_MEMBERS)


def _members(value: Any) -> Iterable[Any]:
    if is_a(value, dict):
        return dict.values(value)
    if is_a(value, list, tuple):
        return list.__iter__(value) if is_a(value, list) else tuple.__iter__(value)
    if type(value) is FunctionType:
        return gc.get_referents(*value.__closure__ or ())  # A cell may be empty, and would then raise.
    if type(value) is MethodType:
        return [value.__self__]
    if type(value) is functools.partial:
        return [value.func, value.args, value.keywords]
    return dict.values(_own_attributes(value))


def named_members(value: Any) -> Iterable[Tuple[str, Any]]:
    """Return its items and attributes, each with the text that selects it, such as `[0]` or `.model`."""
    if is_a(value, dict):
        return ((f"[{key!r}]" if type(key) in (str, int) else "[...]", item) for key, item in dict.items(value))
    if is_a(value, list, tuple):
        return ((f"[{index}]", item) for index, item in enumerate(_members(value)))
    if is_cntk(value, "Trainer"):
        return [(".model", value.model)]
    return ((f".{name}", each) for name, each in dict.items(_own_attributes(value)) if type(name) is str)


def _own_attributes(value: Any) -> Dict[str, Any]:
    is_foreign = package_of(type(value)) in _WITHOUT_WEIGHTS or is_a(value, ModuleType, type)
    return {} if is_foreign else attributes(value)
