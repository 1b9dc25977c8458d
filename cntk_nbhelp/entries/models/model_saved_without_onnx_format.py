import os
from typing import List, Optional

from cntk_nbhelp.files.model_file import LEGACY_MODEL, MODEL, identify
from cntk_nbhelp.ruleapi import ErrorContext, Expr, Finding, TextEdit, edits, ref, uses

from ._access import LOADS, SAVE, access_of, origin_note, read_instead, save_of, saved_paths

EXTENSION = ".onnx"


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report a file in CNTK's own format that is loaded as ONNX. Its extension tells which of the two was meant."""
    access = access_of(ctx, *LOADS)
    kind = identify(access.path).kind if access and access.is_onnx else ""
    if access is None or kind not in (MODEL, LEGACY_MODEL):
        return None
    is_named_onnx = access.path.lower().endswith(EXTENSION)
    plain = [save for save in ctx.calls(SAVE) if not save["format"]]
    save = save_of(access.path, ctx, SAVE) or (plain[0] if is_named_onnx and len(plain) == 1 else None)
    export = None
    if save and _writes_only_onnx(save):
        export = ctx.fix("export", edits.set_argument(save, "format", f"{ref('cntk.ModelFormat')}.ONNX"))
    as_it_is = ctx.fix("as_it_is", _as_native(access.call))
    sibling = os.path.splitext(access.path)[0] + EXTENSION
    others = read_instead(access, [sibling] if access.can_read(sibling) else saved_paths(access, ctx)[:1], ctx)
    return ctx.finding(
        "at_save" if save and is_named_onnx else "",
        at=save if is_named_onnx else access.call["format"],
        fixes=[export, as_it_is, *others] if is_named_onnx else [*others, as_it_is, export],
        evidence=[origin_note(access, ctx)],
        file=access.span,
        kind=kind,
    )


def _as_native(load: Expr) -> List[TextEdit]:
    """Return the edits that load CNTK's own format. A helper's `format` parameter stays, and gets another value."""
    passed = load["format"]
    binding = passed and passed.binding
    given = binding.source if binding and binding.target.is_parameter else None
    if given:
        return [edits.replace(given, f"{ref('cntk.ModelFormat')}.CNTKv2")]
    return edits.remove_argument(load, "format")


def _writes_only_onnx(save: Expr) -> bool:
    """Return whether a save serves only this export. A helper may also save models in CNTK's own format."""
    path = save["filename"]
    steps = [step for step in path.trail if step.enclosing_function == save.enclosing_function] if path else []
    literals = (part for step in steps for part in step.parts if part.is_literal)
    return uses.runs_once(save) or any(EXTENSION in literal.text for literal in literals)
