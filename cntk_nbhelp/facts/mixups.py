"""Find where a wrong value was chosen while the right one was at hand: beside it in a call, or under another name."""

import json
from itertools import islice
from typing import Any, Callable, Iterable, Iterator, List, NamedTuple, Optional, Sequence, Set, Tuple

from cntk_nbhelp import edits, live
from cntk_nbhelp.context.error import ErrorContext
from cntk_nbhelp.context.finding import FixDraft
from cntk_nbhelp.facts.sizes import measured_by
from cntk_nbhelp.live.values import UNKNOWN
from cntk_nbhelp.prose import code
from cntk_nbhelp.semantic import roles, uses
from cntk_nbhelp.semantic.bindings import bindings_at_hand
from cntk_nbhelp.semantic.expr import Expr
from cntk_nbhelp.semantic.handovers import (
    OrderedValue,
    final_uses,
    label_of,
    names_agree,
    reads_of,
    receiver_label,
    route,
    values_passed_beside,
    values_unpacked_beside,
)
from cntk_nbhelp.syntax.changes import TextEdit

MAX_MEMBERS = 200
MAX_READINGS = 3

# These are the grounds for a fix, from the weakest up. A rule's own fix has OWN.
POSSIBLE, OWN, BORROWED, BESIDE = range(4)

_SHAPE_TAKERS = (*roles.DECLARATIONS, "cntk.io.StreamDef", "cntk.reshape", "cntk.Value.one_hot")

Fits = Callable[[Any], bool]


class Choice(NamedTuple):
    """A fix, with the grounds for it."""

    fix: FixDraft
    grounds: int = OWN
    agreement: int = 0  # This is how many more names would agree with what they are passed for.
    rivals: Sequence[FixDraft] = ()  # The values speak for these as much, and only the names put them later.

    @property
    def fixes(self) -> List[FixDraft]:
        return [self.fix, *self.rivals]


class _Candidate(NamedTuple):
    text: str
    label: str
    value: Any


def ranked(*choices: Optional[Choice]) -> List[FixDraft]:
    """Return the fixes, likeliest first. Each of them gets past the error, so the names may tip the order."""
    given = list(filter(None, choices))
    # Where a rule would write a number, a name for the same place stands in for it.
    named = [each for each in given if each.grounds == POSSIBLE]
    given = [_by_name_if_possible(each, named) for each in given]
    ordered = sorted(given, key=lambda choice: (-choice.agreement, -choice.grounds))
    fixes: List[FixDraft] = []
    mended: List[Set[TextEdit]] = []  # A rule's own fix for one of these places would only repeat it with a number.
    for choice in ordered:
        places = _places(choice)
        if not (places and places in mended) and choice.fix not in fixes:
            fixes += [fix for fix in choice.fixes if fix not in fixes]
        if choice.grounds != OWN:
            mended.append(places)
    return fixes


def _by_name_if_possible(choice: Choice, named: List[Choice]) -> Choice:
    """Return the first of `named` that edits the same places as a rule's own choice, or else the choice itself."""
    if choice.grounds != OWN:
        return choice
    return next((name._replace(grounds=OWN) for name in named if _places(name) == _places(choice)), choice)


def _with_rivals(equals: Sequence[Choice]) -> Optional[Choice]:
    """Return the choice that the names favour among the first few, with the others as its rivals."""
    distinct = {tuple(choice.fix.changes): choice for choice in equals}
    ordered = sorted(islice(distinct.values(), MAX_READINGS), key=lambda choice: -choice.agreement)
    return ordered[0]._replace(rivals=[choice.fix for choice in ordered[1:]]) if ordered else None


def _places(choice: Choice) -> Set[TextEdit]:
    return {change._replace(text="") for change in choice.fix.changes}


def own_choice(fix: Optional[FixDraft]) -> Optional[Choice]:
    """Return a rule's own fix as a choice, for `ranked`."""
    return Choice(fix) if fix else None


def likely_choices(choices: Iterable[Choice]) -> List[Choice]:
    """Return the choices that have more behind them than being possible."""
    return [choice for choice in choices if choice.grounds > POSSIBLE]


def with_exchange(fixes: Iterable[Optional[FixDraft]], use: Optional[Expr], fits: Fits) -> List[FixDraft]:
    """Return a rule's fixes, after the swap with a value that fits and was handed over beside the unfit one."""
    return ranked(swap_with_fitting(use, fits), *map(own_choice, fixes))


# Two values in each other's places


def swap_with_fitting(use: Optional[Expr], fits: Fits) -> Optional[Choice]:
    """Return the swap of a value with one that fits and was passed or unpacked beside it."""
    return _best_swap(use, lambda partner: fits(_value_at(partner))) if use else None


def swap_between(one: Expr, other: Expr, kept: Optional[Expr] = None) -> Optional[Choice]:
    """Return the swap of two values where they were passed or unpacked side by side, unless it would change `kept`."""
    places, right = _with_binding_targets(route(other)), kept.trail if kept else []
    swap = _best_swap(one, lambda partner: partner.written in places and partner.written not in right)
    return swap if swap and swap.fix.chain[-1] not in right else None


def _best_swap(use: Expr, is_partner: Callable[[OrderedValue], bool]) -> Optional[Choice]:
    """Return the swap that the names favour. Of equals it is the furthest from the use, as a function may be shared."""
    steps, found = route(use), []
    for count, step in enumerate(steps, 1):
        target = step.binding.target if step.binding else None
        for neighbours, written in ((values_passed_beside(step), step), (values_unpacked_beside(step), target)):
            for mine in (partner for partner in neighbours if partner.written == written):
                found += [
                    _swap(mine, other, steps[:count]) for other in neighbours if other != mine and is_partner(other)
                ]
    return _with_rivals(found[::-1])


def _with_binding_targets(steps: List[Expr]) -> List[Expr]:
    """Return the steps, and the targets that bind them."""
    return [*steps, *(step.binding.target for step in steps if step.binding)]


def _value_at(ordered: OrderedValue) -> Any:
    value = ordered.written.value
    if value is not UNKNOWN or ordered.counterpart is None:
        return value
    if ordered.counterpart.is_parameter:  # What a call in the argument gave may still be in the running function.
        running = ordered.written.program.live_locals(ordered.counterpart.scope) or {}
        return running.get(ordered.counterpart.spelling, UNKNOWN)
    return ordered.counterpart.value if ordered.written.is_assigned else UNKNOWN


def _swap(one: OrderedValue, other: OrderedValue, steps: List[Expr]) -> Choice:
    first, second = sorted((one.written, other.written), key=lambda each: each.position)
    holder = first.holder or first
    if first.is_assigned:
        title = f"Swap {code(first.text)} and {code(second.text)} where they are unpacked"
    elif holder.is_call:
        title = f"Swap the arguments {code(first.text)} and {code(second.text)} of {code(holder.function.text)}"
    else:
        title = f"Swap {code(first.text)} and {code(second.text)}"
    before = _agreeing_names((one.written, one.counterpart), (other.written, other.counterpart))
    after = _agreeing_names((one.written, other.counterpart), (other.written, one.counterpart))
    chain = [*steps, one.counterpart] if one.written.is_assigned and one.counterpart else steps
    return Choice(FixDraft(title, edits.swap(first, second), chain=chain), BESIDE, after - before)


def _agreeing_names(*pairs: Tuple[Expr, Optional[Expr]]) -> int:
    """Return how many of the pairs have names that agree."""
    return sum(1 for one, other in pairs if names_agree(label_of(one), label_of(other)))


# One value in place of another


def other_object(use: Optional[Expr], fits: Fits, grounds: int = BORROWED) -> Optional[Choice]:
    """Return the fix that passes an array or a node which fits, from the same object or scope as the wrong one."""
    return _other_object_on(route(use), fits, grounds) if use else None


def _other_object_on(steps: List[Expr], fits: Fits, grounds: int, skipped: int = 0) -> Optional[Choice]:
    """Return what `other_object` does for a route, of which the first `skipped` steps are known to offer nothing."""
    found = []
    for count, step in enumerate(steps[skipped:], skipped + 1):
        is_chosen = step.is_reference and not (step.binding and step.binding.target.is_parameter)
        fitting = _candidates(step, fits) if is_chosen else []
        found += [_replacement(step, each, steps[:count], grounds) for each in fitting]
        if found and (step.call_stack[-1].enclosing_function is None and step.enclosing_function is None):
            break  # Beyond this point lies the making of the value, which other code relies on.
    return _with_rivals(found)


def unused_node(use: Optional[Expr], fits: Fits, ctx: ErrorContext) -> Optional[Choice]:
    """Return the fix that passes a node or weights which fit, and which nothing has been built on."""

    def is_spare(node: Any) -> bool:
        if live.as_variable(node) is None or not fits(node) or not is_unused(node, ctx):
            return False
        # A finished model has nothing built on it either, but its name is read.
        name = ctx.name_at(use, node) if use and live.is_cntk(node, "Function") else None
        return not (use and name) or (use.enclosing_function is not None and not _is_read_in(use.scope, name))

    if use is None or not use.is_name:
        return other_object(use, is_spare)
    spare = _candidates(use, is_spare)
    if spare:
        return _replacement(use, spare[0], [use], BORROWED)
    return _other_object_on(route(use), is_spare, BORROWED, skipped=1)


def _is_read_in(scope: Expr, name: str) -> bool:
    return any(part.text == name and part.is_reference and not part.is_assigned for part in scope.parts)


def is_unused(node: Any, ctx: ErrorContext) -> bool:
    """Return whether none of the notebook's other Functions is built on the node."""
    graphs = (graph for _, graph in ctx.instances("Function") if not live.same(graph, node))
    return not any(live.as_variable(graph) is not None and live.depends_on(graph, node) for graph in graphs)


def other_size(
    use: Expr,
    wanted: int,
    opposite: Optional[Expr] = None,
    along: Sequence[Expr] = (),
    kept: Sequence[Expr] = (),
    bound: Sequence[Expr] = (),
) -> Optional[Choice]:
    """Return the fix that names the right size, where the wrong one was picked from among the user's settings.

    `opposite` is the size that it must equal, and those in `along` are meant to change with it. Those in
    `kept` stand for something else, and have the wanted value only by chance. The graph holds those in `bound` equal
    to it, so a change must reach them too.
    """
    steps = use.trail
    tied = {label_of(step) for step in opposite.trail} if opposite else set()
    taken = {label_of(step) for size in kept for step in size.trail}
    is_borrowed = any(has_other_uses(step, use, along) for step in reversed(steps))
    shapes = (call["shape"] for call in use.program.calls(*roles.INPUTS)) if is_borrowed else ()
    declared = [run for shape in shapes if shape for run in uses.runs_of(shape) if _is_size(run.value, wanted)]
    found = []
    for count, step in enumerate(steps, 1):
        if uses.differs_by_caller(step) or not all(step in size.trail for size in bound):
            continue
        is_picked = step.is_reference or _is_written_in_place(step, use)
        candidates = _candidates(step, lambda value: _is_size(value, wanted)) if is_picked else []
        candidates += _as_on_other_side(step, opposite)
        elsewhere = [each for size in declared for each in _as_on_other_side(step, size)]
        candidates += elsewhere
        for each in (each for each in candidates if _is_size(each.value, wanted)):
            is_meant = each.label in tied or not any(reads_of(step, each.label))
            if is_meant or (is_borrowed and (step.owner or each in elsewhere) and each.label not in taken):
                # For `X.shape[0]`, another axis of the same array may have been meant.
                is_likely = is_borrowed or measured_by(step) or (not step.is_reference and each.label in tied)
                is_own = not has_other_uses(step, use, along)
                is_repeated = any(partner.written.text == each.text for partner in values_passed_beside(step))
                grounds = BORROWED if is_likely and not is_repeated else POSSIBLE
                choice = _replacement(step, each, steps[:count], grounds)
                found.append(((not is_repeated, is_meant, is_own, count, grounds), choice))
    best = max((merit for merit, _ in found), default=None)
    return _with_rivals([choice for merit, choice in found if merit == best])


def _as_on_other_side(step: Expr, opposite: Optional[Expr]) -> Iterator[_Candidate]:
    """Yield how the size that a step must equal is written, if that can stand here; and the `n` of `n + 1`."""
    if step.is_literal or opposite is None:
        return
    for each in opposite.trail:
        names = [name for name in each.names() if not name.refers_to("builtins.len")]
        if names and all(uses.is_set_before(name, step) for name in names) and (each.is_reference or _is_len(each)):
            yield _Candidate(each.text, label_of(each), each.value)
    tied = [each for each in step.operands if each.is_reference and each.origin == opposite.origin]
    yield from (_Candidate(each.text, label_of(each), each.value) for each in tied)


def _is_len(size: Expr) -> bool:
    return size.is_call_of("builtins.len")


def size_mixups(
    use: Optional[Expr],
    wanted: int,
    opposite: Optional[Expr] = None,
    along: Sequence[Expr] = (),
    kept: Sequence[Expr] = (),
    bound: Sequence[Expr] = (),
) -> List[Choice]:
    """Return the swap and the other name that would give a size the wanted value. Those in `kept` are right."""
    if use is None or type(use.value) is not int:
        return []
    right = [step for size in filter(None, (opposite, *kept)) for step in _with_binding_targets(size.trail)]
    swap = _best_swap(use, lambda partner: _is_size(_value_at(partner), wanted) and partner.written not in right)
    return list(filter(None, (swap, other_size(use, wanted, opposite, along, kept, bound))))


def _is_size(value: Any, wanted: int) -> bool:
    return type(value) is int and value == wanted


def has_other_uses(step: Expr, use: Expr, along: Sequence[Expr] = ()) -> bool:
    """Return whether a size on its way to `use` also sets something else, such as a hidden layer or another input."""
    expected = [each for size in (use, *along) for each in size.trail]
    alike = [each for each in step.program.calls("builtins.len") if each.text == step.text] if _is_len(step) else []
    ends = (end for each in (step, *alike) for end in final_uses(each))
    return any(each not in expected and not _is_in_shape(each) for each in ends)


def _is_in_shape(size: Expr) -> bool:
    holder = size.holder.holder if size.holder and size.holder.is_tuple else size.holder
    if holder is None or holder.is_call_of(*roles.INPUTS):
        return False
    is_numpy = holder.target.startswith("numpy.") and not holder.is_call_of("numpy.arange")
    return is_numpy or holder.is_call_of(*_SHAPE_TAKERS) or holder.is_method_call("reshape")


def _is_written_in_place(step: Expr, use: Expr) -> bool:
    """Return whether it is a number that is passed directly, as opposed to the definition of a setting."""
    return step.is_literal and (step == use or bool(values_passed_beside(step)))


def _replacement(step: Expr, candidate: _Candidate, steps: List[Expr], grounds: int) -> Choice:
    receiver = receiver_label(step)
    before = 1 if names_agree(label_of(step), receiver) else 0
    after = 1 if names_agree(candidate.label, receiver) else 0
    title = f"Use {code(candidate.text)} in place of {code(step.text)}"
    return Choice(FixDraft(title, [edits.replace(step, candidate.text)], chain=steps), grounds, after - before)


def _candidates(step: Expr, fits: Fits) -> List[_Candidate]:
    """Return what fits and could be written in a step's place: its owner's other members, or the names in reach."""
    if step.owner:
        found = _members(step.owner.text, step.owner.value, is_attribute=step.is_attribute)
    else:
        found = _in_reach(step)
    if step.index and step.index.text.startswith('"'):
        found = (
            each._replace(text=each.text.replace(repr(each.label), json.dumps(each.label, ensure_ascii=False)))
            for each in found
        )
    others = (each for each in islice(found, MAX_MEMBERS) if each.text != step.text and each.value is not UNKNOWN)
    fitting = [each for each in others if fits(each.value)]
    if step.owner or step.enclosing_function:
        return fitting
    # Finding where a global is set means parsing cells, so it comes last.
    return [each for each in fitting if uses.is_set_before(step.program.expression(each.text), step)]


def _members(owner: str, value: Any, is_attribute: bool) -> Iterator[_Candidate]:
    if is_attribute and not live.belongs_to_cntk(value) and live.package_of(type(value)) != "numpy":
        names = [*live.attributes(value), *live.class_attributes(value if live.is_a(value, type) else type(value))]
        for name in (each for each in dict.fromkeys(names) if type(each) is str and not each.startswith("_")):
            yield _Candidate(f"{owner}.{name}", name, live.read_attribute(value, name))
    elif is_attribute and live.is_cntk(value, "Record"):
        yield from (_Candidate(f"{owner}.{key}", key, item) for key, item in dict.items(value) if key.isidentifier())
    elif not is_attribute and type(value) in (dict, tuple, list):
        items: Iterable[Tuple[Any, Any]] = value.items() if type(value) is dict else enumerate(value)
        yield from (_Candidate(f"{owner}[{key!r}]", str(key), item) for key, item in items if type(key) in (str, int))


def _in_reach(place: Expr) -> Iterator[_Candidate]:
    """Yield the variables of the function that a place is in, or the globals if it is in none; the latest first."""
    function, program = place.enclosing_function, place.program
    if function is None:
        for name, value in reversed(list(program.namespace.items())):
            is_wanted = type(value) is int or live.is_any_array(value) or live.is_cntk(value) or type(value) is list
            is_public = name.isidentifier() and not name.startswith("_")
            if is_wanted and is_public:
                yield _Candidate(name, name, value)
        return
    running = program.live_locals(function) or {}
    for binding in (each for each in reversed(bindings_at_hand(place)) if not each.target.is_subscript):
        held = program.value(binding.target if binding.target.is_attribute else binding.source)
        yield _Candidate(binding.key, label_of(binding.target), running.get(binding.key, held))
