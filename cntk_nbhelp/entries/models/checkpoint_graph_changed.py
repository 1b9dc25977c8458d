import difflib
from itertools import zip_longest
from typing import Iterator, List, Optional, Tuple

from cntk_nbhelp.facts.layer_calls import layer_calls
from cntk_nbhelp.facts.layers import size_argument
from cntk_nbhelp.facts.mixups import BESIDE, likely_choices, ranked, size_mixups
from cntk_nbhelp.facts.trainer import trained_model
from cntk_nbhelp.files.saved_graph import Leaf
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, FixDraft, Table, code, counted, edits, live, ref, roles

from ._access import RESTORE, RESUMES, Access, access_of, origin_note, restored_trainer
from ._outline import Outline, OutlineStep, live_outline, saved_outline
from ._restoring import fresh_session, overwritten_note, session_note
from ._sizes import Resize, relisted, repeats, resizes

MAX_ROWS = 16
STEP_KINDS = ("LSTM", "GRU", "RNNStep")


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report how the graph in the file differs from the one that it is restored into."""
    access = access_of(ctx, RESTORE, *RESUMES)
    saved = saved_outline(access.path, ctx) if access and live.is_cntk(access.owner, "Trainer", "Function") else None
    if access is None or saved is None:
        return None
    built = live_outline(access.owner, ctx)
    differences = dict(_differences(built, saved, ctx))
    if not differences:
        return None
    variant, *others = differences
    # Without a `Trainer(...)`, the receiver is the model, or the criterion of `criterion.train(...)`.
    trainer = None if ctx.failed_in("cntk.Function.train") else restored_trainer(access, ctx)
    model = trained_model(trainer) if trainer else ctx.failing and ctx.failing.receiver
    changed: List[Resize] = []
    if model and variant == "layers":
        changed = repeats(model, built, saved)
    elif model and "sizes" in differences and _without_sizes(built) == _without_sizes(saved):
        changed = resizes(model, trainer or model, built, saved, ctx)
    rebuild = (
        (trainer and _add_metric(trainer, built, saved, ctx))
        or (model and _change_step_function(model, built, saved, ctx))
        or _resize(changed, ctx)
        or (_relist(model, built, saved, ctx) if model and variant == "layers" else None)
    )
    restarts = fresh_session(access, ctx)
    renamed = _other_setting(model, changed) if model else []
    fixes = [*renamed, rebuild, *restarts] if rebuild else [*restarts, ctx.fix("rebuild")]

    # CNTK notices an added `Dropout` only when it comes to copy its random state.
    outcome = overwritten_note(access) if "stateful" in ctx.message else ctx.say("unchanged", owner=access.owner_label)
    number_key = "depth_set" if variant == "layers" else "size_set"
    numbers = [ctx.say(number_key, **each._asdict()) for each in changed]
    return ctx.finding(
        variant,
        at=changed[0].literal if changed else None,
        fixes=[*fixes, ctx.fix("load_checkpoint" if saved.is_of_trainer else "load", path=repr(access.path))],
        evidence=[
            *numbers,
            *(differences[key] for key in others),
            origin_note(access, ctx),
            session_note(access),
            outcome,
        ],
        tables=[_table(built, saved, access)],
        file=access.span,
        owner=access.owner_label,
        difference=differences[variant],
        needed=ctx.say("whole_trainer" if saved.is_of_trainer else "network_alone"),
        saved=changed[0].saved if changed else None,
    )


def _differences(built: Outline, saved: Outline, ctx: ErrorContext) -> Iterator[Tuple[str, str]]:
    """Yield each way in which the graphs differ, as a variant and a sentence. The most telling comes first."""
    inputs = [(now, then) for now, then in zip(built.inputs, saved.inputs) if now != then]
    if inputs:
        now, then = inputs[0]
        yield "inputs", ctx.say("other_input", saved=_input_text(then), built=_input_text(now))

    total = len(built.parameters)
    resized = [(now, then) for now, then in zip(built.parameters, saved.parameters) if now.shape != then.shape]
    if total != len(saved.parameters):
        key = "more_layers" if total > len(saved.parameters) else "fewer_layers"
        yield "layers", ctx.say(key, saved=_depth_text(saved), built=_depth_text(built))
    elif resized:
        # The smallest is the plainest, as gates multiply a size.
        now, then = min(resized, key=lambda pair: max(pair[0].shape, default=0))
        name = f"{code(now.name)} " if now.name else ""
        count = len(resized) if len(resized) > 1 else None
        yield "sizes", ctx.say("other_size", name=name, saved=then.shape, built=now.shape, count=count, total=total)

    rows = [(old, new) for old, new in _aligned(built, saved) if not (old and new and old.kind == new.kind)]
    lost = list(dict.fromkeys(code(old.kind) for old, _ in rows if old))
    gained = list(dict.fromkeys(code(new.kind) for _, new in rows if new))
    renamed = [(old, new) for old, new in zip(saved.steps, built.steps) if old.name != new.name]
    if lost and gained:
        yield "operations", ctx.say("other_operations", lost=lost, gained=gained)
    elif lost or gained:
        yield "operations", ctx.say("lost_operations" if lost else "gained_operations", kinds=lost or gained)
    elif renamed:
        old_name, new_name = (f"named {code(step.name)}" if step.name else "unnamed" for step in renamed[0])
        yield "names", ctx.say("other_name", kind=renamed[0][1].kind, saved=old_name, built=new_name)


def _input_text(leaf: Leaf) -> str:
    traits = (leaf.dtype, "sparse" if leaf.is_sparse else "", "sequence" if leaf.is_sequence else "", "input")
    name = f"named {code(leaf.name)}" if leaf.name else "with no name"
    return f"a {' '.join(filter(None, traits))} of shape {live.shape_text(leaf.shape)} {name}"


def _depth_text(outline: Outline) -> str:
    layers = sum(1 for step in outline.steps if step.parameters)
    return f"{counted(layers, 'layer')} with weights ({counted(len(outline.parameters), 'parameter')})"


def _without_sizes(outline: Outline) -> Tuple[List[Leaf], List[Tuple[str, str]]]:
    """Return the inputs without their shapes, and the kind and name of each step."""
    return [leaf._replace(shape=()) for leaf in outline.inputs], [(step.kind, step.name) for step in outline.steps]


def _aligned(built: Outline, saved: Outline) -> Iterator[Tuple[Optional[OutlineStep], Optional[OutlineStep]]]:
    """Yield each saved step beside the user's that stands in its place."""
    then, now = ([step.kind for step in side.steps] for side in (saved, built))
    for _, saved_start, saved_end, start, end in difflib.SequenceMatcher(None, then, now).get_opcodes():
        yield from zip_longest(saved.steps[saved_start:saved_end], built.steps[start:end])


def _table(built: Outline, saved: Outline, access: Access) -> Table:
    rows = [[_input_text(leaf) if leaf else "" for leaf in row] for row in zip_longest(saved.inputs, built.inputs)]
    rows += [[step.text if step else "" for step in row] for row in _aligned(built, saved)]
    if len(rows) > MAX_ROWS:
        rows = [row for row in rows if row[0] != row[1]][:MAX_ROWS]
    marked = [index for index, (then, now) in enumerate(rows) if then != now]
    return Table("The saved graph beside yours", [f"In {access.span}", f"In {access.owner_label}"], rows, marked)


def _other_setting(model: Expr, changed: List[Resize]) -> List[FixDraft]:
    """Return the fix for layers that were passed another of the user's settings than the one with the saved size."""
    sizes = filter(None, (size_argument(layer.code) for layer in layer_calls(model)))
    wrong = next((size for size in sizes if changed and size.origin == changed[0].literal), None)
    is_swap = len(changed) == 2 and (changed[0].now, changed[0].saved) == (changed[1].saved, changed[1].now)
    choices = size_mixups(wrong, changed[0].saved) if wrong and (len(changed) == 1 or is_swap) else []
    return ranked(*(each for each in likely_choices(choices) if (each.grounds == BESIDE) == is_swap))


def _resize(changed: List[Resize], ctx: ErrorContext) -> Optional[FixDraft]:
    sizes = list(dict.fromkeys(f"{each.saved} in place of {each.now}" for each in changed))
    changes = [edits.replace(each.literal, str(each.saved)) for each in changed]
    return ctx.fix("resize", changes, sizes=sizes) if changes else None


def _relist(model: Expr, built: Outline, saved: Outline, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix that gives a list of layer sizes the values that the saved network had."""
    found = relisted(model, built, saved)
    if found is None:
        return None
    listing, sizes = found
    text = str(sizes if listing.is_list else tuple(sizes))
    return ctx.fix("relist", edits.replace(listing, text), sizes=code(text))


def _change_step_function(model: Expr, built: Outline, saved: Outline, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix for a network that differs only in its kind of step function, as a GRU does from an LSTM."""
    now, then = ({step.kind for step in side.steps}.intersection(STEP_KINDS) for side in (built, saved))
    rest = [[step for step in side.steps if step.parameters and step.kind not in STEP_KINDS] for side in (built, saved)]
    if len(now) != 1 or len(then) != 1 or now == then or rest[0] != rest[1]:
        return None
    kind = then.pop()
    calls = (layer.code for layer in layer_calls(model) if layer.code.is_call_of(*roles.STEP_FUNCTIONS))
    changes = [edits.replace(call.function.origin, ref(f"cntk.layers.{kind}")) for call in calls]
    return ctx.fix("step_function", changes, saved=kind, built=now.pop())


def _add_metric(trainer: Expr, built: Outline, saved: Outline, ctx: ErrorContext) -> Optional[FixDraft]:
    """Return the fix for a trainer that lacks only the `classification_error` which the saved one had."""
    criterion, others = trainer["criterion"], [step for step in saved.steps if step.kind != "ClassificationError"]
    if criterion is None or others != built.steps or others == saved.steps:
        return None
    loss = criterion.origin
    if len(loss.positional) != 2 or loss.enclosing_function != criterion.enclosing_function:
        return None
    metric = f"{ref('cntk.classification_error')}({', '.join(operand.text for operand in loss.positional)})"
    return ctx.fix("add_metric", edits.replace(criterion, f"({criterion.text}, {metric})"))
