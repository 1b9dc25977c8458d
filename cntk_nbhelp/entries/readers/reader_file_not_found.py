from typing import List, Optional

from cntk_nbhelp.facts.reader_edits import OPEN
from cntk_nbhelp.facts.readers import CTF, Setting, all_readers, readers_at_fault
from cntk_nbhelp.facts.strings import text_of
from cntk_nbhelp.facts.wrong_path import change_path, path_span, with_other_paths, wrong_path
from cntk_nbhelp.files.nearest import differ_in_role
from cntk_nbhelp.files.opening import MISSING, obstacle
from cntk_nbhelp.ruleapi import ErrorContext, Finding, edits

from ._ctf import columns_of, first_fields


def on_error(ctx: ErrorContext) -> Optional[Finding]:
    """Report the reader's file that cannot be opened, and offer the files that may be meant."""
    if not ctx.locals_of("__init__").get("deserializers") and not ctx.locals_of("next_minibatch"):
        return None
    named, given = ctx.captures.get("file"), [file for reader in readers_at_fault(ctx) for file in reader.files]
    cut = next((file for file in given if named and _is_cut_at_bracket(file.text, named)), None)
    if cut:
        return _with_brackets(cut, named or "", ctx)
    files = [file for file in given if obstacle(file.text)]
    file = next((file for file in files if file.text in ctx.message or not named), None)
    if file is None:  # Its path is built in a way that cannot be followed.
        return wrong_path(named, None, ctx) if named and "is not open" in ctx.message else None
    finding = wrong_path(file.text, file.code, ctx)
    if finding is None:
        return None
    if finding.fixes:
        every = (other for reader in all_readers(ctx) for other in reader.files)
        others = [(other.text, other.code) for other in every if other.code and other.text != file.text]
        return finding._replace(fixes=[with_other_paths(fix, others, ctx) for fix in finding.fixes])
    if obstacle(file.text) != MISSING:
        return finding._replace(fixes=[ctx.fix("other_file")])
    paths = _written_with_its_fields(file.text, ctx)
    if not paths or file.code is None:
        return finding
    return finding._replace(
        cause=ctx.say("written", cause=finding.cause, files=list(map(path_span, paths))),
        fixes=[ctx.fix("read", change_path(file.code, path, ctx), file=path_span(path)) for path in paths],
    )


def _is_cut_at_bracket(path: str, opened: str) -> bool:
    """Return whether CNTK tried to open only the start of a readable path, up to a closing bracket."""
    return opened.endswith((")", "]", "}")) and path != opened and path.startswith(opened) and not obstacle(path)


def _with_brackets(file: Setting, opened: str, ctx: ErrorContext) -> Finding:
    """Return the finding for a path that CNTK cut at a bracket.

    The fix quotes the path in the deserializer's own call, so that other code still gets the plain one.
    """
    change = edits.replace(file.code, f"'\"%s\"' % {file.code.operand}") if file.code else None
    fixes = [ctx.fix("quote", change), ctx.fix("rename")]
    return ctx.finding("brackets", at=file.code, fixes=fixes, path=path_span(file.text), opened=path_span(opened))


def _written_with_its_fields(missing: str, ctx: ErrorContext) -> List[str]:
    """Return the files that the notebook opens and that have the fields which the missing file's reader wants."""
    readers = (reader for reader in readers_at_fault(ctx, CTF) if reader.file.text == missing)
    wanted = {column.field for reader in readers for column in columns_of(reader)}
    opened = {text_of(call.argument(0, "file"), ctx) for call in ctx.calls(*OPEN)} if wanted else set()
    paths = sorted(path for path in opened if path and not differ_in_role(path, missing))
    return [path for path in paths if wanted <= first_fields(path).keys()]
