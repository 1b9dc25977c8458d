"""Match a template against the user's code, by its structure and by what its names resolve to."""

from types import FunctionType
from typing import Dict, List, Mapping, Optional, Union

from cntk_nbhelp.catalog.signatures import own_name
from cntk_nbhelp.live.values import UNKNOWN
from cntk_nbhelp.syntax.code import Code
from cntk_nbhelp.syntax.templates import compact, library_name, placeholder

from .expr import Expr

Parameter = Union[str, int]  # This is a name, or the place of an argument whose name is not known.

_NO_EXPRESSIONS = ("keyword", "star", "pair", "empty")


class CodeMatch:
    """What each part of a template stands for."""

    def __init__(self, template: Code, place: Expr, bound: Mapping[str, Expr]) -> None:
        self.template = template
        self.place = place
        self.bound = dict(bound)  # These are by placeholder.
        self.parts: Dict[Code, Expr] = {}
        self.extras: List[Expr] = []  # These arguments are passed by name, and the template does not speak of them.

    def fits(self, part: Code, code: Expr) -> bool:
        """Return whether the code fits a part of the template, and record what each part and placeholder stands for."""
        self.parts[part] = code
        name, path = placeholder(part), library_name(part)
        if name:
            return code.kind not in _NO_EXPRESSIONS and compact(self.bound.setdefault(name, code)) == compact(code)
        if path:
            return code.refers_to(own_name(path) if path.startswith("cntk.") and own_name(path) else path)
        if part.is_name:
            return (code.is_name and code.spelling == part.spelling) or defined_as(code) == part.spelling
        if part.is_literal:
            return _is_same_constant(part, code)
        if (part.kind, part.node.value, part.node.path) != (code.kind, code.node.value, code.node.path):
            return False
        if part.is_call:
            return self.fits(part.function, code.function) and self._arguments_fit(part, code)
        return len(part.children) == len(code.children) and all(map(self.fits, part.children, code.children))

    def _arguments_fit(self, part: Code, call: Expr) -> bool:
        wanted, passed = by_parameter(part, call), by_parameter(call, call)
        extras = [code for name, code in passed.items() if name not in wanted]
        self.extras += map(call.at, (code.node for code in extras))
        if not all(code in call.keywords.values() for code in extras):
            return False
        return all(name in passed and self.fits(each, call.at(passed[name].node)) for name, each in wanted.items())


def match(template: Code, code: Expr, bound: Mapping[str, Expr]) -> Optional[CodeMatch]:
    """Return how the code fits the template, if it does. `bound` has the placeholders that are already settled."""
    found = CodeMatch(template, code, bound)
    return found if found.fits(template, code) else None


def by_parameter(written: Code, call: Expr) -> Dict[Parameter, Code]:
    """Return the arguments of `written`, named as the function of `call` names them."""
    names = _parameters(call)[: len(written.positional)]
    unnamed = [each for each in written.children[1:] if each.kind != "keyword"]
    arguments: Dict[Parameter, Code] = {names[at] if at < len(names) else at: each for at, each in enumerate(unnamed)}
    arguments.update(written.keywords.items())
    return arguments


def defined_as(code: Expr) -> str:
    """Return the name that a function or class was defined with, however the code has imported it."""
    value = code.value if code.is_name or code.is_attribute else UNKNOWN
    return str(value.__name__) if type(value) is FunctionType or type(value) is type else ""


def _parameters(call: Expr) -> List[str]:
    """Return the names of the positional parameters of the function that a call runs."""
    signature = call.signature
    if signature:
        return list(signature.names[: signature.positional])
    definition = call.definition
    names = [parameter.spelling for parameter in definition.parameters] if definition else []
    end = next((at for at, name in enumerate(names) if name.startswith("*")), None)
    return [name for name in names[:end] if name != "self"]


def _is_same_constant(literal: Code, code: Expr) -> bool:
    """Return whether the code is this constant, or a name for it. `1` is `1.0`, but it is not `True`."""
    written = code.origin if code.is_reference else code
    if not written.is_literal or written.text == literal.text:
        return written.is_literal
    wanted, given = code.program.expression(literal.text).value, written.value
    return wanted is not UNKNOWN and (type(wanted) is bool) == (type(given) is bool) and bool(wanted == given)
