"""Find inputs that share a sequence axis and were fed sequences of different lengths."""

import itertools
from typing import Any, Dict, List, NamedTuple, Optional, Set, Tuple

from cntk_nbhelp.facts.feed import FeedItem, feed_of
from cntk_nbhelp.ruleapi import ErrorContext, Table, live

from ._axes import sequence_axis
from ._batches import fed_lengths, input_label, what_is_fed

MAX_ROWS = 8


class LengthClash(NamedTuple):
    """Two inputs on one sequence axis that were fed sequences of different lengths."""

    first: FeedItem
    second: FeedItem
    lengths: Tuple[List[int], List[int]]  # Both are empty if a training session kept its minibatch to itself.
    groups: List[List[Any]]  # These are the inputs on the axis. Those of one group are combined step by step.

    @property
    def are_paired(self) -> bool:
        """Return whether the graph combines the two inputs step by step."""
        return any(self.first.variable in group and self.second.variable in group for group in self.groups)

    @property
    def differing(self) -> List[int]:
        """Return the indices of the sequences whose lengths differ."""
        return [at for at, (one, other) in enumerate(zip(*self.lengths)) if one != other]

    def evidence(self, ctx: ErrorContext) -> List[str]:
        return [what_is_fed(ctx, self.first, self.lengths[0]), what_is_fed(ctx, self.second, self.lengths[1])]

    def tables(self, ctx: ErrorContext) -> List[Table]:
        """Return the lengths side by side, from just before the first that differ."""
        if not self.differing:
            return []
        start = max(self.differing[0] - 2, 0)
        rows = [[str(at), *map(str, pair)] for at, pair in enumerate(zip(*self.lengths))][start : start + MAX_ROWS]
        names = [input_label(ctx, side).strip("`") for side in (self.first, self.second)]
        marked = [place for place, (_, one, other) in enumerate(rows) if one != other]
        return [Table("Steps in each sequence", ["Sequence", *names], rows, marked)]


def length_clash(ctx: ErrorContext) -> Optional[LengthClash]:
    """Return a pair that clashes. One that the graph combines comes first, as no new axis can mend that."""
    feed = feed_of(ctx)
    if feed is None:
        return None
    target = feed.target
    roots = [target] if live.is_cntk(target, "Function") else [target.loss_function, target.evaluation_function]
    clashes = []
    for first, second in itertools.combinations(feed.used, 2):
        axis, lengths = sequence_axis(first.variable), (fed_lengths(first), fed_lengths(second))
        if any(lengths):
            differ = len(lengths[0]) == len(lengths[1]) and lengths[0] != lengths[1]
        else:  # CNTK's message names the two inputs.
            differ = all(
                f"Input('{each.name or each.uid}'" in ctx.message for each in (first.variable, second.variable)
            )
        if differ and axis and sequence_axis(second.variable) == axis:
            on_axis = [wanted for wanted in feed.wanted if sequence_axis(wanted) == axis]
            clashes.append(LengthClash(first, second, lengths, _paired_groups(roots, on_axis)))
    return max(clashes, key=lambda clash: clash.are_paired, default=None)


def _paired_groups(roots: List[Any], inputs: List[Any]) -> List[List[Any]]:
    """Return the inputs, grouped by whether their steps meet in some operation."""
    consumers: Dict[str, List[Any]] = {}
    for operation in (operation for root in roots if root is not None for operation in live.operations(root)):
        if operation.op_name != "Combine" and "Attention" not in operation.op_name:
            for operand in operation.inputs:
                consumers.setdefault(operand.uid, []).append(operation)
    groups: List[Tuple[List[Any], Set[str]]] = []
    for variable in inputs:
        members, reached = [variable], _reached_as_sequence(variable, consumers)
        for other in [group for group in groups if group[1] & reached]:
            groups = [group for group in groups if group is not other]
            members, reached = other[0] + members, other[1] | reached
        groups.append((members, reached))
    return [members for members, _ in groups]


def _reached_as_sequence(variable: Any, consumers: Dict[str, List[Any]]) -> Set[str]:
    """Return the uids of the operations that an input reaches while it is still a sequence."""
    reached: Set[str] = set()
    pending = [variable]
    while pending:
        for operation in consumers.get(pending.pop().uid, ()):
            if operation.uid not in reached:
                reached.add(operation.uid)
                pending += filter(live.has_sequence_axis, operation.outputs)
    return reached
