"""Follow a result of `eval` forward, to every place that could notice how many axes it has."""

from typing import List, NamedTuple, Optional, Sequence, Set, Tuple

from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.flow import receiving_parameters

from .reaching import readers, setters
from .usage import Usage

LEADING, MIDDLE = 0, 1  # These are the places that the extra axis may have had.
EITHER = (LEADING, MIDDLE)
MAX_STEPS = 2000

SAME_SHAPE = ("array", "asarray", "exp", "log", "abs", "round", "clip", "copy", "astype", "sqrt", "square", "tolist")
ALONG_AXIS = ("argmax", "argmin", "argsort", "max", "min", "sum", "mean", "median", "std", "var", "squeeze")
_ANY_SHAPE = ("ravel", "flatten", "reshape", "item", "asscalar", "float", "int", "print", "format", "str", "cosine")


class ResultPart(NamedTuple):
    """This is what an expression holds of the result."""

    code: Expr
    indices: Sequence[Optional[Expr]] = ()  # There is one for each of its first axes, or None where a loop runs.
    lists: int = 0  # It lies within this many lists.
    is_exact: bool = True  # This is false once it is unknown which axis the next index is for.

    @property
    def next_places(self) -> Sequence[int]:
        """Return the places of the axes that the next index may be for."""
        return [len(self.indices)] if self.is_exact else EITHER

    def written(self, place: int) -> str:
        """Return the text of the index for the axis at this place, or nothing."""
        index = self.indices[place] if place < len(self.indices) else None
        return index.text if index else ""

    def keeps(self, place: int) -> bool:
        """Return whether it still has the axis at this place."""
        return place >= len(self.indices) or ":" in self.written(place)


class ResultUses:
    """This finds the indices, axis numbers and other uses that depend on the shape of one result."""

    def __init__(self, result: Expr, usage: Usage) -> None:
        self._usage = usage
        self.indexed: List[ResultPart] = []
        self.axes: List[Expr] = []  # These are numbers that name an axis of the whole result.
        # Other values pass through these too, so an edit beyond them would hit those.
        self._shared: List[ResultPart] = []
        self._others: List[Tuple[ResultPart, Sequence[int]]] = []  # These would notice an axis at one of the places.
        self._seen: Set[Tuple[Expr, int, int]] = set()
        self._pending = [ResultPart(result)]
        for part in self._pending:
            result.program.check_deadline()
            key = (part.code, len(part.indices), min(part.lists, 3))
            if len(self._seen) > MAX_STEPS:
                self._note_other_use(part)
            elif key not in self._seen and any(map(part.keeps, EITHER)):
                self._seen.add(key)
                self._follow(part)

    @property
    def whole(self) -> List[Expr]:
        """Return the expressions that hold the result itself."""
        result = self._pending[0].code
        return [part.code for part in self._pending if part.code.origin == result]

    def is_shared(self, place: int) -> bool:
        """Return whether other values pass through an expression that still has the axis at this place."""
        return any(part.keeps(place) for part in self._shared)

    def others(self, place: int) -> List[Expr]:
        """Return the uses that may depend on an axis at this place, and have no index or number for it to edit."""
        return [part.code for part, places in self._others if place in places and part.keeps(place)]

    def _note_other_use(self, part: ResultPart, places: Sequence[int] = EITHER) -> None:
        """Record a use that would notice an axis at one of these places, and that cannot be edited."""
        self._others.append((part, places))

    def _queue(self, part: ResultPart, code: Expr) -> None:
        """Queue an expression that holds the same part of the result."""
        self._pending.append(part._replace(code=code))

    def _follow(self, part: ResultPart) -> None:
        code, holder = part.code, part.code.holder
        if holder is None or code.statement == code or holder.test == code:
            return
        if holder.is_assignment:
            self._follow_assignment(part, holder)
        elif holder.owner == code and holder.is_subscript:
            self._follow_subscript(part, holder)
        elif holder.owner == code:
            self._follow_member(part, holder)
        elif holder.iterable == code:
            self._follow_loop(part, holder.children[0])
        elif holder.element == code:
            self._queue(part._replace(lists=part.lists + 1), holder)
        elif holder.is_call:
            self._follow_call(part, holder)
        elif holder.kind == "return" or holder.is_lambda:
            self._follow_return(part)
        elif holder.operands:
            self._follow_operation(part, holder)
        elif not _is_only_shown(code):
            self._note_other_use(part)

    def _follow_assignment(self, part: ResultPart, assignment: Expr) -> None:
        if assignment.operator != "=":
            self._shared.append(part)
        for target in assignment.operands[:-1]:
            if target.is_name and assignment.operator == "+=" and target != part.code:
                self._note_other_use(part, [MIDDLE])
            if not (target.is_subscript and target.index and (target.index.items or target.index.bounds)):
                self._follow_target(part, target)  # A part of an array keeps its own shape.

    def _follow_target(self, part: ResultPart, target: Expr) -> None:
        if target.is_subscript or target.is_tuple or target.is_list:
            self._note_other_use(part)
            return
        for read in readers(target, self._usage):
            if len(setters(read, self._usage)) > 1:
                self._shared.append(part)
            self._queue(part, read)

    def _follow_subscript(self, part: ResultPart, subscript: Expr) -> None:
        index = subscript.children[1]
        items = index.items or [index]
        written = [each.spelling or each.text for each in items]
        outer, inner = items[: part.lists], items[part.lists :]
        lists = part.lists - sum(not each.bounds for each in outer)
        if written[0] == "..." and len(written) == 2:
            self._queue(part, subscript)
        elif (inner and not part.is_exact) or {"...", "None", "newaxis"} & set(written):
            self._note_other_use(part)
        elif not inner:
            self._queue(part._replace(lists=lists), subscript)
        else:
            is_exact = not any(each.bounds for each in inner)
            self.indexed.append(ResultPart(subscript, [*part.indices, *inner], lists, is_exact))
            if not subscript.is_assigned:
                self._pending.append(self.indexed[-1])

    def _follow_member(self, part: ResultPart, member: Expr) -> None:
        number = member.parent.index if member.parent and member.parent.owner == member else None
        if member.call and not (part.lists and member.spelling in ("append", "extend")):
            self._follow_call(part, member.call)
        elif member.spelling == "shape" and number:
            self._note_axis(part, number)
        elif not (member.call or member.spelling in ("size", "dtype") or _is_only_shown(member)):
            self._note_other_use(part)

    def _note_axis(self, part: ResultPart, axis: Expr) -> None:
        """Record a number that names an axis of the result."""
        is_whole = part.is_exact and not (part.lists or part.indices)
        if is_whole and type(axis.value) is int and axis.value >= 0:
            self.axes.append(axis)
        elif axis.text != "-1":
            self._note_other_use(part)

    def _follow_loop(self, part: ResultPart, target: Expr) -> None:
        if part.lists:
            self._follow_target(part._replace(lists=part.lists - 1), target)
        elif part.is_exact:
            self.indexed.append(ResultPart(part.code, [*part.indices, None]))
            self._note_other_use(part, [len(part.indices)])
            self._follow_target(self.indexed[-1], target)
        else:
            self._note_other_use(part)

    def _follow_call(self, part: ResultPart, call: Expr) -> None:

        targets = _loop_targets(call)
        parameters = targets or receiving_parameters(call)
        given = next((each for each, value in zip(parameters, call.positional) if value == part.code), None)
        if given and targets:
            self._follow_loop(part, given)
        elif given:
            if given.parent and len(given.parent.callers) > 1:
                self._shared.append(part)
            self._follow_target(part, given)
        elif call.definition:
            self._note_other_use(part)
        else:
            self._follow_library_call(part, call)

    def _follow_library_call(self, part: ResultPart, call: Expr) -> None:
        name, axis = call.spelling, axis_of(call)
        if name in ("append", "extend") and call.receiver and call.is_method_call(name):
            self._follow_collection(part, call.receiver, name == "extend")
        elif name in SAME_SHAPE:
            self._queue(part, call)
        elif name in ALONG_AXIS and axis:
            self._note_axis(part, axis)
            if name != "squeeze":
                self._queue(part._replace(is_exact=part.is_exact and axis.text in ("-1", "2")), call)
        elif name in ("concatenate", "vstack") and part.lists == 1:
            part = part._replace(lists=0)
            if axis:
                self._note_axis(part, axis)
            else:
                self._note_other_use(part, [len(part.indices)])
            self._queue(part, call)
        elif name == "len":
            self._note_other_use(part, [] if part.lists else part.next_places)
        elif name == "argsort" or name not in (*_ANY_SHAPE, *ALONG_AXIS):
            self._note_other_use(part)

    def _follow_collection(self, part: ResultPart, collection: Expr, is_each_row: bool) -> None:
        if is_each_row and not part.lists:
            self._note_other_use(part, part.next_places)
            part = part._replace(indices=[*part.indices, None], lists=1)
        elif not is_each_row:
            part = part._replace(lists=part.lists + 1)
        made = [] if collection.is_subscript else setters(collection, self._usage)
        if not made:
            self._note_other_use(part)
        for each in made:
            reads = readers(each.target, self._usage)
            additions = [read for read in reads if read.parent and read.parent.spelling in ("append", "extend")]
            if len(additions) > 1:
                self._shared.append(part)
            self._follow_target(part, each.target)

    def _follow_return(self, part: ResultPart) -> None:
        function = part.code.enclosing("def", "lambda")
        callers = function.callers if function and not function.is_lambda else []
        if not callers:
            self._note_other_use(part)
        elif function and len(function.results) > 1:
            self._shared.append(part)
        for call in callers:
            self._queue(part, call)

    def _follow_operation(self, part: ResultPart, operation: Expr) -> None:
        if _is_only_shown(part.code):
            return
        if not all(each == part.code or each.origin.is_literal for each in operation.operands):
            self._shared.append(part)
            # Broadcasting lines up the last axes, so only a leading one does not matter.
            self._note_other_use(part, [MIDDLE])
        self._queue(part, operation)


def axis_of(call: Expr) -> Optional[Expr]:
    """Return the `axis` argument of a method or a NumPy function, or None."""
    is_method = call.is_method_call(call.spelling)
    return call.argument(0 if is_method else 1, "axis") if is_method or call.target.startswith("numpy.") else None


def _loop_targets(call: Expr) -> List[Expr]:
    """Return the variables that a loop over this `zip` or `enumerate` gives the items of its arguments."""
    loop = call.parent
    if not loop or loop.iterable != call or call.spelling not in ("zip", "enumerate"):
        return []
    targets = loop.children[0].items
    return targets[1:] if call.spelling == "enumerate" else targets


def _is_only_shown(code: Expr) -> bool:
    holder = code.holder
    if holder is None or code.statement == code or holder.is_literal:
        return True
    if holder.is_tuple:
        return _is_only_shown(holder)
    is_formatted = holder.operator == "%" and type(holder.operands[0].value) is str
    return is_formatted or (holder.is_call and holder.spelling in ("print", "format", "str"))
