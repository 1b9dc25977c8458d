"""Tell what an object is without importing CNTK or NumPy, and without running any code of the user's.

`isinstance`, `hasattr`, `==` and `repr` can all run such code, and on CNTK's objects they raise or search the graph.
"""

import sys
from array import array as PackedNumbers
from contextlib import suppress
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any, Dict, FrozenSet, Hashable, List, NamedTuple, Optional, Tuple

from .modules import is_own

MAX_VIEW_DEPTH = 20


class _ClassFacts(NamedTuple):
    base_ids: FrozenSet[int]
    cntk_names: FrozenSet[str]  # These are the names of its bases that are CNTK's.
    wraps_native: bool
    dict_slot: Any  # This is Python's own descriptor for `__dict__`, or None if it is missing or overridden.


# Only classes that last as long as the process are cached, so no id is reused and no class of the user's is held.
_LASTING_PACKAGES = ("builtins", "cntk", "numpy")
_lasting: Dict[int, Tuple[type, _ClassFacts]] = {}


def _class_facts(cls: type) -> _ClassFacts:
    known = _lasting.get(id(cls))
    if known:
        return known[1]
    bases = ancestry(cls)
    own = [base for base in bases if package_of(base) == "cntk"]
    names = frozenset(base.__name__ for base in own)
    slot = next((found["__dict__"] for found in map(class_attributes, bases) if "__dict__" in found), None)
    slot = slot if type(slot) in (GetSetDescriptorType, MemberDescriptorType) else None
    facts = _ClassFacts(frozenset(map(id, bases)), names, any(base.__module__ == "cntk.cntk_py" for base in own), slot)
    if package_of(cls) in _LASTING_PACKAGES:
        _lasting[id(cls)] = cls, facts
    return facts


def is_a(value: object, *types: type) -> bool:
    """Return what `isinstance` would, without asking the object for its `__class__`."""
    return not _class_facts(type(value)).base_ids.isdisjoint(map(id, types))


def is_cntk(value: object, *class_names: str) -> bool:
    """Return whether it is a fully constructed object of CNTK's; with names, of one of these classes."""
    facts = _class_facts(type(value))
    if not facts.cntk_names or (class_names and facts.cntk_names.isdisjoint(class_names)):
        return False
    return not facts.wraps_native or "this" in attributes(value)


def belongs_to_cntk(value: Any) -> bool:
    """Return whether it is a module, class, function or object of CNTK's."""
    if is_a(value, type):
        return package_of(value) == "cntk"
    if is_a(value, ModuleType, FunctionType):
        module = value.__module__ if is_a(value, FunctionType) else attributes(value).get("__name__")
        return type(module) is str and module.partition(".")[0] == "cntk"
    return is_cntk(value)


def is_array(value: object) -> bool:
    """Return whether it is a NumPy array whose values are safe to read. Only such an array may be read."""
    return is_any_array(value) and is_in_memory(value)


def is_any_array(value: object) -> bool:
    """Return whether it is a NumPy array, even one that a file backs. Read only its shape and type."""
    numpy = sys.modules.get("numpy")
    return numpy is not None and (
        type(value) is getattr(numpy, "ndarray", None) or type(value) is getattr(numpy, "memmap", None)
    )


def is_in_memory(array: Any) -> bool:
    """Return whether the array's values certainly lie in the process's own memory.

    A view of a mapped file looks like any other array, but reading it kills the process once the file has shrunk.
    """
    ndarray, owner = sys.modules["numpy"].ndarray, array
    for _ in range(MAX_VIEW_DEPTH):
        if is_a(owner, ndarray):
            if ndarray.flags.__get__(owner).owndata:
                return True
            owner = ndarray.base.__get__(owner)
        elif type(owner) is memoryview:
            owner = owner.obj
        elif package_of(type(owner)) == "numpy":  # `as_strided` puts a holder of its own between the two arrays.
            owner = attributes(owner).get("base")
        else:
            return type(owner) in (bytes, bytearray, PackedNumbers)
    return False


def is_table_in_memory(table: Any) -> bool:
    """Return whether no column of a pandas table is a view of a mapped file."""
    manager = attributes(table).get("_mgr", attributes(table).get("_data"))  # pandas 1.1 renamed it.
    return manager is not None and all(
        is_in_memory(block.values) for block in manager.blocks if is_any_array(block.values)
    )


def is_numpy_scalar(value: object) -> bool:
    """Return whether it is one NumPy value. A `void` is not: it is a view of a row of its array."""
    names = {base.__name__ for base in bases_of(value)} if package_of(type(value)) == "numpy" else set()
    return "generic" in names and "void" not in names


def is_sparse_matrix(value: object) -> bool:
    """Return whether it is a SciPy matrix that is safe to read; even its `size` and `T` read its arrays."""
    if package_of(type(value)) != "scipy" or not any(base.__name__ == "spmatrix" for base in bases_of(value)):
        return False
    return all(is_in_memory(part) for part in attributes(value).values() if is_any_array(part))


def package_of(cls: type) -> str:
    """Return the package that defines a class. The user's own modules count as `__main__`, like their cells."""
    module = module_of(cls)
    package = module.partition(".")[0]
    return "__main__" if package and package not in _LASTING_PACKAGES and is_own(module) else package


def module_of(cls: type) -> str:
    module = vars(type)["__module__"].__get__(cls)
    return module if type(module) is str else ""


def type_name(value: object) -> str:
    return vars(type)["__name__"].__get__(type(value))


def attributes(value: object) -> Dict[str, Any]:
    """Return the object's own `__dict__`, or an empty one."""
    slot = _class_facts(type(value)).dict_slot
    found = None if slot is None else slot.__get__(value)
    return found if type(found) is dict or (found is not None and is_a(found, dict)) else {}


def class_attributes(cls: type) -> Dict[str, Any]:
    return vars(type)["__dict__"].__get__(cls)


def as_variable(value: Any) -> Optional[Any]:
    """Return a Variable itself, the one output of a Function, or None for anything else."""
    if not is_cntk(value) or type(value).__module__ == "cntk.cntk_py":  # A raw wrapper has no properties.
        return None
    if is_cntk(value, "Variable"):
        return value
    if is_cntk(value, "Function") and not is_cntk(value, "UserFunction"):
        outputs = value.outputs
        return outputs[0] if len(outputs) == 1 else None
    return None


def identity(value: Any) -> Hashable:
    """Return a key that is equal for all the Python wrappers of one graph node, and for a Function and its output.

    A uid alone will not do: a loaded model keeps the uids that it was saved with.
    """
    variable = as_variable(value)
    return id(value) if variable is None else (variable.uid, hash(variable))


def same(first: object, second: object) -> bool:
    return identity(first) == identity(second)


def ancestry(cls: type) -> Tuple[type, ...]:
    """Return the class and its bases, without asking a metaclass of the user's."""
    return vars(type)["__mro__"].__get__(cls)


def bases_of(value: object) -> Tuple[type, ...]:
    return ancestry(type(value))


def closed_over(value: object) -> List[Any]:
    """Return what a function keeps from the function that made it."""
    if type(value) is not FunctionType:
        return []
    held = []
    for cell in value.__closure__ or ():
        with suppress(ValueError):  # The variable was never set.
            held.append(cell.cell_contents)
    return held
