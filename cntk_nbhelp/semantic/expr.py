"""An Expr is a piece of the user's code, with what it means in their program."""

from typing import TYPE_CHECKING, Any, Iterator, List, Optional, Tuple

from cntk_nbhelp.catalog.signatures import Signature, last_name
from cntk_nbhelp.live.objects import belongs_to_cntk, is_a, is_cntk
from cntk_nbhelp.live.signatures import running_signature
from cntk_nbhelp.syntax.cells import Cell
from cntk_nbhelp.syntax.code import Code
from cntk_nbhelp.syntax.tree import SyntaxNode

if TYPE_CHECKING:
    from .bindings import Binding
    from .program import Program


class Expr(Code):
    """A piece of code in a program.

    Inside a function, `caller` is the call through which we came to it, so that parameters can be followed.
    """

    __slots__ = ("caller", "program")
    __iter__ = None  # Without this, `__getitem__` would make it look like a sequence.

    def __init__(
        self, program: "Program", cell: Cell, node: Optional[SyntaxNode] = None, caller: Optional["Expr"] = None
    ) -> None:
        super().__init__(cell, node)
        self.program = program
        self.caller = caller

    def at(self, node: SyntaxNode) -> "Expr":
        return Expr(self.program, self.cell, node, self.caller)

    def entered_by(self, call: Optional["Expr"]) -> "Expr":
        """Return the same code, as it ran for one call of its function."""
        return Expr(self.program, self.cell, self.node, call)

    @property
    def call_stack(self) -> Tuple["Expr", ...]:
        """Return itself and the calls that led to it, innermost first."""
        return (self, *self.caller.call_stack) if self.caller else (self,)

    @property
    def top_statement(self) -> "Expr":
        """Return the statement of a cell, outside all loops and functions, from which this code is reached."""
        outermost = self.call_stack[-1]
        blocks = [node.parent for node in outermost.node.ancestors() if node.kind == "suite"]
        return (outermost.at(blocks[-1]) if blocks and blocks[-1] else outermost).statement

    # Its value

    @property
    def value(self) -> Any:
        """Return what it holds, or UNKNOWN if finding out would run the user's code."""
        return self.program.value(self)

    def is_a(self, *types: type) -> bool:
        """Return whether it holds one of these types, going by its origin if the value is not known."""
        written = {"list": list, "tuple": tuple, "dict": dict}.get(self.origin.kind)
        if self.origin.kind == "comprehension" and self.origin.node.value == "[":
            written = list
        return is_a(self.value, *types) or written in types

    def is_cntk(self, *class_names: str) -> bool:
        """Return whether it holds a live object of one of these classes of CNTK's."""
        return is_cntk(self.value, *class_names)

    @property
    def uses_cntk(self) -> bool:
        """Return whether some name within it holds a module, class, function or object of CNTK's."""
        return any(belongs_to_cntk(name.value) for name in self.names())

    # Where the value came from

    @property
    def binding(self) -> Optional["Binding"]:
        """Return what last set this name, attribute or item before it was read."""
        return self.program.scopes.binding(self) if self.is_reference else None

    @property
    def trail(self) -> List["Expr"]:
        """Return the expressions that the value passed through, from this one back to the one that made it."""
        return self.program.tracer.trail(self)

    @property
    def origin(self) -> "Expr":
        """Return the expression that made the value: `4` for `dim`, or `C.input_variable(dim)` for `x`."""
        return self.trail[-1]

    @property
    def upstream(self) -> Iterator["Expr"]:
        """Yield all that the value is computed from, through names and the user's functions, nearest first."""
        return self.program.tracer.upstream(self)

    @property
    def is_local(self) -> bool:
        """Return whether this name belongs to a function or comprehension."""
        binding = self.binding if self.enclosing("def", "lambda", "comprehension") else None
        return binding is not None and binding.target.enclosing("def", "lambda", "comprehension") is not None

    # Whose it is

    @property
    def target(self) -> str:
        """Return the library's own name for what it calls or refers to, such as `cntk.layers.Dense`.

        A method is `cntk.Function.eval` or `numpy.ndarray.reshape`. It is empty for the user's own things.
        """
        return self.program.resolver.resolve(self.function).path

    @property
    def is_resolved(self) -> bool:
        """Return whether `target` is sure, and not a guess from the spelling as for a method of an unknown object."""
        return self.program.resolver.resolve(self.function).is_sure

    @property
    def name(self) -> str:
        """Return its last name. For a call that is the function's own: `Dense`, even if it is imported as `FC`."""
        return last_name(self.target) or self.spelling if self.is_call else self.spelling

    @property
    def star_import(self) -> Optional["Expr"]:
        """Return the `*` of the import from CNTK that provides this name, if one does."""
        return self.program.resolver.star_providing(self) if self.is_name else None

    def refers_to(self, *targets: str) -> bool:
        """Return whether it stands for one of these without calling it, as `C.relu` does in `activation=C.relu`."""
        return not self.is_call and self.target in targets

    def is_call_of(self, *targets: str) -> bool:
        return self.is_call and self.target in targets

    def is_method_call(self, *methods: str) -> bool:
        """Return whether it calls a method with one of these names on data, as `X.reshape(...)` does."""
        is_method = self.is_call and self.receiver is not None and self.spelling in methods
        return is_method and not self.program.resolver.is_namespace(self.function.children[0]) and not self.definition

    def calls(self, *targets: str) -> List["Expr"]:
        """Return the calls within it, itself included, in the order of the text; with `targets`, only theirs."""
        return [call for call in self.find("call") if not targets or call.target in targets]

    def calls_behind(self, *targets: str) -> List["Expr"]:
        """Return the calls of these that its value is computed from, nearest first."""
        return [step for step in self.upstream if step.is_call_of(*targets)]

    # A call's arguments

    @property
    def signature(self) -> Optional[Signature]:
        """Return the parameters of the CNTK function, class or method that it calls."""
        return running_signature(self.target)

    def __getitem__(self, parameter: str) -> Optional["Expr"]:
        """Return what a call of CNTK's passes for a parameter: by position, by keyword or in `**options`."""
        signature = self.signature
        return self.argument(signature.position_of(parameter) if signature else None, parameter)

    def argument(self, position: Optional[int], *names: str) -> Optional["Expr"]:
        """Return an argument of a function whose signature is not in the table, such as one of NumPy's."""
        keywords, positional = self.keywords, self.positional
        for name in names:
            if name in keywords:
                return keywords[name]
        if position is not None and position < len(positional):
            return positional[position]
        options = self.starred("**") if self.is_call else []
        return next(filter(None, (self.program.tracer.item(each, name) for each in options for name in names)), None)

    # The user's functions

    @property
    def definition(self) -> Optional["Expr"]:
        """Return the user's own `def` or `lambda` that a call runs, entered through that call."""
        return self.program.tracer.definition(self)

    @property
    def callers(self) -> List["Expr"]:
        """Return the calls of this `def` in the notebook, latest first. Those of `__init__` name the class."""
        return self.program.tracer.callers(self)

    # Whether it ran

    @property
    def was_reached(self) -> bool:
        """Return whether each branch that it stands in was surely taken, and so for the calls that led to it."""
        return self.program.branches.was_reached(self)

    @property
    def was_skipped(self) -> bool:
        """Return whether it stands in a branch that was surely not taken when it last came up."""
        return not self.program.is_as_written and self.program.branches.was_skipped(self)
