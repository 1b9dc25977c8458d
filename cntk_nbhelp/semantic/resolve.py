"""Find out whose a name is, however it was imported, aliased, stored or passed on."""

import builtins
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import TYPE_CHECKING, Any, Dict, List, NamedTuple, Optional

from cntk_nbhelp.catalog.api_names import api_names
from cntk_nbhelp.catalog.signatures import is_known, is_method, own_name, with_last_name
from cntk_nbhelp.live.modules import is_own
from cntk_nbhelp.live.objects import attributes, bases_of, is_a, is_cntk, package_of, type_name
from cntk_nbhelp.live.values import UNKNOWN
from cntk_nbhelp.syntax.cells import Cell

from .classes import member_of
from .expr import Expr
from .memo import Memo

if TYPE_CHECKING:
    from .program import Program

MAX_DEPTH = 40


class Resolution(NamedTuple):
    """The library's own dotted name for something, and whether that is more than a guess."""

    path: str  # This is empty for what is the user's own, and for what is not known.
    is_sure: bool = True

    @property
    def package(self) -> str:
        return self.path.partition(".")[0]


OWN = Resolution("")
UNRESOLVED = Resolution("", is_sure=False)


class Resolver:
    """Resolves names by the live object where there is one, else by the imports, and last of all by the spelling."""

    def __init__(self, program: "Program") -> None:
        self._program = program
        self._known: Memo[Resolution] = Memo(MAX_DEPTH)
        self._stars: Dict[Optional[Cell], List[Expr]] = {}

    def resolve(self, expr: Expr) -> Resolution:
        return self._known.answer(expr, self._resolve, UNRESOLVED)

    def is_namespace(self, expr: Expr) -> bool:
        """Return whether it is a module or class of a library, as opposed to an object."""
        return expr.kind in ("name", "attribute") and bool(self.resolve(expr).path) and not self._is_object(expr)

    def _resolve(self, expr: Expr) -> Resolution:
        if expr.is_import:
            return _imported(expr.node.path)
        if expr.kind not in ("name", "attribute", "subscript", "conditional"):
            return OWN
        live = self._live(expr)
        if live and (live == OWN or live.package == "cntk"):
            return live
        written = self._written(expr)
        # Other libraries define things in private modules, so the name that they were imported by is the better one.
        return live if live and (written.package in ("", "cntk") or not written.is_sure) else written

    # By the live object

    def _live(self, expr: Expr) -> Optional[Resolution]:
        """Return the resolution that the live object gives, or None if there is no such object."""
        first = next(expr.find("name"), None)
        if first is None or (not first.is_local and self._program.scopes.was_set_since(first)):
            return None
        value, holder = expr.value, expr.children[0].value if expr.is_attribute else UNKNOWN
        resolution = None if value is UNKNOWN else _resolution_of(value)
        if resolution == OWN or holder is UNKNOWN or is_a(holder, ModuleType):
            return resolution
        return _member_of_live(holder, expr.spelling) or resolution

    def _is_object(self, expr: Expr) -> bool:
        value = expr.value
        return is_method(self.resolve(expr).path) if value is UNKNOWN else not is_a(value, ModuleType, type)

    # By the source

    def _written(self, expr: Expr) -> Resolution:
        """Return the resolution that the source gives."""
        origin = expr.origin
        if origin != expr:
            return self.resolve(origin)
        if expr.is_attribute:
            return self._member(expr.children[0], expr.spelling)
        if not expr.is_name:
            return UNRESOLVED
        binding = expr.binding
        if binding is None:
            return self._unbound(expr)
        return self.resolve(binding.target) if binding.target.kind in ("alias", "def", "class") else UNRESOLVED

    def _unbound(self, name: Expr) -> Resolution:
        """Return the resolution of a name that no statement sets, and so is a builtin or comes from an `import *`."""
        if self.is_builtin(name):
            return Resolution(f"builtins.{name.spelling}")
        star = self.star_providing(name)
        if star is None:
            return Resolution(own_name(f"cntk.{name.spelling}"), is_sure=False)
        later = [other for other in self.stars_at(name) if star.precedes(other)]
        return _imported(f"{_module_of(star)}.{name.spelling}")._replace(is_sure=all(map(is_from_cntk, later)))

    def is_builtin(self, name: Expr) -> bool:
        """Return whether a name that no statement sets is Python's. `from cntk import *` hides `abs` and others."""
        if name.spelling not in vars(builtins):
            return False
        return not own_name(f"cntk.{name.spelling}") or self.star_providing(name) is None

    def stars_at(self, place: Expr) -> List[Expr]:
        """Return the `*` of each import, from any library, that is in effect at a place; latest first."""
        script = place.cell if place.cell.file else None
        if script not in self._stars:
            self._stars[script] = [each.target for each in self._program.scopes.bindings("", within=script)]
        is_read_later = place.enclosing("def", "lambda") is not None or (place.cell.order < 0 and not script)
        return [star for star in self._stars[script] if is_read_later or star.precedes(place)]

    def star_providing(self, name: Expr) -> Optional[Expr]:
        """Return the latest `*` that brings a name in from CNTK 2.7. Each module provides only what it exports."""
        stars = filter(is_from_cntk, self.stars_at(name))
        return next((star for star in stars if name.spelling in api_names().exports.get(_module_of(star), ())), None)

    def _member(self, owner: Expr, name: str) -> Resolution:
        """Return the resolution of an attribute, going by what its owner resolves to."""
        made = owner.origin
        holder = self.resolve(made.function)
        if holder.path and not made.is_call and not is_method(holder.path):
            return _imported(f"{holder.path}.{name}")._replace(is_sure=holder.is_sure)
        if is_known(f"{holder.path}.{name}"):
            return Resolution(f"{holder.path}.{name}", holder.is_sure)
        if holder.package == "cntk" and is_known(f"cntk.Function.{name}"):
            return Resolution(f"cntk.Function.{name}", holder.is_sure)
        is_other_library = holder.package not in ("", "cntk", "builtins")
        if is_other_library or member_of(made, name) or made.kind in ("literal", "list", "dict"):
            return OWN
        return Resolution(next(filter(is_method, with_last_name(name)), ""), is_sure=False)


def is_from_cntk(alias: Expr) -> bool:
    return alias.node.path.partition(".")[0] == "cntk"


def _module_of(star: Expr) -> str:
    """Return the module of 2.7 that a `*` import names, or the one that has taken its place."""
    return api_names().follow(star.node.path, []).path


def _imported(path: str) -> Resolution:
    return Resolution(own_name(path) or path) if path.partition(".")[0] == "cntk" else Resolution(path)


def _resolution_of(value: Any) -> Optional[Resolution]:
    """Return the resolution of a live object, or None if it does not say where it was defined."""
    if is_a(value, ModuleType):
        return Resolution(str(attributes(value).get("__name__", "")))
    if is_a(value, type):
        module, name = vars(type)["__module__"].__get__(value), vars(type)["__name__"].__get__(value)
    elif type(value) in (FunctionType, BuiltinFunctionType):
        module, name = value.__module__, value.__qualname__
    else:
        return OWN if is_cntk(value) or package_of(type(value)) == "__main__" else None
    if "<" in name or (type(module) is str and is_own(module)):
        return OWN
    if type(module) is not str:
        return None
    package = module.partition(".")[0]
    return _imported(f"{module}.{name}") if package == "cntk" else Resolution(f"{package}.{name}")


def _member_of_live(holder: Any, name: str) -> Optional[Resolution]:
    """Return the resolution of a method by the class of its object, and not by the base class that defines it."""
    if is_a(holder, type) or name in attributes(holder):
        return None
    if is_cntk(holder):
        classes = (own_name(f"cntk.{base.__name__}") for base in bases_of(holder) if package_of(base) == "cntk")
        members = [f"{each}.{name}" for each in classes if each]
        return Resolution(next(filter(is_known, members), members[0])) if members else None
    package = package_of(type(holder))
    return None if package in ("__main__", "types") else Resolution(f"{package}.{type_name(holder)}.{name}")
