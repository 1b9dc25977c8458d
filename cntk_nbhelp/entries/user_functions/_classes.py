"""Go from the user's live classes and functions to their source."""

from types import FunctionType, MethodType
from typing import Any, Iterator, List, Optional

from cntk_nbhelp.ruleapi import ErrorContext, Expr, TextEdit, code, edits, live


def cntk_bases(cls: Any) -> List[str]:
    """Return the names of CNTK's classes that a class of the user's derives from. Anything else has none."""
    is_own = live.is_a(cls, type) and live.package_of(cls) != "cntk"
    return [base.__name__ for base in live.ancestry(cls) if live.package_of(base) == "cntk"] if is_own else []


def subclasses_of(ctx: ErrorContext, base: str) -> List[type]:
    """Return the user's classes that derive from this class of CNTK's."""
    return [value for value in ctx.namespace.values() if type(value) is type and base in cntk_bases(value)]


def own_method(cls: type, name: str) -> Optional[Any]:
    """Return the method that the user's classes define under this name, or None if it is CNTK's."""
    owner = next((base for base in live.ancestry(cls) if name in live.class_attributes(base)), None)
    return None if owner is None or live.package_of(owner) == "cntk" else live.class_attributes(owner)[name]


def plain_function(value: Any) -> Optional[FunctionType]:
    """Return the function behind a method or a callable object."""
    if live.package_of(type(value)) == "__main__":
        value = own_method(type(value), "__call__")
    function = value.__func__ if live.is_a(value, MethodType, staticmethod, classmethod) else value
    return function if live.is_a(function, FunctionType) else None


def function_label(value: Any) -> str:
    """Return what a card calls a function: its qualified name, or "The callback" if it has none."""
    function = plain_function(value)
    if function is None or function.__name__ == "<lambda>":
        return "The callback"
    return code(function.__qualname__.rpartition("<locals>.")[2])


def function_source(ctx: ErrorContext, value: Any) -> Optional[Expr]:
    """Return the `def` of a function or method, or the `lambda` of a cross-validation callback."""
    function = plain_function(value)
    if function is None:
        return None
    if function.__name__ == "<lambda>":
        passed = filter(None, (call["callback"] for call in ctx.calls("cntk.CrossValidationConfig")))
        return next((each.origin for each in passed if each.origin.is_lambda), None)
    *owners, name = function.__qualname__.split(".")
    if owners and owners[-1] != "<locals>":
        return method_in(class_source(ctx, owners[-1]), name)
    return next((each for each in _code_spelled(ctx, name) if each.is_function and not each.enclosing_class), None)


def class_source(ctx: ErrorContext, name: str) -> Optional[Expr]:
    return next((each for each in _code_spelled(ctx, name) if each.is_class), None)


def _code_spelled(ctx: ErrorContext, name: str) -> Iterator[Expr]:
    """Yield all code with this name, latest first."""
    for root in ctx.cells_with(name):
        yield from reversed([part for part in root.parts if part.spelling == name])


def user_function_with(ctx: ErrorContext, method: str, name: str = "") -> Optional[Expr]:
    """Return the class of the user function of this name, or else of the only one that defines this method."""
    sources = [class_source(ctx, cls.__name__) for cls in subclasses_of(ctx, "UserFunction")]
    having = [source for source in sources if source and method_in(source, method)]
    named = [source for source in having if source.spelling == name] or having
    return named[0] if len(named) == 1 else None


def method_in(source: Optional[Expr], name: str) -> Optional[Expr]:
    functions = (part for part in source.parts if part.is_function and part.spelling == name) if source else ()
    return next((each for each in functions if each.enclosing_class == source), None)


def instance_name(method: Optional[Expr]) -> str:
    """Return what a method calls its instance, for an edit inside it."""
    return method.parameters[0].spelling if method and method.parameters else "self"


def is_class_method(method: Expr) -> bool:
    return any(each.refers_to("builtins.classmethod") for each in method.decorators)


def add_methods(source: Expr, *methods: str) -> List[TextEdit]:
    """Return the edit that adds methods to a class, or none if it is written on one line."""
    return [edits.append_to_body(source, "\n" + "\n\n".join(methods))] if source.has_block else []
