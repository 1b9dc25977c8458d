"""Print a catalog entry: its cause, versions and fixes."""

import argparse

from cntk_nbhelp.prose import code, listed

from . import CommandError, _catalog, _output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="an entry's id, as `explain` and `search` print it")
    parser.add_argument("--json", action="store_true", help="print it as a JSON object")
    _catalog.add_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from cntk_nbhelp.cards import catalog_card
    from cntk_nbhelp.catalog.search import entry_named, search

    catalog = _catalog.load(arguments)
    entry = entry_named(arguments.id, catalog)
    if not entry:
        nearest = listed(code(near.id or "") for near in search(arguments.id, catalog)[:3])
        advice = f"Nearest: {nearest}." if nearest else "To find one: cntk-nbhelp search WORDS"
        raise CommandError(f"no entry has the id {_output.printable(code(arguments.id))}. {advice}")
    if arguments.json:
        _output.say_json(catalog_card(entry))
    else:
        _output.say_card(catalog_card(entry))
    return 0
