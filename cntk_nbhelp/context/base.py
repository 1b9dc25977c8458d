"""The base of all contexts: the user's program with its live objects, and the entry whose rule is being asked."""

from typing import Any, Dict, Hashable, Iterable, Iterator, List, Mapping, Optional, Sequence, Tuple, Union

from cntk_nbhelp.cached_property import cached_property
from cntk_nbhelp.catalog.entry import Entry
from cntk_nbhelp.diagnosis import REVIEW, Comparison, Excerpt, Table
from cntk_nbhelp.live.objects import as_variable, identity, is_cntk
from cntk_nbhelp.notebook.model import Notebook
from cntk_nbhelp.prose import code as code_span
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.program import Program
from cntk_nbhelp.semantic.roles import INPUTS
from cntk_nbhelp.syntax.changes import TextEdit

from . import names, unnamed
from .finding import Finding, FixDraft
from .wording import worded, written


class Context(Program):
    entry: Entry  # The engine sets this before it asks a rule.
    history: Notebook

    def __init__(
        self, history: Notebook, namespace: Mapping[str, Any], first_names: names.FirstNames, seconds: float
    ) -> None:
        super().__init__(history, namespace, seconds)
        self.first_names = first_names

    # The entry's wording

    def finding(
        self,
        variant: str = "",
        *,
        at: Optional[Expr] = None,
        fixes: Iterable[Optional[FixDraft]] = (),
        evidence: Iterable[str] = (),
        excerpts: Iterable[Optional[Excerpt]] = (),
        comparisons: Sequence[Comparison] = (),
        tables: Sequence[Table] = (),
        **slots: Any,
    ) -> Finding:
        """Return the entry's `[finding]`, or one of its `[variants]`, with the slots filled. `at` is underlined."""
        wording = {**self.entry.finding, **(self.entry.variants[variant] if variant else {})}
        title, cause, label = (worded(wording.get(part, ""), slots, self.label) for part in ("title", "cause", "label"))
        facts = [*(worded(line, slots, self.label) for line in wording.get("evidence", ())), *evidence]
        offered, facts, lines = list(filter(None, fixes)), list(filter(None, facts)), list(filter(None, excerpts))
        return Finding(title, cause, facts, offered, at, label, lines, comparisons, tables)

    def fix(
        self, key: str, *changes: Union[TextEdit, Iterable[TextEdit], None], safety: str = REVIEW, **slots: Any
    ) -> FixDraft:
        """Return the fix whose title is the entry's `[[fixes]]` with this id, or else its phrase of this key.

        With no changes it is advice, and shows that fix's snippet or the phrase `<key>_snippet`.
        """
        edits = [edit for each in changes for edit in ([each] if isinstance(each, TextEdit) else each or ())]
        general = next((fix for fix in self.entry.fixes if fix.id == key), None)
        title = worded(general.title if general else self.entry.phrases[key], slots, self.label)
        if edits:
            return FixDraft(title, edits, safety)
        own = self.entry.phrases.get(f"{key}_snippet")
        if own:
            return FixDraft(title, snippet=written(own, slots).strip("\n"))
        return FixDraft(title, snippet=general.snippets.get("python", "") if general else "")

    def say(self, key: str, **slots: Any) -> str:
        """Return one of the entry's `[phrases]`, with the slots filled."""
        return worded(self.entry.phrases[key], slots, self.label)

    # From values to names and code

    @cached_property
    def variables(self) -> List[names.Named]:
        """Return each of the user's names with its value, and the members of their small containers."""
        return names.reachable(self.lasting_globals)

    @property
    def lasting_globals(self) -> Mapping[str, Any]:
        """Return the globals without those that only a deleted cell had, on which a fix must not lean."""
        lost = self.history.lost_words()
        return {name: value for name, value in self.namespace.items() if name not in lost} if lost else self.namespace

    @cached_property
    def _names(self) -> Dict[Hashable, List[str]]:
        return names.index(self.variables)

    def instances(self, *class_names: str) -> Iterator[names.Named]:
        """Yield the name and value of each CNTK object of these classes that the user has a name for."""
        return ((name, value) for name, value in self.variables if is_cntk(value, *class_names))

    @cached_property
    def trainers(self) -> List[Any]:
        """Return each Trainer that the user has a name for, once."""
        return list({id(trainer): trainer for _, trainer in self.instances("Trainer")}.values())

    def name_of(self, value: object) -> Optional[str]:
        """Return an expression that holds the object now, or None."""
        return next(iter(self._names.get(identity(value), ())), None)

    def first_name_of(self, value: object) -> Optional[names.FirstName]:
        """Return the first name of a graph node and the cell that gave it, even if the name has been reused."""
        return self.first_names.first_names.get(identity(value))

    def label(self, value: object, otherwise: str = "") -> str:
        """Return what to call an object in a sentence: its name in backticks, else its CNTK name, else `otherwise`.

        A node with none of these is called "`y` (in `build`)" or "`loaded.arguments[1]`", and never by its uid.
        """
        first, variable = self.first_name_of(value), as_variable(value)
        name = self.name_of(value) or (first and first.name) or (variable is not None and unnamed.own_name(variable))
        if name or otherwise:
            return code_span(name) if name else otherwise
        if variable is None:
            return "an unnamed value"
        declaration = self.creation_of(variable) if variable.is_input else None
        member = next(self.member_names(variable), None)
        function = declaration and declaration.enclosing_function
        if declaration and function and declaration.assigned_to:
            return f"{code_span(declaration.assigned_to.text)} (in {code_span(function.name)})"
        return code_span(member[1]) if member else unnamed.kind_label(variable)

    def models(self) -> Iterator[names.Named]:
        """Yield the named Functions, likeliest first, through which to speak of a node that has no name."""
        return unnamed.models_among(self.variables)

    def member_names(self, variable: Any) -> Iterator[Tuple[str, str]]:
        """Yield the name of each model that lists the variable, and the expression that takes it from there."""
        for name, model in self.models():
            member = unnamed.member_name(variable, name, model)
            if member:
                yield name, member

    def assignment_of(self, value: object) -> Optional[Expr]:
        """Return the right-hand side that gave the object its name."""
        first, name = self.first_name_of(value), self.name_of(value)
        if first:
            found = (binding for binding in self.bindings(first.name) if binding.target.cell is first.cell)
            binding = next(found, None)
            if binding:
                return binding.source
        return self.expression(name).origin if name else None

    def origin_of(self, value: object) -> Optional[Expr]:
        """Return the expression that made the object, such as `C.input_variable(dim)` inside a helper function.

        For what a layer gave, that is the call which applied the layer.
        """
        origins = self.first_names.origins
        applied = origins and origins.code_of(self, origins.stacks.applied(identity(value)))
        seen = applied or self.creation_of(value)
        written = seen or self._origin_by_source(value)
        # The source leads a name that a loop sets again to its first value, which may be an input.
        is_outdated = written and not seen and is_cntk(value, "Function") and written.is_call_of(*INPUTS)
        return None if is_outdated else written

    def creation_of(self, node: object) -> Optional[Expr]:
        """Return the code that was seen to create a node: `Dense(3)` for its weights and for all that it gives."""
        origins = self.first_names.origins
        return origins.code_of(self, origins.stacks.made(identity(node))) if origins else None

    def _origin_by_source(self, value: object) -> Optional[Expr]:
        """Return the origin by the object's name, for what is no graph node or was made before `%load_ext`."""
        assignment = self.assignment_of(value)
        origin = assignment and assignment.origin
        return origin if origin and (origin.cell.order >= 0 or origin.cell.file) else None
