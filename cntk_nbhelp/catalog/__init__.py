"""The catalog holds what is known about CNTK's errors: one TOML file for each entry, under `entries/<family>/`."""

from .entry import Entry
from .store import Catalog, Match, bundled

__all__ = ["Catalog", "Entry", "Match", "bundled"]
