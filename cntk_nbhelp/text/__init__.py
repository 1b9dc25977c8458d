"""Explain errors that arrive as text: pasted output, log files and saved notebooks.

bytes -> decoding -> (sieve, if long) -> lines -> reports -> matching and origin -> findings
"""

from typing import List, Optional

from cntk_nbhelp.catalog import Catalog, bundled
from cntk_nbhelp.diagnosis import Diagnosis


def explain_text(text: str, catalog: Optional[Catalog] = None) -> List[Diagnosis]:
    """Return one card for each distinct CNTK error in the text, best first."""
    from .logs import LogReader  # It is imported late, so that `decoding` can be imported without the parser.

    reader = LogReader(catalog or bundled())
    reader.read_text(text)
    return [finding.diagnosis for finding in reader.result().findings]
