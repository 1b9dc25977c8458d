"""Traits say what library calls do besides returning a value.

They go by last name, as a plan also reads cells that never ran.
"""

import re
from typing import Dict, FrozenSet, List, Sequence

from cntk_nbhelp.catalog.signatures import last_name
from cntk_nbhelp.semantic import roles

MAKES_WEIGHTS = "makes weights"
MAKES_INPUT = "makes an input"
TRAINS = "trains"
RESTORES = "restores weights"
EVALUATES = "evaluates"
WRITES_FILE = "writes a file"
READS_FILE = "reads a file"
RUNS_COMMAND = "runs a shell command"
SETS_UP = "sets up the process"


def _names(text: str) -> FrozenSet[str]:
    return frozenset(text.split())


CHANGE_RECEIVER = _names(
    "add append appendleft clear discard extend fill fit fit_transform insert next_minibatch partial_fit pop popitem "
    "popleft remove replace_placeholder replace_placeholders reset_learning_rate resize resolve_to reverse "
    "setdefault sort update"
)
CHANGE_FIRST_ARGUMENT = _names("copyto fill_diagonal heappop heappush next setattr shuffle")
# These change an object's place or progress, and leave its sizes and types.
MOVE_ON = _names("fit next next_minibatch partial_fit reset_learning_rate shuffle")

_WEIGHT_MAKERS = frozenset(map(last_name, (*roles.WEIGHT_MAKERS, "BatchNormalization", "clone", "load_model")))
_INPUT_MAKERS = _names("clone input input_variable load_model")
_BY_CALL: Dict[str, str] = {
    name: trait
    for trait, names in {
        TRAINS: "train train_minibatch",
        EVALUATES: "eval test test_minibatch",
        WRITES_FILE: "CheckpointConfig TensorBoardProgressWriter copy2 copyfile copytree dump extractall imsave "
        "imwrite move rmtree save save_checkpoint save_model savefig savemat savetxt savez savez_compressed "
        "to_csv to_excel to_hdf to_json to_pickle tofile unlink urlretrieve write_bytes write_text",
        READS_FILE: "CBFDeserializer CTFDeserializer HTKFeatureDeserializer HTKMLFDeserializer ImageDeserializer "
        "fromfile genfromtxt imread load load_model loadtxt open read_bytes read_csv read_text restore "
        "restore_from_checkpoint",
        RUNS_COMMAND: "Popen check_call check_output system",
        SETS_UP: "chdir seed set_default_device set_fixed_random_seed try_set_default_device",
    }.items()
    for name in names.split()
}
_BY_MAGIC = {
    **dict.fromkeys(["%%file", "%%writefile"], WRITES_FILE),
    **dict.fromkeys(["!", "%%bash", "%%cmd", "%%script", "%%sh", "%sx", "%system"], RUNS_COMMAND),
    **dict.fromkeys(["%%cntk_entry", "%cd", "%env", "%load_ext", "%matplotlib", "%reload_ext"], SETS_UP),
}
# Lists and arrays have methods of these names too, so they count only for `os` and `shutil`.
FILE_FUNCTIONS = frozenset({".copy", ".remove", ".rename", ".replace"})
FILE_MODULES = frozenset({"os", "shutil"})

_WRITING_MODE = re.compile(r"[bt]?(?:[wax]|r[bt]?\+)[bt+]*(?::\w+)?")


def of_name(name: str) -> List[str]:
    """Return what holds wherever this name is used, as a layer may be passed on and called elsewhere."""
    return [trait for trait, names in ((MAKES_WEIGHTS, _WEIGHT_MAKERS), (MAKES_INPUT, _INPUT_MAKERS)) if name in names]


def of_call(name: str, is_method: bool, texts: Sequence[str]) -> List[str]:
    """Return what a call does. `texts` has the value of each argument that is a string, in order."""
    found = of_name(name)
    if name in _BY_CALL and (is_method or name not in ("eval", "test", "train")):
        found.append(_BY_CALL[name])
    if is_method and name in ("restore", "restore_from_checkpoint"):
        found.append(RESTORES)
    modes = texts if is_method else texts[1:]  # A function takes the path first.
    if name in ("open", "ZipFile", "File") and any(map(_WRITING_MODE.fullmatch, modes)):
        found.append(WRITES_FILE)
    return found


def of_magic(name: str) -> List[str]:
    return [_BY_MAGIC[name]] if name in _BY_MAGIC else []
