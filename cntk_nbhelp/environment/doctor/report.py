"""Examine one Python, and put the facts and findings together."""

from typing import List, NamedTuple, Sequence, Tuple

from cntk_nbhelp.cards import cards_for
from cntk_nbhelp.catalog import bundled
from cntk_nbhelp.diagnosis import Diagnosis, Error
from cntk_nbhelp.failure import Failure, Platform
from cntk_nbhelp.prose import code, counted

from . import gpu, libraries, packages, survey
from .findings import error, new_environment, reinstall
from .survey import Installation, Survey
from .target import Target


class Examination(NamedTuple):
    facts: Sequence[Tuple[str, str]]
    findings: Sequence[Diagnosis]  # The errors come first.

    @property
    def errors(self) -> List[Diagnosis]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def summary(self) -> List[str]:
        verdict = f"Found {counted(len(self.errors), 'problem')}." if self.errors else "CNTK imports."
        return [*(f"{name:<8}{value}" for name, value in self.facts), verdict]


def examine(target: Target) -> Examination:
    facts = survey.take(target, count_gpus=True)
    gpus = gpu.find(target)
    findings = [*_import_findings(facts), *gpu.check(facts, gpus)]
    return Examination(_summary_rows(facts, gpus), sorted(findings, key=lambda finding: finding.severity))


def import_findings(target: Target) -> List[Diagnosis]:
    """Return the errors and warnings about importing CNTK, without touching the GPU."""
    return _import_findings(survey.take(target, count_gpus=False))


def import_problems(target: Target) -> List[Diagnosis]:
    """Return only what keeps `import cntk` from working."""
    return Examination((), import_findings(target)).errors


def _import_findings(facts: Survey) -> List[Diagnosis]:
    findings = [*packages.check(facts), *libraries.check(facts)]
    # The trial goes round impostors, so they do not account for its failure.
    explained = any(finding.severity == "error" and finding.id != "cntk-shadowed" for finding in findings)
    if facts.cntk and not facts.trial.imported and not explained:
        findings.append(_unforeseen(facts, facts.cntk))
    return findings


def _unforeseen(facts: Survey, cntk: Installation) -> Diagnosis:
    """Return the catalog's card for an import that failed for a reason that no check looks for."""
    trial = facts.trial
    last_words = "Illegal instruction" if trial.ending == "SIGILL" else trial.last_words
    said = trial.errors.get("cntk") or Error(message=last_words)
    failure = Failure(said, Platform(language="python"), context=str(cntk.package / "cntk_py.py"))
    if trial.fatal_step:
        outcome = f"`{trial.fatal_step}` ends the process ({trial.ending})."
    else:
        outcome = f"`import cntk` fails with {code(failure.headline, 400)}."
    card = next(iter(cards_for(failure, bundled())), None)
    if card:
        return card._replace(severity="error", evidence=[outcome, *card.evidence], error=Error())
    return error(None, "CNTK does not import", outcome, reinstall(facts, cntk), new_environment())


def _summary_rows(facts: Survey, gpus: gpu.Gpus) -> List[Tuple[str, str]]:
    """Return the label and the value of each line of the summary."""
    python, cntk, stack = facts.python, facts.cntk, facts.python.stack_bytes
    rows = [("Kernel", facts.target.kernel)] if facts.target.kernel else []
    rows.append(("Python", f"{python.version}, {python.executable}"))
    rows.append(("CNTK", f"{cntk.version}, {'GPU' if cntk.gpu else 'CPU'} build, {cntk.package}" if cntk else "none"))
    rows += [("GPU", f"{card.name}, driver {card.driver}") for card in gpus.cards] or [("GPU", "none found")]
    if stack:
        deeper = "; for networks thousands of layers deep, run `ulimit -s 65536` first" if stack < 64 << 20 else ""
        rows.append(("Stack", f"{stack / 2**20:g} MB{deeper}"))
    return rows
