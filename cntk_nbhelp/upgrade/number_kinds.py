"""Tell from the code alone whether an expression holds whole numbers or floats, on every path that leads to it."""

import re
from typing import Dict, Iterable, Optional

from cntk_nbhelp.catalog.signatures import last_name
from cntk_nbhelp.semantic.bindings import Binding
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.flow import receiving_parameters

from .kinds import MINIBATCH_DATA, NODE, kind_of
from .reaching import is_update, setters
from .usage import Usage

WHOLE, FLOAT = "whole", "float"  # An array or a list is of the kind of its items, and a graph node counts as a float.
MAX_DEPTH = 40

# These are the names of functions, methods and attributes of Python, NumPy and CNTK.
_KINDS = {
    WHOLE: "len int ord range xrange shape size ndim randint randrange permutation argmax argmin argsort "
    "num_samples num_sequences total_number_of_samples_seen previous_minibatch_sample_count",
    FLOAT: "float float32 float64 double mean average std var median norm sqrt exp log log2 log10 sin cos tan tanh "
    "hypot floor ceil round pi e inf rand randn random random_sample normal uniform gauss linspace logspace time clock "
    "eval test_minibatch previous_minibatch_loss_average previous_minibatch_evaluation_average total_seconds",
}
_KIND_BY_NAME = {name: kind for kind, names in _KINDS.items() for name in names.split()}
_DATA_LIBRARIES = ("PIL", "cntk", "cv2", "mtrand", "numpy", "pandas", "pylab", "scipy")
_PYTHON = ("builtins", "copy", "datetime", "future", "math", "past", "random", "six", "statistics", "time")
_LIBRARIES = (*_DATA_LIBRARIES, *_PYTHON)
# Settings have these names too, so as members they count only on what a library made.
_COMMON_WORDS = ("size", "num_samples", "num_sequences", "len", "int", "ord", "range", "time", "clock", "e")
# Any other name in the table is a library's only when it is called.
_PROPERTIES = (
    *("shape", "size", "ndim", "pi", "e", "inf", "num_samples", "num_sequences", "total_number_of_samples_seen"),
    *("previous_minibatch_sample_count", "previous_minibatch_loss_average", "previous_minibatch_evaluation_average"),
)
_DTYPE = re.compile(r"(float\d*_?|double|[fd]\d?)|u?int(\d*|[_cp])")
_FLOAT_BY_DEFAULT = ("zeros", "ones", "empty", "eye", "identity", "loadtxt", "genfromtxt")
_DTYPE_POSITIONS = {"astype": 0, "array": 1, **dict.fromkeys(_FLOAT_BY_DEFAULT, 1)}
_OF_FIRST = (
    *("array", "asarray", "reshape", "ravel", "flatten", "copy", "squeeze", "transpose", "abs", "prod", "ptp", "sum"),
    *("list", "sorted", "reversed", "repeat", "tile", "concatenate", "vstack", "hstack", "stack", "cumsum"),
)
_OF_ALL = ("min", "max", "minimum", "maximum", "arange", "dot", "clip", "pow")
_ADDING = ("append", "extend", "insert")
_ARITHMETIC = ("+", "-", "*", "/", "//", "%", "**")


class NumberKinds:
    def __init__(self, usage: Usage) -> None:
        self._usage = usage
        self._known: Dict[Expr, Optional[str]] = {}
        self._depth = 0

    def kind_of(self, code: Optional[Expr]) -> Optional[str]:
        """Return WHOLE or FLOAT, or None if it cannot be told."""
        if code is None or self._depth > MAX_DEPTH:
            return None
        if code not in self._known:
            self._known[code] = None  # This ends a question that leads back to itself.
            self._depth += 1
            self._known[code] = self._work_out(code) or (FLOAT if kind_of(code, self._usage) == NODE else None)
            self._depth -= 1
        return self._known[code]

    def _work_out(self, code: Expr) -> Optional[str]:
        if code.is_literal:
            return {int: WHOLE, float: FLOAT}.get(type(code.value))
        if code.operator == "**" and code.operands[1].operator == "-":
            return FLOAT
        if code.operator in _ARITHMETIC:
            return _mixed(map(self.kind_of, code.operands))
        if code.is_call:
            return self._of_call(code)
        if code.kind == "conditional":
            return _agreed(map(self.kind_of, code.children[1:]))
        if code.is_subscript:
            return self.kind_of(code.owner) or (self.kind_of(code.origin) if code.origin.is_literal else None)
        if code.items or code.element:
            return _agreed(map(self.kind_of, code.items or code.children[:1]))
        if code.is_attribute and code.spelling == "T":
            return self.kind_of(code.owner)
        bindings = setters(code, self._usage) if code.is_reference else []
        is_imported = bindings[0].target.is_import if bindings and code.is_name else _is_module_member(code)
        if is_imported or (code.is_attribute and not bindings):
            name = self._library_name(code)
            is_scalar = name == "shape" and code.holder is not None and code.holder.operator in _ARITHMETIC
            return _KIND_BY_NAME[name] if name in _PROPERTIES and not is_scalar else None
        if not bindings:
            return None
        # A float that is added to a total makes it one, whatever it started as.
        updates = [each for each in bindings if is_update(each.target)]
        if any(self.kind_of(each.target.statement.operands[-1]) == FLOAT for each in updates):
            return FLOAT
        kind = _agreed(self._of_binding(each) for each in bindings if each not in updates)
        return kind if kind == FLOAT or (all(map(self._stays_whole, updates)) and not self._is_filled(code)) else None

    def _library_name(self, code: Expr) -> str:
        """Return a library's name for what it calls or reads, or nothing if that may be the user's own."""
        function = code.function
        if _package(function) in _LIBRARIES:
            return last_name(function.target)
        if _is_module_member(function):
            return ""
        if function.owner is None:  # A name that nothing sets comes from a `*`, or is one of Python 2's builtins.
            return "" if function.binding else function.spelling
        is_telling = function.spelling not in _COMMON_WORDS or self._is_library_data(function.owner)
        return function.spelling if is_telling else ""

    def _is_library_data(self, code: Expr) -> bool:
        """Return whether it is an array, or another object that a library made."""
        origin = code.origin
        if self.kind_of(code) or kind_of(code, self._usage) == MINIBATCH_DATA or _package(origin) in _DATA_LIBRARIES:
            return True
        root = next(origin.find("name"), origin)  # This is the `image` of `image.convert('L')`.
        return _package(root.origin) in _DATA_LIBRARIES

    def _is_filled(self, code: Expr) -> bool:
        """Return whether it may be a list that is given other items after it was made."""
        holders = (
            each.parent
            for each in self._usage.find(code.kind, code.spelling)
            if each.parent and each.parent.owner == each
        )
        return any(each.spelling in _ADDING or (each.is_subscript and each.is_assigned) for each in holders)

    def _stays_whole(self, update: Binding) -> bool:
        """Return whether an update keeps a number whole.

        A tally does not count: one that is divided is mostly meant to give a fraction.
        """
        statement = update.target.statement
        return statement.operator != "+=" and self.kind_of(statement.operands[-1]) == WHOLE

    def _of_binding(self, binding: Binding) -> Optional[str]:
        target, looped = binding.target, binding.iterable
        if target.is_parameter and target.parent:
            return _agreed(self.kind_of(_passed(target, call)) for call in target.parent.callers)
        if looped and binding.unpacked and looped.spelling in ("enumerate", "zip"):
            place = binding.unpacked[0]
            if looped.spelling == "enumerate":  # Its first item is the count.
                place -= 1
            return WHOLE if place < 0 else self.kind_of(looped.argument(place))
        whole = looped or binding.value
        return self.kind_of(whole) or (self.kind_of(binding.source) if binding.unpacked else None)

    def _of_call(self, call: Expr) -> Optional[str]:
        function = call.definition
        if function:
            return _agreed(map(self.kind_of, function.results))
        name = self._library_name(call)
        dtype = call.argument(_DTYPE_POSITIONS.get(name), "dtype")
        if dtype and (name != "eye" or call.keywords):
            return _of_dtype(dtype)
        given = [call.receiver] if call.receiver and call.is_method_call(name) else call.positional
        if name in (*_OF_FIRST, *_OF_ALL):
            kind = _mixed(map(self.kind_of, given if name in _OF_ALL else given[:1]))
            return None if name == "sum" and kind == WHOLE else kind  # This is a tally.
        return FLOAT if name in _FLOAT_BY_DEFAULT else _KIND_BY_NAME.get(name)


def _package(code: Expr) -> str:
    return code.target.partition(".")[0] if code.is_resolved else ""


def _is_module_member(code: Expr) -> bool:
    """Return whether it is taken straight from an imported module, as `cfg.size` is and `data.X.size` is not."""
    return code.is_resolved and code.target.count(".") == 1


def _of_dtype(dtype: Expr) -> Optional[str]:
    """Return the kind of a type that is given by NumPy's or Python's name for it."""
    origin = dtype.origin
    if origin.is_call_of("numpy.dtype") and origin.arguments:
        return _of_dtype(origin.arguments[0])
    found = _DTYPE.fullmatch(str(origin.value) if origin.is_literal else last_name(origin.target) or origin.spelling)
    is_variable = origin.is_name and origin.binding is not None and _package(origin) not in _LIBRARIES
    if not found or is_variable:
        return None
    return FLOAT if found.group(1) else WHOLE


def _passed(parameter: Expr, call: Expr) -> Optional[Expr]:
    """Return the argument that a call gives a parameter, or else its default. None means that it is unknown."""
    parameters = receiving_parameters(call)
    if parameter not in parameters or call.starred():
        return None
    return call.argument(parameters.index(parameter), parameter.spelling) or parameter.default


def _agreed(kinds: Iterable[Optional[str]]) -> Optional[str]:
    """Return the kind that all share, or None."""
    found = set(kinds)
    return found.pop() if len(found) == 1 else None


def _mixed(kinds: Iterable[Optional[str]]) -> Optional[str]:
    """Return the kind of arithmetic on these kinds: one float makes it a float."""
    found = set(kinds)
    return FLOAT if FLOAT in found else _agreed(found)
