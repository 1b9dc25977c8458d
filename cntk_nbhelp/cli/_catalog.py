"""Load the catalog that `search` and `show` read: the bundled entries, and an author's."""

import argparse
from typing import TYPE_CHECKING

from . import CommandError, _output

if TYPE_CHECKING:
    from cntk_nbhelp.catalog import Catalog


def add_option(parser: argparse.ArgumentParser) -> None:
    about = "a file, folder or package of entries to add to the *.cntk.toml files of this folder; may be repeated"
    parser.add_argument("--entries", action="append", default=[], metavar="SOURCE", help=about)


def load(arguments: argparse.Namespace) -> "Catalog":
    from cntk_nbhelp.catalog.authored import AuthoredEntries, files_beside

    entries = AuthoredEntries()
    problems = entries.load(arguments.entries)[1]
    if problems:
        raise CommandError("\n".join(map(_output.printable, problems)))
    for problem in entries.load(files_beside("."))[1]:
        _output.complain(f"left out an entry: {_output.printable(problem)}")
    return entries.catalog
