"""Write the tables of CNTK's public names and their parameters. Run it with the Python that has CNTK 2.7."""

import importlib
import inspect
import pkgutil
import textwrap
from pathlib import Path
from types import ModuleType

from cntk_nbhelp.catalog.signatures import parameters_of

PACKAGE = Path(__file__).resolve().parent.parent / "cntk_nbhelp"
EXPORTS_HEADER = """\
# The public names of CNTK 2.7, by module. Written by `tools/api_tables.py`.
# Where several modules have a name, the first is the one to recommend.
"""
SIGNATURES_HEADER = "# The parameters of CNTK 2.7; `=` marks one with a default. Written by `tools/api_tables.py`."
MODULES = (
    "cntk layers io logging debugging misc variables ops ops.functions learners losses metrics initializer device core "
    "axis train train.trainer train.distributed train.training_session eval logging.graph logging.progress_print "
    "layers.blocks layers.typing internal ops.sequence random io.transforms"
)
PATHS = [name if name == "cntk" else f"cntk.{name}" for name in MODULES.split()]

# A method of an unknown object is taken for that of the first class that has it.
MOST_USED_CLASSES = ("cntk.Function", "cntk.Trainer", "cntk.io.MinibatchSource")


def exports(path):
    module = importlib.import_module(path)
    names = {name for name, value in vars(module).items() if _is_cntks(value)}
    names.update(found.name for found in pkgutil.iter_modules(getattr(module, "__path__", [])))
    return sorted(name for name in names - {"C", "conftest"} if not name.startswith("_"))


def _is_cntks(value):
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    return home is None or "cntk" in home


def exports_table():
    blocks = [f'"{path}" = """\n{textwrap.fill(" ".join(exports(path)), 120)}\n"""\n' for path in PATHS]
    return "\n".join([EXPORTS_HEADER, *blocks])


def signatures_table():
    found = {}
    for path in PATHS:
        module = importlib.import_module(path)
        for name in exports(path):
            value = getattr(module, name, None)
            if inspect.isfunction(value) or inspect.isclass(value):
                is_home = path == "cntk" or value.__module__.startswith(path)
                if is_home or value.__module__ == "cntk.cntk_py":
                    found.setdefault((name, id(value)), (f"{path.replace('ops.sequence', 'sequence')}.{name}", value))
    rows = []
    for target, value in sorted(found.values(), key=lambda pair: pair[0] not in MOST_USED_CLASSES):
        rows.append(_row(target, value.__init__ if inspect.isclass(value) else value))
        rows += [_row(f"{target}.{name}", method) for name, method in _methods(value)]
    return "\n".join([SIGNATURES_HEADER, *rows, ""])


def _methods(value):
    """Return the name and function of each method that CNTK's Python layer defines, not the hundreds from SWIG."""
    members = inspect.getmembers(value, inspect.isfunction) if inspect.isclass(value) else []
    own = [(name, each) for name, each in members if name in vars(value) or "Mixin." in each.__qualname__]
    return [(name, each) for name, each in own if name[0] != "_" and each.__module__ != "cntk.cntk_py"]


def _row(target, function):
    return f"{target} {parameters_of(function)}".rstrip()


TABLES = {"catalog/api_exports.toml": exports_table, "catalog/signatures.txt": signatures_table}

if __name__ == "__main__":
    for file, table in TABLES.items():
        (PACKAGE / file).write_text(table(), "utf-8")
