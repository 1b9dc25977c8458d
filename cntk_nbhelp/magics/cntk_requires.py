"""State what the notebook needs. If anything is missing, one card says how to get it all, and the cell fails.

%cntk_requires cntk>=2.1 matplotlib numpy>=1.15,<2 --gpu --file data/train.ctf
"""

from typing import TYPE_CHECKING

from IPython.core.error import UsageError

from cntk_nbhelp.prose import counted

from ._arguments import words_of
from ._failing import RequirementsNotMet

if TYPE_CHECKING:
    from cntk_nbhelp.capture.session import Session

ENTRY_ID = "requirements-not-met"


def line(session: "Session", arguments: str) -> None:
    from cntk_nbhelp.authoring import requirements
    from cntk_nbhelp.cards import catalog_card

    words, packages, files = iter(words_of(arguments)), [], []
    gpu = False
    for word in words:
        if word == "--file":
            files.append(next(words, ""))
        elif word.lower() in ("--gpu", "gpu"):
            gpu = True
        else:
            packages.append(word)
    if not all(files) or not (packages or files or gpu):
        raise UsageError("Say what the notebook needs, as in: %cntk_requires cntk>=2.1 --gpu --file train.ctf")
    try:
        unmet = list(requirements.unmet_requirements(requirements.parse(" ".join(packages)), files, gpu))
    except ValueError as error:
        raise UsageError(f"%cntk_requires {error}") from None
    entry = session.catalog.get(ENTRY_ID)
    if unmet and entry:
        evidence, fixes = [each.sentence for each in unmet], requirements.remedies(unmet)
        session.offer(catalog_card(entry)._replace(evidence=evidence, fixes=fixes, version_hints=()))
        raise RequirementsNotMet(f"{counted(len(unmet), 'thing is', 'things are')} missing. {' '.join(evidence)}")
