"""Look an error's message up in the table of API names: which entry it is, and the words for this name."""

import difflib
import functools
import re
from typing import Dict, Iterable, NamedTuple, Optional

from cntk_nbhelp.failure import Failure

from .api_names import SEPARATE_MODULES, SEQUENCE, OldName, api_names, release_name
from .api_wording import argument_story, name_story, replacement, usual_spelling
from .entry import Entry, FixTemplate, VersionRange
from .patterns import Pattern, Text
from .releases import LAST_RELEASE
from .signatures import last_name, takes_keyword
from .versions import has_release

REMOVED = "name-removed"
ARGUMENT_REMOVED = "argument-removed"
NEWER = "name-needs-newer-cntk"
MISPLACED = "name-in-other-module"
BORROWED = "name-from-other-library"
UNKNOWN = "name-not-in-cntk"
KEYWORD_UNKNOWN = "keyword-unknown"
NOT_IMPORTED = "name-not-imported"
TOO_MANY = "too-many-arguments"
TOO_FEW = "required-argument-missing"

_IMPORTED = re.compile(r"\b(?:from|import) (cntk\b[\w.]*)")
_SIGN_OF_CNTK = re.compile(r"(?i:cntk)|ImageDeserializer|MinibatchSource|Value\.one_hot|\bC\.(?:layers|io|ops)\.")
_NO_MODULE = Pattern("No module named {name}")
_NO_NAME_IN_MODULE = Pattern("module cntk{rest} has no attribute {name}")
_NO_NAME_IN_SOME_MODULE = Pattern("module object has no attribute {name}")
_NO_IMPORT = Pattern("cannot import name {name}")
_NO_ATTRIBUTE = Pattern("has no attribute {name}")
_NO_GLOBAL = Pattern("NameError: name {name} is not defined")
_NO_KEYWORD = re.compile(r"(\w+)\(\)\s+got an unexpected keyword argument\W+(\w+)")
_WRONG_COUNT = re.compile(r"(?<![\w.])(\w+)\(\)\s+(takes|missing|got multiple values)")


class ApiAnswer(NamedTuple):
    """This is the entry that a message belongs to, with a title and a cause worded for the name in it."""

    entry_id: str
    name: str  # This is the name that is missing.
    title: str
    cause: str
    successor: str = ""  # This is what to write instead.
    added_in: str = ""
    gone_in: str = ""


@functools.lru_cache(maxsize=4)  # Each entry that shares a message asks about it.
def answer_for(failure: Failure) -> Optional[ApiAnswer]:
    """Return the answer, or None if the text does not show that the message is about a name of CNTK's."""
    text = Text(failure.headline)
    imports = _IMPORTED.findall(failure.whole_text)
    module = (_IMPORTED.findall(failure.error.frames) or imports or [""])[-1]
    shows_cntk = failure.platform.live or bool(_SIGN_OF_CNTK.search(failure.whole_text))
    if "ImportError: No module named cntk." in failure.headline:  # Python 2 says this when all of CNTK is missing.
        return None
    keyword = _NO_KEYWORD.search(failure.headline)
    if keyword:
        return _about_keyword(keyword.group(1), keyword.group(2), shows_cntk)
    count = _WRONG_COUNT.search(failure.headline)
    if count:
        return _about_argument_count(count.group(1), count.group(2) == "missing", failure)
    found = _captures(_NO_NAME_IN_MODULE, text) or _looked_up_in_source(text, failure.error.frames)
    if found:
        return about_name("cntk" + found["rest"], found["name"]) if found["rest"][:1] in ("", ".") else None
    found = _captures(_NO_MODULE, text)
    if found:  # Python 2 leaves out the part that it did find.
        return _about_module(module if f".{found['name']}." in f"{module}." else found["name"])
    found = _captures(_NO_IMPORT, text)
    if found:
        return about_name(module, found["name"]) if module else _about_bare_name(found["name"], shows_cntk)
    found = _captures(_NO_ATTRIBUTE, text)
    if found:
        return _about_attribute(found["name"], text.squashed, shows_cntk)
    found = _captures(_NO_GLOBAL, Text(failure.headline.replace("global name", "name")))
    if not found:
        return None
    answer = _about_bare_name(found["name"], bool(imports))
    return answer if answer and answer.entry_id == REMOVED else _about_import(found["name"], failure) or answer


def _looked_up_in_source(message: Text, frames: str) -> Optional[Dict[str, str]]:
    """Return the captures of Python 2's message, with the module that it omits taken from the traceback's source."""
    found = _captures(_NO_NAME_IN_SOME_MODULE, message)
    paths = re.findall(rf"(?<![\w.])(?:C|cntk)((?:\.\w+)*)\.{re.escape(found['name'])}\b", frames) if found else []
    return {**found, "rest": paths[-1]} if found and paths else None


def reworded_for_name(entry: Entry, failure: Failure) -> Entry:
    """Return the entry, reworded for the very name in the message."""
    answer = answer_for(failure)
    if answer is None or answer.entry_id != entry.id:
        return entry
    fixes = [FixTemplate(f"Use `{answer.successor}`", {})] if answer.successor else []
    hint = _version_hint(answer, failure)
    versions = [VersionRange(note=hint)] if hint else entry.versions
    return entry._replace(title=answer.title, cause=answer.cause, fixes=[*fixes, *entry.fixes], versions=versions)


def nearest_name(name: str, known: Iterable[str], likeness: float = 0.75) -> str:
    """Return the name that was probably meant, or nothing. Case and underscores are the commonest slips."""
    plain: Dict[str, str] = {}
    for each in sorted(known, key=lambda each: each[:1].isupper() != name[:1].isupper()):
        plain.setdefault(_normalised(each), each)
    close = difflib.get_close_matches(_normalised(name), plain, 1, likeness)
    return plain[close[0]] if close else ""


def about_name(module: str, name: str) -> Optional[ApiAnswer]:
    """Return why a module of CNTK lacks a name, or None if the name is private or the module is unknown."""
    table = api_names()
    # In 2.7, `cntk.utils` happens to be `cntk.internal.utils`.
    module = "cntk.utils" if module == "cntk.internal.utils" else module
    written, owner = usual_spelling(f"{module}.{name}"), table.follow(module, [])
    route = table.follow(module, [name])
    if name.startswith("_") or name == "cntk_py" or owner.unknown:
        return None
    own_rows = [row for row in route.rows[len(owner.rows) :] if not row.deprecated]
    if own_rows:
        return _removed(own_rows[-1], name, written)
    if module == "cntk.utils" and not route.unknown:
        return _removed(route.rows[0]._replace(new=route.path), name, written)
    if name in table.exports.get(owner.path, ()):
        return _newer(name, written)
    return _never_there(owner.path, name, written)


def _never_there(module: str, name: str, written: str) -> ApiAnswer:
    """Return the answer for a name that no release had in this module: borrowed, misplaced or unknown."""
    table = api_names()
    home, known = table.home(name), sorted(table.exports.get(module, ()))
    borrowed = next((row for old, row in table.borrowed.items() if _normalised(old) == _normalised(name)), None)
    if borrowed and home in ("", *SEPARATE_MODULES):
        cause = f"That name belongs to Keras, TensorFlow, PyTorch or NumPy. CNTK's counterpart is `{borrowed.new}`."
        return ApiAnswer(BORROWED, name, f"CNTK has no `{name}`", f"{cause} {borrowed.note}".strip(), borrowed.new)
    if module == SEQUENCE and home == "cntk":
        cause = f"`cntk.{name}` exists, and works within each step. Along a sequence CNTK reduces only with "
        cause += "`sequence.reduce_sum` and `sequence.reduce_max`; build others from those, or with `layers.Fold`."
        return ApiAnswer(UNKNOWN, name, f"CNTK has no `{written}`", cause)
    if home:
        path = usual_spelling(f"{home}.{name}")
        title = f"`{name}` is in `{path.rpartition('.')[0]}`, not in `{written.rpartition('.')[0]}`"
        return ApiAnswer(MISPLACED, name, title, f"There is no `{written}`. The full name is `{path}`.", path)
    everywhere = [each for path, names in table.exports.items() if path != "cntk.internal" for each in sorted(names)]
    near = nearest_name(name, [*known, *everywhere])
    path = usual_spelling(f"{module if near in known else table.home(near)}.{near}") if near else ""
    cause = f"The nearest name that it has is `{path}`." if near else f"`dir({module})` lists the names that it has."
    return ApiAnswer(UNKNOWN, name, f"CNTK has no `{written}`", f"CNTK {LAST_RELEASE} has no `{name}`. {cause}", path)


def _about_module(module: str) -> Optional[ApiAnswer]:
    table = api_names()
    if not module.startswith("cntk.") or "cntk_py" in module:
        return None
    route, name = table.follow(module, []), last_name(module)
    if route.rows:
        return _removed(route.rows[0], name, module)
    owner = module.rpartition(".")[0]
    if route.is_changed:
        cause = f"`{module}` works as an attribute, but the module to import from is `{route.path}`."
        return ApiAnswer(MISPLACED, name, f"The module `{module}` is imported as `{route.path}`", cause, route.path)
    if route.unknown:
        return _never_there(owner, name, module)
    if module in table.exports:
        return _newer(name, module)
    if owner not in table.exports or name == "contrib":
        return None
    cause = f"`{name}` is a name in `{owner}`, not a module, and `import` takes only modules."
    return ApiAnswer(MISPLACED, name, f"`{module}` is not a module", cause, f"from {owner} import {name}")


def _about_attribute(name: str, squashed: str, shows_cntk: bool) -> Optional[ApiAnswer]:
    table = api_names()
    row = table.members.get(name)
    if row:
        owners = ("variable", "function") if row.old.startswith("Function") else ("minibatchdata",)
        return _removed(row, name, row.old) if any(f"{owner}object" in squashed for owner in owners) else None
    if "moduleobjecthas" in squashed:  # Before Python 3.5, the module is not named.
        return _about_bare_name(name, shows_cntk)
    # `ImageDeserializer` was a class, and is a function now.
    for owner, sign in (("ImageDeserializer", "functionobjecthas"), ("DeviceDescriptor", "devicedescriptor")):
        row = table.old_name(f"cntk.{owner}", name) if sign in squashed and (shows_cntk or "_" in name) else None
        if row:
            return _removed(row, name, row.old)
    return None


def _about_bare_name(name: str, shows_cntk: bool) -> Optional[ApiAnswer]:
    """Return the answer for a name with no module. Without a sign of CNTK, it must be one that no other library has."""
    table = api_names()
    row = table.old_name("cntk", name)
    is_distinctive = name.count("_") > 1 or name in ("adam_sgd", "placeholder_variable", "LayerStack")
    if row and not row.deprecated and name not in ("default", "best") and (shows_cntk or is_distinctive):
        return _removed(row, name, name)
    return _newer(name, name) if name in table.added and len(name) > 7 and shows_cntk else None


def _about_keyword(function: str, keyword: str, shows_cntk: bool) -> Optional[ApiAnswer]:
    table = api_names()

    def is_called(name: str) -> bool:
        return name == function or (function == "__init__" and name[:1].isupper())

    row = next((row for row in table.keywords if row.old == keyword and is_called(last_name(row.function))), None)
    if function == "transpose" and keyword in ("axis1", "axis2") and shows_cntk:
        row = table.signatures[function]
    if row and not row.deprecated and (shows_cntk or keyword not in ("ratio", "loss_function", "restore")):
        title = f"`{last_name(row.function)}` no longer takes `{keyword}`"
        return ApiAnswer(ARGUMENT_REMOVED, keyword, title, argument_story(row), row.new, gone_in=row.gone_in)
    if not shows_cntk:
        return None
    added = next(
        (name for name in table.added if name.endswith(f"({keyword})") and is_called(name.partition("(")[0])), ""
    )
    if added:
        return _newer(added, f"{added[:-1]}=...)")._replace(name=keyword)
    if not table.home(function):
        return None
    if takes_keyword(function, keyword):
        written = f"{function}({keyword}=...)"
        return _newer(written, written)._replace(name=keyword)
    others = table.borrowed_keywords.get(keyword, [])
    path = usual_spelling(f"{table.home(function)}.{function}")
    cause = f"`help({path})` lists the arguments that it takes."
    if others:
        cause = f"`{keyword}` is a keyword of other libraries; where CNTK has the setting, it is `{others[0]}`. {cause}"
    return ApiAnswer(KEYWORD_UNKNOWN, keyword, f"`{function}` has no argument `{keyword}`", cause)


def _pasted_path(name: str, failure: Failure) -> str:
    """Return where CNTK keeps a bare name, unless it is as likely to be the user's or Keras's."""
    home, text = api_names().home(name), failure.whole_text
    is_plain_word = name.isalpha() and name.islower() and "swig_helper" not in text and f"C.{name}(" not in text
    is_doubtful = failure.platform.live or is_plain_word or "keras" in text.lower()
    return usual_spelling(f"{home}.{name}") if home and not is_doubtful else ""


def _about_import(name: str, failure: Failure) -> Optional[ApiAnswer]:
    path = _pasted_path(name, failure)
    if not path and (failure.platform.live or name not in ("C", "cntk")):
        return None
    cause = (
        f"CNTK 2.7 has it as `{path}`. Its import is missing or has not run. A star import brings in only what that "
        "one module exports, which differs between releases."
        if path
        else "`import cntk` defines only the name `cntk`, `import cntk as C` only `C`, and `from cntk import` neither."
    )
    return ApiAnswer(NOT_IMPORTED, name, f"`{name}` is used without being imported", cause, path)


def _about_argument_count(function: str, is_missing: bool, failure: Failure) -> Optional[ApiAnswer]:
    path = _pasted_path(function, failure)
    fault = "lacks an argument" if is_missing else "has too many arguments, or one of them twice"
    cause = (
        f"`help({path})` lists the arguments that the installed release takes. If the call comes from an example, it "
        "was probably written for another version of CNTK. A shape or a list of layers is one argument, in brackets."
    )
    answer = ApiAnswer(TOO_FEW if is_missing else TOO_MANY, function, f"The call of `{function}` {fault}", cause)
    return answer if path else None


def _removed(row: OldName, name: str, written: str) -> ApiAnswer:
    successor = replacement(row) if row.is_convertible else ""
    if not successor:
        title = f"`{written}` was removed from CNTK"
    elif last_name(successor) == name:
        title = f"`{name}` has moved to `{successor.rpartition('.')[0]}`"
    else:
        title = f"`{written}` was removed from CNTK, and replaced by `{successor}`"
    cause = f"This code was written for an older CNTK. {name_story(row, written)}"
    return ApiAnswer(REMOVED, name, title, cause, successor, gone_in=row.gone_in)


def _newer(name: str, written: str) -> ApiAnswer:
    added_in = api_names().added.get(name, "")
    history = f"was added in CNTK {added_in}" if added_in else f"exists in CNTK {LAST_RELEASE}"
    cause = (
        f"`{written}` {history}, so the code was written for a newer release than the one that Python imported. If you "
        "have installed a recent one, another environment or a file named `cntk` is being used in its place."
    )
    return ApiAnswer(NEWER, name, f"`{written}` needs a newer CNTK", cause, added_in=added_in)


def _version_hint(answer: ApiAnswer, failure: Failure) -> str:
    """Return the version hint for an answer, or nothing."""
    if answer.added_in and has_release(failure.platform, answer.added_in):
        return f"`{answer.name}` came in {answer.added_in}, so another installation must be the one imported."
    if answer.added_in:
        return f"`{answer.name}` needs CNTK {answer.added_in} or later."
    if answer.gone_in:
        return f"Every release from {release_name(answer.gone_in)} on lacks `{answer.name}`, so the code must change."
    return ""


def _captures(pattern: Pattern, text: Text) -> Optional[Dict[str, str]]:
    """Return the pattern's captures without layout marks, or None unless it captures a dotted `name`."""
    found = pattern.match(text)
    tidy = found and {key: re.sub(r"[\s*\\]", "", value) for key, value in found.items()}
    return tidy if tidy and re.fullmatch(r"[\w.]{1,100}", tidy["name"]) else None


def _normalised(name: str) -> str:
    return name.lower().replace("_", "")
