"""Follow an import into one of the user's own modules."""

import re
from typing import TYPE_CHECKING, Any, Iterator, List, Mapping, Optional, Sequence, Set

from cntk_nbhelp.syntax.cells import Module

from .bindings import SCOPES, Binding, bindings_in
from .expr import Expr

if TYPE_CHECKING:
    from .program import Program

_MAX_IMPORTS = 10  # Modules may hand a name to each other in a circle.


def import_path(alias: Expr) -> str:
    """Return the full dotted name of what an import binds, or for a `*` that of its module."""
    dots = re.match(r"from\s*(\.+)", alias.parent.text) if alias.parent else None
    if dots is None or not isinstance(alias.cell, Module):
        return alias.node.path
    package = alias.cell.name.split(".")
    levels = len(dots.group(1))
    if alias.cell.is_package:
        levels -= 1
    return ".".join(filter(None, [*package[: len(package) - levels], alias.node.path]))


def module_named(expr: Expr) -> Optional[Module]:
    """Return the user's module that an import, a name or a dotted name stands for."""
    modules = expr.program.history.modules
    return modules.get(_dotted_name(expr)) if modules else None


def followed(use: Expr, found: Optional[Binding]) -> Optional[Binding]:
    """Return the binding in a module of the user's that a use sees, or else `found`, the one in its own file."""
    if found is None and use.is_attribute:
        module = module_named(use.children[0])
        return (_set_from_outside(use, module) or _member(use.program, module, use.spelling, 0)) if module else None
    if not use.is_name or (found and found.target.enclosing("def", "lambda", "comprehension", "class")):
        return _imported(found, 0)
    outside = _set_from_outside(use, use.cell) if isinstance(use.cell, Module) else None
    return outside or _starred(use.program.resolver.stars_at(use), use.spelling, found, 0) or _imported(found, 0)


def is_module_global(binding: Binding) -> bool:
    """Return whether it sets a global of one of the user's modules, in that module or as `config.N = 5`."""
    target = binding.target
    if target.owner:
        return target.is_attribute and bool(target.program.history.modules) and module_named(target.owner) is not None
    return isinstance(target.cell, Module) and not target.enclosing(*SCOPES, "comprehension")


def uses_of_module_global(binding: Binding) -> Iterator[Expr]:
    """Yield each place that reads a module's global: as `N` there, and elsewhere as `config.N` or as imported."""
    program, name = binding.target.program, binding.target.spelling
    names = _names_for(binding.target)
    for root in program.cells_with(*names):
        for use in (*root.find("name", *names), *root.find("attribute", name)):
            if not use.is_assigned and use.binding and use.binding.target == binding.target:
                yield use


def calls_of(definition: Expr, *other_spellings: str) -> List[Expr]:
    """Return the calls of a `def` or class under any name that it is imported by, and none of a namesake's."""
    program = definition.program
    if not program.history.modules or definition.enclosing(*SCOPES):
        return list(program.calls_spelled(definition.spelling, *other_spellings))
    calls = program.calls_spelled(*_names_for(definition), *other_spellings)
    return [call for call in calls if call.spelling in other_spellings or not _is_namesake(call, definition)]


def defined_in(program: "Program", module_name: object, name: str) -> Optional[Binding]:
    """Return what last set a global of the notebook or of one of the user's modules, given a `__module__`."""
    if module_name == "__main__":
        return program.scopes.latest(name)
    module = program.history.modules.get(module_name) if type(module_name) is str else None
    return _member(program, module, name, 0) if module else None


def _is_namesake(call: Expr, definition: Expr) -> bool:
    """Return whether a call is of something other than the definition, although it has one of its names."""
    binding = call.function.binding
    if binding is None or binding.target.kind not in ("def", "class"):
        return call.spelling != definition.spelling
    return binding.target.cell.file != definition.cell.file


def _names_for(target: Expr) -> Set[str]:
    """Return a global's own name, and those that `from module import name as other` gives it."""
    name = target.spelling
    aliases = (alias for root in target.program.cells_with(name) for alias in root.find("alias"))
    return {name, *(alias.spelling for alias in aliases if alias.node.path.endswith(f".{name}"))}


def _set_from_outside(use: Expr, module: Module) -> Optional[Binding]:
    """Return the `config.N = 5` in a cell that had replaced a global of the module when it was used."""
    if use.cell.file and not use.enclosing("def", "lambda"):
        return None  # It ran during the import.
    when = use.call_stack[-1]
    for cell in use.program.runs([use.spelling]):
        if use.spelling not in cell.settable_words:
            continue
        for found in reversed(list(bindings_in(use.program.root(cell)))):
            owner = found.target.owner if found.target.is_attribute and found.target.spelling == use.spelling else None
            is_earlier = bool(when.cell.file) or (found.value or found.target).precedes(when)
            if owner and is_earlier and module_named(owner) is module:
                return found
    return None


def _member(program: "Program", module: Module, name: str, depth: int) -> Optional[Binding]:
    """Return what last set a global of the module, there or in one that it imports."""
    if depth > _MAX_IMPORTS:
        return None
    last = next((each for each in program.scopes.bindings(name, within=module) if not each.target.was_skipped), None)
    stars = [each.target for each in program.scopes.bindings("", within=module)]
    return _starred(stars, name, last, depth + 1) or _imported(last, depth + 1)


def _imported(found: Optional[Binding], depth: int) -> Optional[Binding]:
    """Return the binding in the user's module that a `from module import name` leads to, or else `found`."""
    if found is None or not found.target.is_import or module_named(found.target):
        return found
    program = found.target.program
    holder, _, name = import_path(found.target).rpartition(".")
    module = program.history.modules.get(holder)
    return (module and _member(program, module, name, depth)) or found


def _starred(stars: Sequence[Expr], name: str, found: Optional[Binding], depth: int) -> Optional[Binding]:
    """Return the binding that the latest `import *` has brought in, unless `found` came after it."""
    for star in stars:
        module = module_named(star) if found is None or found.target.precedes(star) else None
        is_exported = module and _exports(star.program.globals_of(module), name)
        member = _member(star.program, module, name, depth) if module and is_exported else None
        if member:
            return member
    return None


def _exports(namespace: Mapping[str, Any], name: str) -> bool:
    listed: Any = namespace.get("__all__")
    return name in listed if type(listed) in (list, tuple) else name in namespace and not name.startswith("_")


def _dotted_name(expr: Expr) -> str:
    if expr.is_import:
        return import_path(expr)
    binding = expr.binding if expr.is_name or expr.is_attribute else None
    if binding:
        return import_path(binding.target) if binding.target.is_import else ""
    owner = _dotted_name(expr.children[0]) if expr.is_attribute else ""
    return owner and f"{owner}.{expr.spelling}"
