from typing import Any, Optional

from cntk_nbhelp.ruleapi import Finding, InspectionContext, percent

NEEDS = ("has_samples", "has_targets")

MIN_CATEGORIES = 6
MAX_FEATURES = 4  # Each costs a fit.
CLEARLY_BETTER = 0.3


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report a feature of whole numbers that predicts the targets far better as a category than as a quantity."""
    network, features = ctx.network, ctx.network.survey.features
    inputs = [node for node in network.layers if not node.operands]
    is_plain = len(inputs) == 1 and all(user.matrix and user.kind != "Gather" for user in inputs[0].users)
    if features is None or not is_plain or not network.steps_trained or network.has_learned:
        return None
    whole = features[:, (features % 1 == 0).all(axis=0)].T
    columns = [each for each in whole if MIN_CATEGORIES <= len(set(each)) <= len(each) / 2]
    if len(columns) > MAX_FEATURES:
        return None
    for column in columns:
        one_hot = column[:, None] == sorted(set(column))
        encoded, plain = network.skill_without_model(one_hot * 1.0), max(network.skill or 0, 0)
        if (encoded or 0) > plain + CLEARLY_BETTER and _is_jagged(one_hot, network.survey.targets):
            return ctx.finding(
                at=ctx.place(inputs[0]),
                tables=ctx.picture(inputs[0]),
                fixes=[ctx.fix("encode")],
                data=ctx.node_label(inputs[0]),
                count=one_hot.shape[1],
                encoded=percent(encoded or 0),
                plain=percent(plain),
            )
    return None


def _is_jagged(one_hot: Any, targets: Any) -> bool:
    """Return whether the targets of neighbouring numbers differ about as much as those of any two."""
    means = one_hot.T @ targets / one_hot.sum(axis=0)[:, None]
    return bool(((means[1:] - means[:-1]) ** 2).mean() > 1.2 * means.var(axis=0).mean())
