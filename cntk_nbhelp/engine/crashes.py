"""Say why a kernel died, by asking the rules that have `on_crash`."""

from typing import Iterator, Optional, Tuple

from cntk_nbhelp.cards import entry_card
from cntk_nbhelp.catalog import Catalog, Match
from cntk_nbhelp.context.crash import CrashContext
from cntk_nbhelp.context.finding import Finding, FixDraft
from cntk_nbhelp.diagnosis import Diagnosis, Error
from cntk_nbhelp.engine.diagnose import Guard, with_finding
from cntk_nbhelp.failure import Failure
from cntk_nbhelp.prose import code

from .hooks import ask, rules_with

MAX_LAST_LINES = 12
_ANY_CRASH = ("kernel-crashed", "process-crashed")


def diagnose_crash(ctx: CrashContext, catalog: Catalog, guard: Guard) -> Diagnosis:
    last_output = "\n".join(ctx.native_output.splitlines()[-MAX_LAST_LINES:])
    frames = "\n".join(f"{frame.file}, line {frame.line}, in {frame.function}" for frame in ctx.library_frames)
    failure = Failure(Error("", ctx.signal, frames, "", last_output), ctx.platform)
    match, finding = next(_confirmed(ctx, catalog, guard), None) or _unconfirmed(ctx, last_output, catalog)
    place = ctx.failing.where if ctx.failing else ctx.history.runs[-1].where
    how = f" ({ctx.signal.lower()})" if ctx.signal else ""
    fact = f"The kernel died{how} in {place}. Its variables are gone, so run the notebook again from the top."
    finding = finding._replace(evidence=[*finding.evidence, fact])
    card = with_finding(entry_card(match, failure), match.entry, finding, ctx)
    fatal = [ctx.failing.excerpt("the kernel died here")] if ctx.failing else []
    others = [line for line in card.excerpts if line._replace(label="the kernel died here") not in fatal]
    return card._replace(severity="error", excerpts=[*fatal, *others])


def _confirmed(ctx: CrashContext, catalog: Catalog, guard: Guard) -> Iterator[Tuple[Match, Finding]]:
    """Yield each entry whose rule recognizes the crash, with its finding, in order of priority."""
    rules = rules_with("on_crash") if ctx.signal else {}
    entries = filter(None, map(catalog.get, rules))
    for entry in sorted(entries, key=lambda entry: -entry.priority):
        finding: Optional[Finding] = None
        with guard():
            finding = ask(entry, "on_crash", ctx)
        if finding:
            yield Match(entry, {}), finding


def _unconfirmed(ctx: CrashContext, last_output: str, catalog: Catalog) -> Tuple[Match, Finding]:
    """Return the entry for what native code said last, if that was an error; else the one for the kind of death."""
    is_crash = bool(ctx.signal) or ctx.is_dump_elsewhere
    said = Failure(Error("", "\n".join([*last_output.splitlines()[-3:], ctx.signal])), ctx.platform)
    if is_crash:
        for match in catalog.match(said):
            if match.entry.severity == "error" and not match.needs_evidence and match.entry.id not in _ANY_CRASH:
                return match, Finding()
    entry = catalog.get("kernel-crashed" if is_crash else "kernel-killed")
    assert entry
    if ctx.is_dump_elsewhere:
        cause = (
            "`faulthandler` was already in use in this kernel, so the stack of a crash went to its file or to "
            "Jupyter's log. If there is none, the process was killed from outside, most often for lack of memory."
        )
        fixes = [FixDraft("Read the stack there, or run again without `faulthandler` for a card that has the cause")]
        return Match(entry, {}), Finding(title="The kernel crashed or was killed", cause=cause, fixes=fixes)
    if ctx.library_frames and not ctx.cntk_functions:
        inside = ctx.library_frames[-1]
        cause = (
            f"Native code crashed in {code(inside.function)} of {code(inside.file[-60:])}, which is no part of CNTK."
        )
        return Match(entry, {}), Finding(cause=cause, fixes=[FixDraft("Check the arguments of that call")])
    return Match(entry, {}), Finding()
