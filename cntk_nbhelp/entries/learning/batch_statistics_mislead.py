import math
from typing import Any, Dict, Optional

from cntk_nbhelp.ruleapi import Finding, InspectionContext, edits, figure

FEW_SAMPLES = 2
CLEARLY_LOWER = 0.5
RECENT_STEPS = 5


def on_inspect(ctx: InspectionContext) -> Optional[Finding]:
    """Report batch normalisation of too few samples, or with which the model does well only while it trains."""
    network = ctx.network
    layers = [node for node in network.layers if node.ending == "BatchNormalization"]
    if not layers or not network.steps_trained or network.has_learned or network.is_restarted:
        return None
    node, size = layers[0], round(network.minibatch_size)
    common: Dict[str, Any] = {"at": ctx.place(node), "tables": ctx.picture(node), "layer": ctx.node_label(node)}
    if size <= FEW_SAMPLES and len(node.shape) < 2 and node.signal.sequences is None:
        return ctx.finding("small", fixes=[ctx.fix("larger")], size=size, **common)
    training = network.training_loss
    overflows = math.isfinite(training) and not math.isfinite(network.loss)
    # Without targets, as for the discriminator of a GAN, the loss of an evaluation may be of no use to anyone.
    is_measurable = network.has_samples and network.has_targets
    lags = is_measurable and 0 <= training < CLEARLY_LOWER * network.loss and network.is_progress(training)
    if not (overflows or lags):
        return None
    places, count = list(dict.fromkeys(map(ctx.place, layers))), RECENT_STEPS * size
    calls = [each for each in places if each and each.is_call_of("cntk.layers.BatchNormalization")]
    changes = [edits.set_argument(each, "normalization_time_constant", str(count)) for each in calls]
    fix = ctx.fix("shorten", changes if calls == places else None, count=count)
    return ctx.finding(fixes=[fix], training=figure(training), loss=figure(network.loss), **common)
