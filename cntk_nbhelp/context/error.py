"""The context that rules are handed at the moment of an exception."""

import inspect
import re
from typing import Any, Dict, Iterator, List, Mapping, NamedTuple, Optional, Sequence

from cntk_nbhelp.cached_property import cached_property
from cntk_nbhelp.catalog.signatures import own_name
from cntk_nbhelp.failure import Failure
from cntk_nbhelp.live.objects import bases_of, belongs_to_cntk, identity, is_cntk, type_name
from cntk_nbhelp.live.values import UNKNOWN
from cntk_nbhelp.notebook.model import Notebook
from cntk_nbhelp.semantic.bindings import bindings_at_hand
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.uses import is_same_run, repeats, runs_once
from cntk_nbhelp.syntax.cells import Cell, Module

from . import names, unnamed
from .base import Context
from .frames import Frame, running_code

_CNTK_MODULE = re.compile(r"'cntk[.']|named cntk\b")


class Argument(NamedTuple):
    """What the failing call passed for one parameter of CNTK's function."""

    name: str  # This is `self` for the object of a method, and `args[0]` for a part of `*args`.
    value: Any
    code: Optional[Expr]  # This is None if it was left at its default, or passed by `*` or `**`.


class ErrorContext(Context):
    def __init__(
        self,
        exception: BaseException,
        failure: Failure,
        frames: Sequence[Frame],
        history: Notebook,
        namespace: Mapping[str, Any],
        first_names: names.FirstNames,
        seconds: float,
        hidden: Optional["ErrorContext"] = None,
    ) -> None:
        super().__init__(history, namespace, first_names, seconds)
        self.exception = exception
        self.failure = failure
        self.frames = frames
        self.hidden = hidden  # Under `SWIG director method error`, this is the callback's exception.
        self.captures: Dict[str, str] = {}  # These come from the pattern of the entry whose rule is being asked.

    def __exit__(self, *_: object) -> None:
        if self.hidden:
            self.hidden.__exit__()
        super().__exit__()

    @property
    def message(self) -> str:
        return self.failure.error.message

    @cached_property
    def user_frames(self) -> List[Frame]:
        return [frame for frame in self.frames if frame.place]

    @cached_property
    def cntk_frames(self) -> List[Frame]:
        """Return CNTK's frames below the user's last one, outermost first."""
        return [frame for frame in self._library_frames if frame.is_cntk]

    @property
    def _library_frames(self) -> Sequence[Frame]:
        return self.frames[self.frames.index(self.user_frames[-1]) + 1 :] if self.user_frames else self.frames

    @cached_property
    def running(self) -> List[Expr]:
        """Return what each of the user's frames was evaluating, outermost first."""
        return running_code(self, self.frames)

    @property
    def failing(self) -> Optional[Expr]:
        """Return the user's expression that failed: a call, operator, subscript, attribute, name or statement."""
        return self.running[-1] if self.running else None

    def failing_call(self, *targets: str) -> Optional[Expr]:
        """Return the expression that failed if it is a call; with `targets`, only if it is a call of one of them."""
        call = self.failing
        return call if call and call.is_call and (not targets or call.target in targets) else None

    def failed_in(self, *targets: str) -> bool:
        """Return whether CNTK was entered through one of these, even by way of a library's wrapper."""
        frame = self.entry_frame
        if frame is None or self.failing_call(*targets):
            return frame is not None
        instance = frame.locals.get("self")
        if instance is None:
            return own_name(f"{frame.module}.{frame.function}") in targets
        member = "" if frame.function == "__init__" else f".{frame.function}"
        return any(own_name(f"cntk.{base.__name__}{member}") in targets for base in bases_of(instance))

    @cached_property
    def is_cntk_error(self) -> bool:
        """Return whether the error is CNTK's, by its frames, its native stack or the objects at fault."""
        exception, failed = self.exception, self.failing
        if not isinstance(exception, Exception) or isinstance(exception, SyntaxError):
            return False
        if any(frame.speaks_for_cntk for frame in self._library_frames) or self.failure.error.native_stack:
            return True
        if isinstance(exception, ImportError):
            aliases = failed.statement.find("alias") if failed else ()
            packages = {alias.node.path.partition(".")[0] for alias in aliases}
            # One statement may import CNTK and another package, which is the one that is missing.
            imports_cntk = "cntk" in packages and exception.name not in packages - {"cntk"}
            return imports_cntk or bool(_CNTK_MODULE.search(self.message))
        if isinstance(exception, KeyError):
            return any(map(is_cntk, exception.args))
        # Python raises these on CNTK's behalf, for a missing attribute, a wrong argument or an unfit operator.
        if not (failed and self.is_raised_in_users_code and isinstance(exception, (AttributeError, TypeError))):
            return False
        if failed.kind == "binary":
            return any(belongs_to_cntk(operand.value) for operand in failed.operands)
        return belongs_to_cntk(self.value(failed.function if failed.is_call else failed.owner))

    @property
    def is_raised_in_users_code(self) -> bool:
        """Return whether no library's frame lies below the user's last one."""
        return bool(self.user_frames) and self.frames[-1] is self.user_frames[-1]

    def locals_of(self, *functions: str) -> Mapping[str, Any]:
        """Return the variables of the outermost running CNTK function with one of these names, or an empty dict."""
        return next((frame.locals for frame in self.cntk_frames if frame.function in functions), {})

    def live_locals(self, function: Expr) -> Optional[Mapping[str, Any]]:
        """Return the variables of a function of the user's, or None if that call of it is not running."""
        for frame, running in reversed(list(zip(self.user_frames, self.running))):
            if running.enclosing("def", "lambda", "comprehension") == function:
                is_other_call = function.caller and running.caller and function.caller != running.caller
                return None if is_other_call and function.kind == "def" else frame.locals
        return None

    def globals_of(self, cell: Cell) -> Mapping[str, Any]:
        """Return a cell's globals, from its frames if it is a module, as Python forgets one whose import failed."""
        running = (frame.globals for frame in self.user_frames if frame.place and frame.place.cell is cell)
        return (isinstance(cell, Module) and next(running, None)) or super().globals_of(cell)

    @cached_property
    def variables(self) -> List[names.Named]:
        """Return the globals, and then the locals of the running functions, outermost first."""
        running = (frame.locals for frame in self.user_frames if frame.locals is not self.namespace)
        scopes = [self.lasting_globals, *running]
        scopes += [frame.globals for frame in self.user_frames if frame.place and frame.place.cell.file][-1:]
        return [named for scope in scopes for named in names.reachable(scope)]

    def models(self) -> Iterator[names.Named]:
        """Yield the named Functions, with those in the failing call first."""
        passed = [(each.code.text, each.value) for each in self.arguments if each.code and not each.code.is_call]
        return unnamed.models_among([*passed, *self.variables])

    def name_at(self, place: Expr, value: object) -> Optional[str]:
        """Return an expression for the object that is valid at a place in the code, for use in an edit."""
        function = place.enclosing("def", "lambda")
        running = function and self.live_locals(function)
        local = next(iter(names.index(names.reachable(running or {})).get(identity(value), ())), None)
        if function and not running:
            local = self._name_in_past_call(place, value)
        if function and function.enclosing_function and not local:  # A closure sees the variables around it.
            local = self._name_in_past_call(function.entered_by(None), value)
        if isinstance(place.cell, Module):  # It does not see the notebook's globals.
            own = names.index(names.reachable(self.globals_of(place.cell)))
            return local or next(iter(own.get(identity(value), [])), None)
        held = (name for name in self._names.get(identity(value), ()) if self._is_usable_global(name, place, value))
        return local or next(held, None)

    def _name_in_past_call(self, place: Expr, value: object) -> Optional[str]:
        """Return what a function that has returned called the object, going by where its variables came from."""
        made = self.origin_of(value) if is_cntk(value) else None
        sources = {each.key: each.source for each in bindings_at_hand(place)}
        for key, source in sources.items():
            if source and made and is_same_run(source.origin, made):
                return key
        held = names.reachable({key: self.value(source) for key, source in sources.items()})
        return next(iter(names.index(held).get(identity(value), ())), None)

    def _is_usable_global(self, name: str, place: Expr, value: object) -> bool:
        """Return whether a name is a global that holds the value, is set in time, and that no parameter hides here."""
        expression, function = self.expression(name), place.enclosing("def", "lambda")
        first = next(expression.find("name"))
        hidden = function and any(param.spelling == first.spelling for param in function.parameters)
        set_to = first.binding.value if function and first.binding and not self.live_locals(function) else None
        is_late = set_to is not None and set_to.contains(place.call_stack[-1]) and not set_to.contains(place)
        return not (hidden or is_late) and identity(self.value(expression)) == identity(value)

    def inferred_value(self, name: Expr) -> Any:
        """Return what a local of a function that is not running holds, if just one live object can be it."""
        instance = self._only_instance_for(name)
        return self._node_made_for(name) if instance is UNKNOWN else instance

    def _only_instance_for(self, name: Expr) -> Any:
        """Return the one object of the class, for the `self` of a method that nothing calls yet."""
        method = name.enclosing_function
        owner = method and method.enclosing_class
        if (
            not (method and owner and name.binding)
            or method.decorators
            or method.parameters[:1] != [name.binding.target]
        ):
            return UNKNOWN
        instances = {id(each): each for _, each in self.variables if type_name(each) == owner.spelling}
        return next(iter(instances.values())) if len(instances) == 1 and not method.callers else UNKNOWN

    def _node_made_for(self, name: Expr) -> Any:
        """Return the node that a local held, if just one that is still in reach was made there."""
        origins, made = self.first_names.origins, name.origin
        if origins is None or not (made.is_call or made.operator) or repeats(made):
            return UNKNOWN
        nodes = {identity(node): node for _, node in self.instances("Function", "Variable")}
        places = {key: origins.code_of(self, origins.stacks.applied(key) or origins.stacks.made(key)) for key in nodes}
        found = [nodes[key] for key, place in places.items() if place and place.call_stack == made.call_stack]
        return found[0] if len(found) == 1 else UNKNOWN

    def live_instance_from(self, construction: Expr) -> Any:
        """Return the live object that a call of the user's class made, or UNKNOWN."""
        alike = {name: value for name, value in self.variables if type_name(value) == construction.spelling}
        made = (value for name, value in alike.items() if self.expression(name).origin == construction)
        return next(made, UNKNOWN) if runs_once(construction) else UNKNOWN

    def _origin_by_source(self, value: object) -> Optional[Expr]:
        """Return the object's origin, looking also at the failing call's arguments and running functions' locals."""
        found = super()._origin_by_source(value) if self.first_name_of(value) else None
        return found or self._origin_in_running_code(value) or super()._origin_by_source(value)

    def _origin_in_running_code(self, value: object) -> Optional[Expr]:
        wanted = identity(value)
        for argument in self.arguments:
            if argument.code and identity(argument.value) == wanted:
                return argument.code.origin
        for frame, running in reversed(list(zip(self.user_frames, self.running))):
            function = running.enclosing_function
            if not function:
                continue
            members = [named for named in names.reachable(frame.locals) if "." in named[0]]
            for name, held in (*frame.locals.items(), *members):
                kind = "attribute" if "." in name else "name"
                written = function.find(kind) if identity(held) == wanted else ()
                uses = [use for use in written if use.text == name]
                binding = uses[-1].binding if uses else None
                source = binding and binding.source
                if source:
                    return source.origin
        return None

    # The call into CNTK

    @cached_property
    def entry_frame(self) -> Optional[Frame]:
        """Return the CNTK function that the user's code called, past CNTK's decorators."""
        return next((frame for frame in self.cntk_frames if not _is_decorator(frame)), None)

    @property
    def is_applying(self) -> bool:
        """Return whether the error came from applying a Function, as in `layer(x)`."""
        return self.entry_frame is not None and self.entry_frame.function == "__call__"

    def argument(self, *parameters: str) -> Optional[Argument]:
        return next((argument for argument in self.arguments if argument.name in parameters), None)

    @cached_property
    def arguments(self) -> List[Argument]:
        """Return the failing call's arguments under CNTK's names for them. An operator's operands count too."""
        frame, code = self.entry_frame, self.failing
        if frame is None:
            return []
        signature = inspect.getargs(frame.bytecode)
        values = self._values_passed(frame, signature)
        positional = self._positional_code(frame, code)
        count = frame.bytecode.co_argcount
        rest = values.get(signature.varargs or "")
        ordered = [(name, values.get(name, UNKNOWN)) for name in signature.args[:count]]
        ordered += [(f"{signature.varargs}[{at}]", item) for at, item in enumerate(rest if type(rest) is tuple else ())]
        by_keyword = values.get(signature.varkw or "")
        keywords = [(name, values.get(name, UNKNOWN)) for name in signature.args[count:]]
        keywords += list(by_keyword.items()) if type(by_keyword) is dict else []
        arguments = []
        for place, (name, value) in enumerate(ordered + keywords):
            passed = positional[place] if place < min(len(positional), len(ordered)) else None
            arguments.append(self._argument(name, value, passed or (code and _keyword_code(code, name))))
        return arguments

    def _argument(self, name: str, value: Any, code: Optional[Expr]) -> Argument:
        # CNTK's functions often overwrite a parameter with its converted form; a plain name still has the original.
        original = self.value(code) if code and code.is_name else UNKNOWN
        return Argument(name, value if original is UNKNOWN else original, code)

    def _values_passed(self, frame: Frame, signature: Any) -> Dict[str, Any]:
        """Return the values of the function's parameters, as its decorator received them if it has one."""
        values = dict(frame.locals)
        decorator = self.cntk_frames[0].locals if self.cntk_frames[0] is not frame else {}
        values.update(zip(signature.args[: frame.bytecode.co_argcount], decorator.get("args", ())))
        if signature.varargs and "args" in decorator:
            values[signature.varargs] = decorator["args"][frame.bytecode.co_argcount :]
        keywords = decorator.get("kwds", decorator.get("kwargs", {}))
        values.update(keywords)
        if signature.varkw and "args" in decorator:
            values[signature.varkw] = {name: item for name, item in keywords.items() if name not in signature.args}
        return values

    def _positional_code(self, frame: Frame, code: Optional[Expr]) -> List[Optional[Expr]]:
        """Return the code of the positional arguments in the order of the frame's parameters, `self` included."""
        called_directly = code and self.frames[self.frames.index(self.cntk_frames[0]) - 1].place
        if code is None or not called_directly:
            return []
        if not code.is_call:
            operands: List[Optional[Expr]] = list(code.children)
            reflected = frame.function.startswith("__r") and frame.function != "__rshift__"
            return operands[::-1] if reflected else operands
        if frame.bytecode.co_varnames[:1] != ("self",):
            bound = _partial_behind(code)
            return [*(bound.positional[1:] if bound else ()), *code.positional]
        owner = {"__init__": None, "__call__": code.function}.get(frame.function, code.receiver)
        return [owner, *code.positional]


def _partial_behind(call: Expr) -> Optional[Expr]:
    """Return the `functools.partial(...)` that has bound some of a call's arguments."""
    made = call.function.origin if call.is_call else None
    return made if made and made.is_call_of("functools.partial") else None


def _keyword_code(call: Expr, name: str) -> Optional[Expr]:
    bound = _partial_behind(call)
    return call.argument(None, name) or (bound and bound.argument(None, name))


def _is_decorator(frame: Frame) -> bool:
    return frame.function in ("wrapper", "wrapped") or frame.function.endswith("_wrapper")
