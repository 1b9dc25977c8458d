"""Put the rows of the table of API names into sentences."""

from .api_names import SEQUENCE, SEQUENCE_ATTRIBUTE, OldArgument, OldName, release_name
from .signatures import last_name


def name_story(row: OldName, old: str = "") -> str:
    """Return what became of an old name, and what to use. `old` is the name as the user wrote it, if not the row's."""
    successor = f"; use `{replacement(row)}`" if row.is_convertible else ""
    return f"`{old or row.old}` {_fate(row.gone_in, row.deprecated)}{successor}. {row.note}".strip()


def argument_story(row: OldArgument) -> str:
    """Return what became of an old argument or form of call, and what to do."""
    old = f"The form `{row.old}`" if "(" in row.old else f"The argument `{row.old}` of `{last_name(row.function)}`"
    successor = ""
    if row.new:
        successor = f"; use `{row.new}`"
    elif row.dropped:
        successor = "; leave it out"
    return f"{old} {_fate(row.gone_in, row.deprecated)}{successor}. {row.note}".strip()


def replacement(row: OldName) -> str:
    """Return the code to write in place of an old name."""
    if row.becomes:
        return row.becomes.format(new=row.new, **{name: name for name in row.parameters}).replace("root_op", "model")
    return usual_spelling(row.new) if row.old.startswith("cntk") else f".{row.new}"


def usual_spelling(path: str) -> str:
    """Return the path as people write it, with `cntk.sequence` for `cntk.ops.sequence`."""
    return path.replace(f"{SEQUENCE}.", f"{SEQUENCE_ATTRIBUTE}.")


def _fate(gone_in: str, deprecated: bool) -> str:
    if deprecated:
        return "is deprecated"
    return f"has been gone since CNTK {release_name(gone_in)}" if gone_in else "was removed from CNTK"
