"""Read the user's own classes: which one an object is of, what it inherits, and which constructors ran for it."""

from typing import Any, Iterator, List, Optional

from cntk_nbhelp.live.objects import is_a, module_of, package_of, type_name
from cntk_nbhelp.live.pure import result_of_call
from cntk_nbhelp.live.values import UNKNOWN, read_attribute

from .bindings import Binding, bindings_in
from .expr import Expr
from .modules import defined_in
from .scopes import bound_in

MAX_CLASSES = 12


def class_named(name: Expr) -> Optional[Expr]:
    """Return the definition of the user's class that a name stands for, or None."""
    binding = name.binding
    return binding.target if binding and binding.target.is_class else None


def lineage(definition: Optional[Expr]) -> List[Expr]:
    """Return a class and those of the user's that it inherits from, in the order in which members are looked up."""
    classes = [definition] if definition else []
    for each in classes:
        heads = (name for child in each.children[:-1] for name in child.parts)
        bases = [base for base in filter(None, map(class_named, heads)) if base not in classes]
        if len(classes) < MAX_CLASSES:
            classes += bases
    return classes


def classes_of(owner: Expr) -> List[Expr]:
    """Return where the members of a class's name, of a call of it, or of `super()` are looked up."""
    if is_super(owner):
        return lineage(owner.enclosing_class)[1:]
    return lineage(class_named(owner.function.origin if owner.function.is_name else owner.function))


def is_super(expr: Expr) -> bool:
    return expr.is_call and expr.function.text == "super"


def member_of(owner: Expr, name: str) -> Optional[Binding]:
    """Return what the body of the owner's class, or of one that it inherits from, sets."""
    return next((found[-1] for found in (bound_in(each, name) for each in classes_of(owner)) if found), None)


def method_of(owner: Expr, name: str, call: Expr) -> Optional[Expr]:
    found = member_of(owner, name)
    return found.target.entered_by(call) if found and found.target.kind == "def" else None


def constructors(instance: Expr) -> Iterator[Expr]:
    """Yield each `__init__` that ran for a call of a class, entered through the call that led to it."""
    constructor = method_of(instance, "__init__", instance) if instance.is_call else None
    for _ in range(MAX_CLASSES):
        if constructor is None:
            return
        yield constructor
        constructor = next((call.definition for call in constructor.find("call", "__init__")), None)


def construction_of(reference: Expr) -> Optional[Expr]:
    """Return the notebook's only call of the class of a live object, for a name that cannot be traced."""
    value = reference.value
    if package_of(type(value)) != "__main__" or is_a(value, type):
        return None
    calls = list(reference.program.calls_spelled(type_name(value)))
    return calls[0] if len(calls) == 1 and class_named(calls[0].function) else None


def live_class_of(reference: Expr) -> Optional[Expr]:
    """Return the definition of the class of a live object."""
    value = reference.value
    binding = defined_in(reference.program, module_of(type(value)), type_name(value))
    return binding.target if binding and binding.target.is_class else None


def length_of(reference: Expr) -> Any:
    """Return the length of the user's object, if its `__len__` only hands on an attribute or the length of one."""
    is_own = package_of(type(reference.value)) not in ("builtins", "numpy")
    methods = (
        found for each in lineage(live_class_of(reference) if is_own else None) for found in bound_in(each, "__len__")
    )
    results = next((method.target.results for method in methods), [])
    if len(results) != 1:
        return UNKNOWN
    counted = results[0].argument(0) if results[0].is_call_of("builtins.len") else None
    member = counted or results[0]
    if not (member.is_attribute and member.children[0].is_name and member.children[0].is_local):
        return UNKNOWN
    value = read_attribute(reference.value, member.spelling)
    return result_of_call(len, [value]) if counted else value


def set_by_methods(definition: Expr, key: str) -> List[Binding]:
    """Return where the methods of a class set an attribute, such as `self.z`."""
    return [found for method in definition.find("def") for found in bindings_in(method) if found.key == key]
