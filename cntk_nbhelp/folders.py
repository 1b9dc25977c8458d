"""The folders in which cntk_nbhelp keeps files of its own."""

import os

CRASHES_VARIABLE = "CNTK_NBHELP_CRASHES"  # It names a folder for crash records where the cache does not last.
ENTRIES_BESIDE_NOTEBOOK = "*.cntk.toml"


def cache_folder() -> str:
    """Return the folder for what can be lost without harm. It may not exist yet."""
    base = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME")
    return os.path.join(base or os.path.expanduser("~/.cache"), "cntk-nbhelp")


def data_folder() -> str:
    """Return the folder for what must stay, such as the environments that setup builds. It may not exist yet."""
    base = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_DATA_HOME")
    return os.path.join(base or os.path.expanduser("~/.local/share"), "cntk-nbhelp")
