"""Format the results of `cntk-nbhelp check` as a table, JSON and JUnit XML."""

import json
import re
from itertools import groupby
from typing import Iterator, NamedTuple, Sequence
from xml.etree import ElementTree

from cntk_nbhelp.proof.kernel import PASSED, NotebookOutcome
from cntk_nbhelp.views.parts import printable

from .checking import NOT_RUN

_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")  # XML also forbids control characters, which `printable` escapes.


class CheckResult(NamedTuple):
    notebook: str
    kernel: str
    outcome: NotebookOutcome
    seconds: float

    @property
    def summary(self) -> str:
        return self.outcome.status + (f" at cell {self.outcome.cell}" if self.outcome.cell else "")

    @property
    def has_edits(self) -> bool:
        card = self.outcome.card
        return card is not None and any(fix["edits"] for fix in card.diagnosis["fixes"])

    @property
    def explanation(self) -> str:
        """Return the error followed by the text of its card."""
        return printable("\n".join(filter(None, [self.outcome.error, self.outcome.card and self.outcome.card.text])))


def table(results: Sequence[CheckResult]) -> Iterator[str]:
    """Yield the lines of a Markdown table, with notebooks down and kernels across."""
    kernels = list(dict.fromkeys(result.kernel for result in results))
    rows = [["Notebook", *kernels]]
    for notebook, own in groupby(results, lambda result: result.notebook):
        summaries = {result.kernel: result.summary for result in own}
        rows.append([notebook, *(summaries.get(kernel, "") for kernel in kernels)])
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in (rows[0], ["-" * width for width in widths], *rows[1:]):
        yield printable("| " + " | ".join(text.ljust(width) for text, width in zip(row, widths)) + " |")


def as_json(results: Sequence[CheckResult]) -> bytes:
    records = [
        {
            "notebook": notebook,
            "kernel": kernel,
            "status": outcome.status,
            "cell": outcome.cell,
            "error": outcome.error,
            "diagnosis": outcome.card and outcome.card.diagnosis,
            "seconds": round(seconds, 2),
        }
        for notebook, kernel, outcome, seconds in results
    ]
    return json.dumps(records, indent=1).encode("ascii") + b"\n"


def as_junit(results: Sequence[CheckResult]) -> bytes:
    suite = ElementTree.Element("testsuite", name="cntk-nbhelp check", tests=str(len(results)))
    for result in results:
        names = {"classname": _for_xml(result.kernel), "name": _for_xml(result.notebook)}
        case = ElementTree.SubElement(suite, "testcase", names, time=f"{result.seconds:.2f}")
        if result.outcome.status != PASSED:
            kind = "error" if result.outcome.status == NOT_RUN else "failure"
            ElementTree.SubElement(case, kind, message=result.summary).text = _for_xml(result.explanation)
    suite.set("failures", str(len(suite.findall("*/failure"))))
    suite.set("errors", str(len(suite.findall("*/error"))))
    return ElementTree.tostring(suite, encoding="utf-8") + b"\n"


def _for_xml(text: str) -> str:
    return _NOT_XML.sub(lambda found: ascii(found.group())[1:-1], printable(text))
