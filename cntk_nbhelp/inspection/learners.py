"""Make learners like the user's, for the copy. A live learner does not tell its kind, but its state narrows it down."""

import math
from typing import Any, Dict, List, NamedTuple, Optional, Sequence, Tuple

import cntk

from cntk_nbhelp.live.values import is_number
from cntk_nbhelp.semantic import roles
from cntk_nbhelp.semantic.expr import Expr

# The likeliest comes first. The key is how many numbers it keeps for each weight, and whether it counts its steps.
_KINDS = {
    (0, False): ("sgd",),
    (1, False): ("momentum_sgd", "nesterov", "adagrad"),
    (2, False): ("adadelta",),
    (2, True): ("adam", "fsadagrad"),
    (3, True): ("rmsprop",),
}
_USUAL_SETTINGS = {
    **{kind: {"momentum": 0.9} for kind in ("momentum_sgd", "nesterov", "adam", "fsadagrad")},
    "rmsprop": {"gamma": 0.95, "inc": 1.2, "dec": 0.7, "max": 10.0, "min": 0.1},
}
_PER_SAMPLE = ("l1_regularization_weight", "l2_regularization_weight", "gradient_clipping_threshold_per_sample")
_SETTINGS = (
    *_PER_SAMPLE,
    *(
        "momentum",
        "unit_gain",
        "gradient_clipping_with_truncation",
        "epsilon",
        "gaussian_noise_injection_std_dev",
        "rho",
        "adamax",
    ),
    *("need_ave_multiplier", *_USUAL_SETTINGS["rmsprop"]),
)


class Recipe(NamedTuple):
    """All that is needed to make a learner like one of the user's."""

    kind: str
    parameters: Sequence[Any]  # These are the copy's.
    rate: float
    rate_samples: int  # The rate is for this many samples, or with 0 for a minibatch of any size.
    takes_mean: bool  # It works on the mean gradient, as with `minibatch_size=IGNORE`.
    settings: Dict[str, Any]
    call: Optional[Expr]
    rates: List[Tuple[int, float]]  # Each rate of its schedule holds until this many samples, or sweeps, were seen.
    epoch_size: int  # This is 0 if the schedule counts sweeps.

    def schedule(self, rate: float, minibatch_size: float) -> Any:
        if self.takes_mean:
            return cntk.learning_parameter_schedule(rate, cntk.learners.IGNORE)
        return cntk.learning_parameter_schedule_per_sample(rate / (self.rate_samples or minibatch_size))

    def learner(self, scale: float, without: str) -> Any:
        """Return a learner for gradients that are multiplied by `scale`, with one setting left at its default."""
        own = {name: value for name, value in self.settings.items() if name != without}
        own.update({name: own[name] * scale for name in _PER_SAMPLE if name in own})
        if self.takes_mean:
            own["minibatch_size"] = cntk.learners.IGNORE
        settings = {**_USUAL_SETTINGS.get(self.kind, {}), **own}
        return getattr(cntk, self.kind)(self.parameters, self.schedule(self.rate, 1), **settings)


def recipe_of(learner: Any, parameters: Sequence[Any], call: Optional[Expr], minibatch_size: float) -> Optional[Recipe]:
    """Return how to make a learner like this one, or None if it is the user's own kind. `call` may have made it."""
    is_own = type(learner).__module__.partition(".")[0] != "cntk" or (call and call.is_call_of("cntk.universal"))
    state = None if is_own else learner.create_checkpoint()
    if state is None or not state.contains("smoothed_gradients"):
        return None
    kept = sum(each.size for each in state["smoothed_gradients"] if each.shape)
    count = sum(cntk.cntk_py.Variable.shape(each).total_size() for each in learner.parameters)
    kinds = _KINDS.get((round(kept / count), state.contains("smoothed_count")))
    if not kinds:
        return None
    call = call if call and call.name in kinds else None
    schedule = state["learnig_rate_schedule"]  # CNTK spells it so.
    rates = sorted((int(end), rate) for end, rate in schedule["schedule"].items())
    kind, settings = (call.name, _settings(call, minibatch_size)) if call else (kinds[0], {})
    rate, samples, takes_mean = learner.learning_rate(), schedule["ref_mb_size"], learner.is_compatible_mode()
    return Recipe(kind, parameters, rate, samples, takes_mean, settings, call, rates, schedule["epoch_size"])


def _settings(call: Expr, minibatch_size: float) -> Dict[str, Any]:
    values = {name: _value(call[name], minibatch_size) for name in _SETTINGS}
    return {name: value for name, value in values.items() if value is not None}


def _value(written: Optional[Expr], minibatch_size: float) -> Any:
    """Return the number or flag that is passed. A momentum counts only if it is known for a whole minibatch."""
    made = written and written.origin
    constant = made["momentum"] if made and made.is_call_of("cntk.momentum_as_time_constant_schedule") else None
    if constant and is_number(constant.value) and constant.value > 0:
        return math.exp(-minibatch_size / constant.value)
    if made and made.is_call_of(*roles.MOMENTUM_SCHEDULES):
        is_plain = made.is_call_of("cntk.momentum_schedule") and not made["minibatch_size"]
        written = made["momentum"] if is_plain else None
    value = written.value if written else None
    if type(value) is bool:
        return value
    return float(value) if is_number(value) else None  # type: ignore[arg-type]
