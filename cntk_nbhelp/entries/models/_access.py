"""Find the failing call that reads or writes a model, and the notebook's other such calls."""

import os
from typing import Any, List, NamedTuple, Optional

from cntk_nbhelp.facts.strings import as_text, text_of
from cntk_nbhelp.facts.trainer import call_that_made, trainer_call
from cntk_nbhelp.facts.wrong_path import path_span, read_proposal
from cntk_nbhelp.files.model_file import LEGACY_MODEL, MODEL, ONNX, ModelFile, identify
from cntk_nbhelp.ruleapi import ErrorContext, Expr, FixDraft, code, live, roles

SAVE, RESTORE = "cntk.Function.save", "cntk.Function.restore"
SAVE_CHECKPOINT, RESTORE_CHECKPOINT = "cntk.Trainer.save_checkpoint", "cntk.Trainer.restore_from_checkpoint"
SESSION = "cntk.CheckpointConfig"  # A training session both reads and writes the file that this names.

LOADS = roles.MODEL_LOADS
RESUMES = (RESTORE_CHECKPOINT, SESSION)
READS = (*LOADS, RESTORE, *RESUMES)
SAVES = (SAVE, SAVE_CHECKPOINT)
STATE_SUFFIX = ".ckp"


class Access(NamedTuple):
    """A call that reads or writes a model's file. While a session trains, that is its `CheckpointConfig`."""

    target: str
    call: Expr
    value: Any  # This is what was passed as the path.
    written: Optional[Expr]
    owner: Any  # This is the model or trainer that is saved or restored.
    owner_label: str
    receiver: Optional[Expr] = None
    is_onnx: bool = False

    @property
    def path(self) -> str:
        """Return the path, which is empty if something else was passed."""
        return as_text(self.value) or ""

    @property
    def state_path(self) -> str:
        return self.path + STATE_SUFFIX

    @property
    def span(self) -> str:
        """Return the path as a card shows it."""
        return path_span(self.path)

    @property
    def function_label(self) -> str:
        return code(self.target.rpartition(".")[2])

    def can_read(self, path: str) -> bool:
        """Return whether a file is of the kind that this call reads."""
        is_paired = self.target not in RESUMES or os.path.isfile(path + STATE_SUFFIX)
        return is_paired and identify(path).kind in ((ONNX,) if self.is_onnx else (MODEL, LEGACY_MODEL))


def access_of(ctx: ErrorContext, *targets: str) -> Optional[Access]:
    """Return the call that failed, if it is of one of these targets."""
    if SESSION in targets and ctx.failed_in("cntk.TrainingSession.train", "cntk.Function.train"):
        return _access_of_session(ctx)
    target, call = next(filter(ctx.failed_in, targets), None), ctx.failing
    path = ctx.argument("filename", "model") if target else None
    if not (target and call and path):
        return None
    instance, form = ctx.argument("self"), ctx.argument("format")
    owner = instance.value if instance else None
    receiver = None if target == SESSION else call.receiver
    label = code(receiver.text) if receiver else ctx.label(owner, "the trainer")
    is_onnx = form is not None and live.attributes(form.value).get("_name_") == "ONNX"
    return Access(target, call, path.value, path.code, owner, label, receiver, is_onnx)


def _access_of_session(ctx: ErrorContext) -> Optional[Access]:
    config, session = next(ctx.calls(SESSION), None), next(ctx.calls(*roles.TRAINING_SESSIONS), None)
    path = text_of(config and config["filename"], ctx)
    if config is None or path is None:
        return None
    trainer = ctx.locals_of("train").get("trainer") or ctx.value(session and session["trainer"])
    owner = trainer if live.is_cntk(trainer, "Trainer") else None
    return Access(SESSION, config, path, config["filename"], owner, ctx.label(owner, "the trainer"))


def onnx_file(access: Optional[Access]) -> Optional[ModelFile]:
    """Return what a file says of itself, if it is read as ONNX and really is that."""
    found = identify(access.path) if access and access.is_onnx else None
    return found if found and found.kind == ONNX else None


def path_argument(call: Expr) -> Optional[Expr]:
    return call["filename"] or call["model"]


def is_at(written: Optional[Expr], path: str, ctx: ErrorContext) -> bool:
    """Return whether an expression leads to this file."""
    text = text_of(written, ctx)
    return text is not None and "\0" not in text + path and os.path.abspath(text) == os.path.abspath(path)


def save_of(path: str, ctx: ErrorContext, *targets: str) -> Optional[Expr]:
    """Return the latest call that wrote this file."""
    return next((call for call in ctx.calls(*targets or SAVES) if is_at(call["filename"], path, ctx)), None)


def saved_paths(access: Access, ctx: ErrorContext) -> List[str]:
    """Return the other files that the notebook wrote and that this call could read."""
    paths = dict.fromkeys(text_of(call["filename"], ctx) for call in ctx.calls(*SAVES))
    return [path for path in paths if path and path != access.path and access.can_read(path)]


def read_instead(access: Access, paths: List[str], ctx: ErrorContext) -> List[FixDraft]:
    """Return a fix for each path, which makes the call read that file."""
    return [read_proposal(access.written, path, ctx) for path in paths if access.written]


def origin_note(access: Access, ctx: ErrorContext) -> str:
    """Return a sentence on which call wrote the file, or nothing."""
    save = save_of(access.path, ctx)
    return f"{access.span} was written by {code(save.text, 90)} in {save.where}." if save else ""


def load_behind(model: Optional[Expr]) -> Optional[Expr]:
    """Return the `load_model(...)` that a model came from."""
    return model.origin if model and model.origin.is_call_of(*LOADS) else None


def is_from_onnx(model: Optional[Expr]) -> bool:
    load = load_behind(model)
    form = load and load["format"]
    return form is not None and form.origin.is_attribute and form.origin.spelling == "ONNX"


def trainer_with_parameters(model: Any, place: Expr, ctx: ErrorContext) -> Optional[str]:
    """Return what a trainer of exactly this model's parameters is called at a place."""
    own = set(model.parameters)
    trainers = (trainer for trainer in ctx.trainers if set(trainer.loss_function.parameters) == own)
    return next(filter(None, (ctx.name_at(place, trainer) for trainer in trainers)), None)


def restored_trainer(access: Access, ctx: ErrorContext) -> Optional[Expr]:
    """Return the `Trainer(...)` that made the trainer which is being restored."""
    return trainer_call(access.receiver) or call_that_made(access.owner, ctx)
