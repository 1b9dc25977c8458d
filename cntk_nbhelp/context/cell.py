"""The context that checks are handed, just after a cell has run without an error."""

from typing import AbstractSet, Any, Dict, Iterator, List, Mapping, NamedTuple, Optional, Set

from cntk_nbhelp.cached_property import cached_property
from cntk_nbhelp.catalog.signatures import last_name
from cntk_nbhelp.live.objects import attributes, identity
from cntk_nbhelp.live.values import UNKNOWN
from cntk_nbhelp.notebook.model import Notebook
from cntk_nbhelp.semantic.bindings import SCOPES
from cntk_nbhelp.semantic.branches import conditions
from cntk_nbhelp.semantic.classes import set_by_methods
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.uses import repeats
from cntk_nbhelp.syntax.cells import Cell

from . import names
from .base import Context

MAX_FUNCTION_RUNS = 60

_GRAPH_MAKERS = ("cntk.Function", "cntk.BlockFunction")


class CellRun(NamedTuple):
    """One run of a cell. `words` and `text` also cover the cells that define the functions which it names."""

    cell: Cell
    words: AbstractSet[str]
    text: str
    defined: AbstractSet[str]  # These are the names of the user's functions and classes.
    said: str  # This is CNTK's native output, and its Python warnings.
    printed: str  # This is the end of what the cell printed.


class CellContext(Context):
    has_finished = True

    def __init__(
        self,
        history: Notebook,
        namespace: Mapping[str, Any],
        first_names: names.FirstNames,
        seconds: float,
        run: CellRun,
        reported_ids: Set[str],
    ) -> None:
        super().__init__(history, namespace, first_names, seconds)
        self.run = run
        self.cell = run.cell
        self._imported = [module for module in history.modules.values() if module.imported_by is run.cell]
        self.printed = run.printed
        self.reported_ids = reported_ids  # These mistakes have been found, and their cells are still unchanged.

    @cached_property
    def variables(self) -> List[names.Named]:
        """Return only the variables that the run names, as a namespace may be huge."""
        return [
            named
            for scope in (self.globals_named, *map(self.globals_of, self._imported))
            for named in names.reachable(scope)
        ]

    @cached_property
    def globals_named(self) -> Dict[str, Any]:
        return {name: self.namespace[name] for name in sorted(self.run.words) if name in self.namespace}

    @cached_property
    def new_criteria(self) -> List[Any]:
        """Return the live losses and metrics of the training that this cell is the first to name."""
        found = [each for trainer in self.trainers for each in (trainer.loss_function, trainer.evaluation_function)]
        if "train" in self.run.words:
            found += [each for name, each in self.instances("Function") if f"{name}.train(" in self.run.text]
        keyed = {identity(each.outputs[0]): each for each in found if each is not None}
        examined = self.first_names.examined
        new = {key: each for key, each in keyed.items() if examined.get(key, self.cell).key == self.cell.key}
        examined.update(dict.fromkeys(new, self.cell))
        return list(new.values())

    def calls_run(self, *targets: str) -> List[Expr]:
        """Return the calls of these library functions in the cell, and in the user's functions that it called."""
        if not self.run_mentions(*targets):
            return []
        return [code for code in self.code_run if code.is_call_of(*targets)]

    def method_calls_run(self, *methods: str) -> List[Expr]:
        """Return the calls that ran of methods with these names on data, such as `losses.append(...)`."""
        return [code for code in self.code_run if code.is_method_call(*methods)] if self.run_mentions(*methods) else []

    @cached_property
    def assignments_run(self) -> List[Expr]:
        """Return the assignments that ran, `+=` and the like among them."""
        return [code for code in self.code_run if code.kind == "assign"]

    def run_mentions(self, *names: str) -> bool:
        """Return whether the code that ran may use one of these names or targets. That can only rule a search out."""
        return not self.run.words.isdisjoint(map(last_name, names))

    @property
    def cntk_output(self) -> str:
        """Return what CNTK printed natively during the cell, and its new Python warnings."""
        return self.run.said

    @property
    def is_reported(self) -> bool:
        """Return whether this entry has already had a card, for a cell that is still unchanged."""
        return self.entry.id in self.reported_ids

    def inferred_value(self, name: Expr) -> Any:
        """Return what a function's variable held, if the function returned or stored it."""
        owner = name.enclosing_class
        if name.is_attribute and name.children[0].text == "self" and owner:
            instance = self._result_of(name.children[0].origin)
            is_settled = instance is not UNKNOWN and len(set_by_methods(owner, name.text)) == 1
            return attributes(instance).get(name.name, UNKNOWN) if is_settled else UNKNOWN
        binding = name.binding if name.is_name else None
        function = binding and binding.target.enclosing_function
        returns = list(function.find("return")) if function else []
        if binding is None or len(returns) != 1 or not returns[0].children or binding.target.caller is None:
            return UNKNOWN
        result = returns[0].children[0]
        for place, part in enumerate(result.children if result.is_tuple else [result]):
            returned = part.binding if part.is_name else None
            if returned and returned.target == binding.target:
                return self._result_of(binding.target.caller, place if result.is_tuple else None)
        return UNKNOWN

    def _result_of(self, call: Expr, place: Optional[int] = None) -> Any:
        """Return what a call returned, or that item of it, if a name still holds it."""
        statement = call.parent
        target = statement.children[0] if statement and statement.kind == "assign" else None
        if target and place is not None:
            parts = target.children if target.is_tuple and "*" not in target.text else []
            target = parts[place] if place < len(parts) else None
        if target is None or not target.is_name or call.enclosing_function:
            return UNKNOWN
        latest = next(self.bindings(target.name), None)
        return self.namespace.get(target.name, UNKNOWN) if latest and latest.target == target else UNKNOWN

    @cached_property
    def code_run(self) -> List[Expr]:
        """Return each statement and expression in the cell, and in the user's functions that it called."""
        scopes, found = [self.root(each) for each in (self.cell, *self._imported)], []
        for scope in scopes:
            self.check_deadline()
            for code in _own_code(scope):
                if code.kind in ("call", "assign") and self._never_ran(code):
                    continue
                found.append(code)
                function = self._entered_by(code) if code.is_call else self.tracer.getter(code)
                if function and len(scopes) < MAX_FUNCTION_RUNS and not _is_recursive(function):
                    scopes.append(function)
        return found

    def _never_ran(self, code: Expr) -> bool:
        """Return whether the code's branch was never taken.

        In a loop, that is sure only if a failed test reads nothing but settings, as it then fails in every round.
        """
        if not code.was_skipped:
            return False
        failed = [test for test, wanted in conditions(code) if test and self.branches.truth(test) is (not wanted)]
        return not repeats(code) or any(all(map(self._is_setting, test.find("name"))) for test in failed)

    def _is_setting(self, name: Expr) -> bool:
        """Return whether a name leads back to a literal, with no assignment in a loop on the way."""
        trail = name.trail
        bindings = filter(None, (step.binding for step in trail if step.is_name))
        return trail[-1].is_literal and not any(bool(binding.target.enclosing_loop) for binding in bindings)

    def _entered_by(self, call: Expr) -> Optional[Expr]:
        """Return the user's function that a call runs, or None if it runs none."""
        if call.name in ("map", "Function") and call.positional and call.positional[0].name in self.run.defined:
            passed = call.positional[0].binding if call.positional[0].is_name else None
            return passed.target if passed and passed.target.kind == "def" else None
        if call.name not in self.run.defined:
            return None
        binding = call.function.binding
        if binding and binding.target.kind == "class":
            constructor = next(binding.target.find("def", "__init__"), None)
            return constructor and constructor.entered_by(call)
        return call.definition


def _own_code(scope: Expr) -> Iterator[Expr]:
    """Yield a scope's code without the bodies of functions, except under `@Function`, which runs one at once."""
    pending = scope.children[::-1]
    while pending:
        code = pending.pop()
        if code.kind not in SCOPES or any(each.target in _GRAPH_MAKERS for each in code.decorators):
            yield code
            pending += code.children[::-1]


def _is_recursive(function: Expr) -> bool:
    call = function.caller
    while call and call.enclosing_function != function:
        call = call.caller
    return call is not None
