"""Look up the names and parameters of CNTK 2.7, in a table that `tools/api_tables.py` generates."""

import functools
import inspect
import os
from typing import Any, Dict, List, NamedTuple, Optional, Sequence

# These modules reuse names from elsewhere in CNTK: `sequence.reduce_sum` is not `reduce_sum`.
_SEPARATE_MODULES = ("sequence", "random", "transforms")
_ALIASES = {"StreamDefs": "Record"}


class Signature(NamedTuple):
    names: Sequence[str]  # These are in order, without `self`.
    required: int
    positional: int  # Only this many can be passed by position.
    is_open: bool  # It has `*args` or `**kwargs`.

    def position_of(self, name: str) -> Optional[int]:
        return self.names.index(name) if name in self.names[: self.positional] else None

    def shown(self, function: str) -> str:
        """Return the signature as a card writes it, such as `f(x, axis=…)`."""
        parameters = [name if at < self.required else f"{name}=…" for at, name in enumerate(self.names)]
        return f"{function}({', '.join(parameters)})"


def last_name(path: str) -> str:
    return path.rpartition(".")[2]


@functools.lru_cache(maxsize=None)
def signature_of(target: str) -> Optional[Signature]:
    return parse_signature(_table()[target]) if target in _table() else None


def parameters_of(function: Any) -> str:
    """Return a function's parameters as the table has them: `x axis= *rest`, where `=` marks one with a default."""
    parameters = inspect.signature(function).parameters.values() if inspect.isfunction(function) else ()
    words = (str(each) if each.default is each.empty else each.name + "=" for each in parameters)
    return " ".join(word.partition(":")[0] for word in words if word != "self")


def parse_signature(parameters: str) -> Signature:
    """Return the signature for parameters in the form that `parameters_of` gives."""
    words = parameters.split()
    named = [word for word in words if not word.startswith("*")]
    positional = next((at for at, word in enumerate(words) if word.startswith("*")), len(words))
    required = sum(not word.endswith("=") for word in named)
    return Signature([word.rstrip("=") for word in named], required, positional, len(named) < len(words))


def is_known(target: str) -> bool:
    return target in _table()


def own_name(path: str) -> str:
    """Return the one name that rules use for a dotted name in CNTK, or nothing if 2.7 has no such thing.

    `cntk.ops.splice` is `cntk.splice`, and `cntk.ops.functions.Function.load` is `cntk.Function.load`.
    """
    owner, _, name = path.rpartition(".")
    if last_name(owner)[:1].isupper():
        member = f"{own_name(owner)}.{name}"
        return member if is_known(member) else ""
    candidates = [each for each in with_last_name(_ALIASES.get(name, name)) if not is_method(each)]
    fitting = [each for each in candidates if _separate_module(each) == _separate_module(path)]
    return next(iter(fitting or candidates), "")


def is_method(target: str) -> bool:
    return last_name(target.rpartition(".")[0])[:1].isupper()


def with_last_name(name: str) -> List[str]:
    """Return the functions, classes and methods that have this name, the most used first."""
    return _by_last_name().get(name, [])


def takes_keyword(function: str, keyword: str) -> bool:
    """Return whether every function with this last name has the parameter."""
    signatures = [signature_of(target) for target in with_last_name(function) if not is_method(target)]
    return bool(signatures) and all(each and keyword in each.names for each in signatures)


def _separate_module(path: str) -> str:
    module = last_name(path.rpartition(".")[0])
    return module if module in _SEPARATE_MODULES else ""


@functools.lru_cache(maxsize=None)
def _table() -> Dict[str, str]:
    with open(os.path.join(os.path.dirname(__file__), "signatures.txt"), encoding="utf-8") as stream:
        rows = (line.rstrip().partition(" ") for line in stream if not line.startswith("#"))
        return {target: parameters for target, _, parameters in rows}


@functools.lru_cache(maxsize=None)
def _by_last_name() -> Dict[str, List[str]]:
    index: Dict[str, List[str]] = {}
    for target in _table():
        index.setdefault(last_name(target), []).append(target)
    return index
