"""The tracer follows a value back to the expression that made it, across cells, functions, objects and containers."""

import re
from types import FunctionType
from typing import TYPE_CHECKING, Iterator, List, Optional, Set, Tuple

from . import classes
from .bindings import Binding
from .containers import appended, called_on
from .expr import Expr
from .loops import last_item, yielded_to
from .memo import Memo
from .modules import calls_of, defined_in, module_named
from .scopes import bound_in

if TYPE_CHECKING:
    from .program import Program

MAX_STEPS = 40
MAX_UPSTREAM = 400

_RECORD_MAKERS = ("Record", "SimpleNamespace", "Namespace", "StreamDefs", "namedtuple")


class Tracer:
    def __init__(self, program: "Program") -> None:
        self._program = program
        self._trails: Memo[List[Expr]] = Memo(MAX_STEPS)

    def trail(self, expr: Expr) -> List[Expr]:
        return list(self._trails.answer(expr, self._follow, [expr]))  # A caller may extend its copy.

    def _follow(self, expr: Expr) -> List[Expr]:
        trail = [expr]
        while len(trail) < MAX_STEPS:
            earlier = self._step(trail[-1])
            if earlier is None or earlier in trail:
                break
            trail.append(earlier)
        return trail

    def upstream(self, expr: Expr) -> Iterator[Expr]:
        pending = [expr]
        seen: Set[Tuple[Expr, ...]] = set()
        while pending and len(seen) < MAX_UPSTREAM:
            self._program.check_deadline()
            trail = pending.pop(0).trail
            place = trail[-1].call_stack[:3]
            if place not in seen:
                seen.add(place)
                yield from trail
                made = trail[-1]
                pending += [*made.children, *filter(None, [yielded_to(made)])]
                if made.is_list and len(trail) > 1:
                    pending += appended(made, trail[-2])

    def _step(self, expr: Expr) -> Optional[Expr]:
        """Return the expression that gave this one its value."""
        if classes.is_super(expr):
            method = expr.enclosing_function
            return self._passed_for(method.parameters[0]) if method and method.parameters else None
        if expr.is_call:
            function = self.definition(expr)
            return function and _result_of(function)
        if expr.kind == "conditional":
            test, if_true, if_false = expr.children
            truth = self._program.branches.truth(test)
            if truth is None:
                return None
            return if_true if truth else if_false
        if not expr.is_reference:
            return None
        binding = expr.binding
        if binding:
            return self.source_of(binding)
        if expr.is_subscript:
            holder, index = expr.children
            return self.item(holder, index.value)
        return self._attribute(expr) if expr.is_attribute else None

    def source_of(self, binding: Binding) -> Optional[Expr]:
        """Return the expression that a binding took its value from."""
        if binding.target.is_parameter:
            return self._passed_for(binding.target)
        if binding.iterable:
            return last_item(binding) if self._program.has_finished else None
        value = binding.value
        for index in binding.unpacked:
            value = value and self.item(value, index)
        return value

    # Containers and objects

    def item(self, holder: Expr, key: object) -> Optional[Expr]:
        """Return where an item of a dict, list, tuple or `**keywords` is written."""
        container = holder.origin
        if type(key) is int and -len(container.items) <= key < len(container.items):
            return container.items[key]
        if type(key) not in (str, int):
            return None
        binding = container.binding if container.is_name else None
        if binding and binding.target.spelling.startswith("**"):
            call = self._call_of(binding.target)
            is_recursive = call is not None and call.enclosing_function == binding.target.parent
            return call.argument(None, str(key)) if call and not is_recursive else None
        if container.is_call and container.spelling == "vars" and container.positional:
            return _record_field(container.positional[0].origin, str(key))
        for update in reversed(called_on(container, holder, "update")):
            written = update.keywords.get(str(key)) or self._item_of_first(update, key)
            if written:
                return written
        if container.is_call and container.spelling == "dict":
            return container.argument(None, str(key)) or self._item_of_first(container, key)
        if container.receiver and container.is_call and container.spelling == "copy" and not container.arguments:
            return self.item(container.receiver, key)
        return next((value for name, value in container.pairs if name.is_literal and name.value == key), None)

    def _item_of_first(self, call: Expr, key: object) -> Optional[Expr]:
        """Return an item of the dict that a call copies from."""
        source = call.argument(0)
        return self.item(source, key) if source and source.origin != call else None

    def _attribute(self, expr: Expr) -> Optional[Expr]:
        """Return the code that gave an attribute its value, or the result of its `@property`.

        For `cfg.n`, that is the `3` of `self.n = 3` or of `cfg = Record(n=3)`.
        """
        owner, key = self._instance(expr.children[0]), f"self.{expr.spelling}"
        getter = self.getter(expr)
        if getter:
            return _result_of(getter)
        constructor = next(classes.constructors(owner), None) if expr.spelling in owner.keywords else None
        if constructor and not bound_in(constructor, expr.spelling):  # It goes through `**options` to override one.
            return owner.keywords[expr.spelling]
        assigned = next(filter(None, (bound_in(each, key) for each in classes.constructors(owner))), None)
        member = assigned[-1] if assigned else classes.member_of(owner, expr.spelling)
        member = member or self._set_by_one_method(owner, key)
        return self.source_of(member) if member else _record_field(owner, expr.spelling)

    def _instance(self, reference: Expr) -> Expr:
        """Return what made an object. If the trail ends short of that, as at a loop's variable, its class tells."""
        made = reference.origin
        return (classes.construction_of(reference) or made) if made.is_reference else made

    def _set_by_one_method(self, instance: Expr, key: str) -> Optional[Binding]:
        """Return the one place where a method other than `__init__` sets an attribute, entered by its latest call."""
        lineage = classes.classes_of(instance) if instance.is_call else []
        setters = next(filter(None, (classes.set_by_methods(each, key) for each in lineage)), [])
        method = setters[0].target.enclosing_function if len(setters) == 1 else None
        call = next(iter(method.callers), None) if method else None
        if call is None or setters[0].value is None:
            return None
        if call.enclosing_class in lineage:
            running = (each.caller for each in classes.constructors(instance) if each.contains(call))
            call = call.entered_by(next(running, instance))
        return setters[0]._replace(value=setters[0].value.entered_by(call))

    # The user's functions

    def definition(self, call: Expr) -> Optional[Expr]:
        if call.receiver and not module_named(call.receiver):
            return self._method(call.receiver, call.spelling, call)
        if call.function.kind not in ("name", "call", "attribute", "subscript"):
            return None
        return self._held_function(call)

    def getter(self, expr: Expr) -> Optional[Expr]:
        """Return the method of the user's that reading a `@property` runs."""
        may_be = expr.is_attribute and self._program.mentions("property")
        method = self._method(expr.children[0], expr.spelling, expr) if may_be else None
        return method if method and _is_decorated(method, "property") else None

    def callers(self, function: Expr) -> List[Expr]:
        """Return the calls of a `def`, latest first. An `__init__` is also run by the classes that inherit it."""
        owner = function.enclosing_class if function.spelling == "__init__" else None
        if owner is None:
            return calls_of(function)
        mentioning = (each for root in self._program.cells_with(owner.spelling) for each in root.find("class"))
        heirs = [each.spelling for each in mentioning if owner in classes.lineage(each)[1:]]
        calls = calls_of(owner, *(["__init__", *heirs] if heirs else []))
        return [call for call in calls if call.spelling == owner.spelling or self._runs(call, function)]

    def _runs(self, call: Expr, function: Expr) -> bool:
        return function in (self.definition(call), next(classes.constructors(call), None))

    def _method(self, receiver: Expr, name: str, call: Expr) -> Optional[Expr]:
        if classes.is_super(receiver):
            return classes.method_of(receiver, name, call)
        instance = self._instance(receiver)
        if instance.is_call or classes.class_named(instance):
            method = classes.method_of(instance, name, call)
            is_own = classes.classes_of(instance) or instance.spelling in _RECORD_MAKERS
            return method or (self._held_function(call) if is_own else None)
        methods = (bound_in(each, name) for each in classes.lineage(classes.live_class_of(receiver)))
        return next((found[-1].target.entered_by(call) for found in methods if found), None)

    def _held_function(self, call: Expr) -> Optional[Expr]:
        """Return the `def` or `lambda` that a name, an attribute or an item holds, or its object's `__call__`."""
        if not call.is_call:
            return None
        function = call.function.origin
        if function.is_call:
            return classes.method_of(function, "__call__", call)
        binding = function.binding
        if binding and binding.iterable and type(call.function.value) is FunctionType:
            held = call.function.value  # It is a loop's variable, so only the live function tells which round this is.
            binding = defined_in(self._program, held.__module__, held.__qualname__)
        found = binding.target if binding else function
        return found.entered_by(call) if found.is_function else None

    def _call_of(self, parameter: Expr) -> Optional[Expr]:
        """Return the call through which a parameter's function was entered, or else the latest one."""
        function = parameter.parent or parameter
        owner = function.enclosing_class if function.spelling == "__init__" else None
        call = parameter.caller or next(iter(self.callers(function)), None)
        if call is None:
            return None
        # A generator is resumed by the loop over it.
        if function.yielded and (call.is_reference or call.spelling != function.spelling):
            call = (call.positional[0] if call.is_call_of("builtins.enumerate") else call).origin
        is_named = call.spelling in (function.spelling, owner and owner.spelling) or _iterates(function, call)
        return call if is_named or self._runs(call, function) or _calls_loop_variable(call) else None

    def _passed_for(self, parameter: Expr) -> Optional[Expr]:
        """Return the argument or the default that a parameter was given, or None if that cannot be told."""
        function = parameter.parent
        call = None if parameter.spelling.startswith("*") else self._call_of(parameter)
        if function is None or call is None:
            return None
        instance = _implied_first(function, call)
        position = function.parameters.index(parameter)
        if instance is not None:
            position -= 1
        if position < 0:
            return instance
        passed = call.argument(position, parameter.spelling) or self._spread(call, position)
        return passed or (None if self._may_hide(call) else parameter.default)

    def _spread(self, call: Expr, position: int) -> Optional[Expr]:
        """Return the item of `*values` that lands at a position."""
        spread = call.starred("*")
        return self.item(spread[0], position - len(call.positional)) if spread else None

    def _may_hide(self, call: Expr) -> bool:
        """Return whether something that the call unpacks, and that is not written out, could hold the argument."""
        made = (each.origin for each in call.starred())
        return not all(each.items or each.pairs or (each.spelling == "dict" and not each.positional) for each in made)


def receiving_parameters(call: Expr) -> List[Expr]:
    """Return the parameters that the positional arguments of a call of the user's function or class go to."""
    function = call.definition or next(classes.constructors(call), None)
    if function is None:
        return []
    return function.parameters[1:] if _implied_first(function, call) else function.parameters


def _implied_first(function: Expr, call: Expr) -> Optional[Expr]:
    """Return the object that a call hands to a method as `self` or `cls` without writing it as an argument."""
    owner = function.enclosing("class", "def")
    if owner is None or not owner.is_class or _is_decorated(function, "staticmethod"):
        return None
    if (function.spelling == "__init__" and call.spelling != "__init__") or _iterates(function, call):
        return call
    if call.receiver is None or call.spelling != function.spelling:
        return call.function if function.spelling == "__call__" else None
    is_unbound = classes.class_named(call.receiver) and not _is_decorated(function, "classmethod")
    return None if is_unbound else call.receiver


def _iterates(method: Expr, construction: Expr) -> bool:
    """Return whether the method is the `__iter__` of the object that this call makes."""
    return method.spelling == "__iter__" and method.enclosing_class in classes.classes_of(construction)


def _calls_loop_variable(call: Expr) -> bool:
    """Return whether it may have run another function in each round, so that only the stack tells which."""
    binding = call.function.origin.binding
    return binding is not None and binding.iterable is not None


def _is_decorated(function: Expr, decorator: str) -> bool:
    return any(each.text == decorator for each in function.decorators)


def _result_of(function: Expr) -> Optional[Expr]:
    """Return what a function returned, if only one of its `return` statements can have run."""
    if function.kind == "lambda":
        return function.children[-1]
    returns = [found for found in function.find("return") if found.enclosing_function == function]
    if len(returns) > 1 or (returns and returns[0].is_in_branch):
        returns = [each for each in returns if not each.was_skipped]
    is_decided = len(returns) == 1 or (len(returns) > 1 and returns[0].was_reached)
    return returns[0].children[0] if is_decided and returns[0].children else None


def _record_field(owner: Expr, name: str) -> Optional[Expr]:
    """Return the code for a field of a Record, namespace or namedtuple, or the default of an `argparse` option."""
    if owner.is_method_call("parse_args"):
        return _option_default(owner, name)
    maker = owner.function.origin if owner.is_call else None
    if maker is None or (maker.spelling not in _RECORD_MAKERS and owner.name not in _RECORD_MAKERS):
        return None
    fields = field_names(owner)
    return owner.argument(fields.index(name) if name in fields else None, name)


def field_names(call: Expr) -> List[str]:
    """Return the fields that the positional arguments of a call of a `namedtuple` go to."""
    maker = call.function.origin
    written = maker.argument(1, "field_names") if call.is_call and maker.name == "namedtuple" else None
    return re.findall(r"\w+", written.origin.text) if written else []


def _option_default(parsing: Expr, name: str) -> Optional[Expr]:
    """Return the default of an option of `argparse`, if `parse_args([])` was given nothing to override it with."""
    given = parsing.argument(0, "args")
    if given is None or type(given.value) not in (list, str) or given.value:
        return None
    options = (call for call in parsing.program.calls_spelled("add_argument") if option_name(call) == name)
    return next((call.keywords.get("default") for call in options), None)


def option_name(call: Expr) -> str:
    """Return the attribute that an `add_argument` call defines, such as `batch_size` for `--batch-size`."""
    flags = [flag.value for flag in call.positional if type(flag.value) is str]
    return max(flags, key=len, default="").lstrip("-").replace("-", "_")
