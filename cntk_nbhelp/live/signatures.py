"""Read the parameters that CNTK's functions have in this kernel, whose release may be older than the table's."""

import functools
import sys
from types import FunctionType
from typing import Optional

from cntk_nbhelp.catalog.releases import LAST_RELEASE
from cntk_nbhelp.catalog.signatures import Signature, parameters_of, parse_signature, signature_of

from .objects import attributes, belongs_to_cntk, is_a
from .values import read_attribute


def running_signature(target: str) -> Optional[Signature]:
    """Return the imported CNTK's own signature. The table serves for the last release, and where none is imported."""
    listed = signature_of(target)
    version = attributes(sys.modules.get("cntk")).get("__version__")
    if listed is None or type(version) is not str or version.startswith(LAST_RELEASE):
        return listed
    return read_signature(target) or listed


def read_signature(target: str) -> Optional[Signature]:
    """Return the signature of the live function, class or method, or None if the imported CNTK lacks it."""
    found = functools.reduce(read_attribute, target.split(".")[1:], sys.modules["cntk"])
    function = read_attribute(found, "__init__") if is_a(found, type) else found
    return (
        parse_signature(parameters_of(function)) if is_a(function, FunctionType) and belongs_to_cntk(function) else None
    )
