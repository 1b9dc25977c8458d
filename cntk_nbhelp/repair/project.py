"""Read and write the files of a repair: a notebook or a script, and the helper modules that it imports."""

import contextlib
import os
import re
from typing import Dict, Iterator, List, NamedTuple, Optional, Sequence

from cntk_nbhelp.files.rewriting import Refused, require_rewritable
from cntk_nbhelp.notebook_file import read_notebook
from cntk_nbhelp.syntax.cells import Module
from cntk_nbhelp.upgrade.files import CodeFile

from .draft import Draft, Part
from .scripts import paragraphs

MAX_HELPERS = 200

# Imports are found in the text, as old code may not parse.
_IMPORT = re.compile(r"(?m)(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^()]*\)|[^#;\n]*)")
_RUN = re.compile(r"(?m)^[ \t]*%run[ \t]+(?:-\w[ \t]+)*([^\s'\"]+\.py)\b")
_WRITTEN = re.compile(r"\s*%%(?:writefile|file)[ \t]+(?:-a[ \t]+)?['\"]?([^\r\n'\"]+)")
_PATH = re.compile(r"""['"]((?:/|~/|\.\./)[^'"\n\0]{1,200})['"]""")


class ChangedText(NamedTuple):
    name: str  # This heads its diff.
    old: str
    new: str
    part: Optional[Part] = None  # It is None for a whole file.
    path: str = ""


class Project:
    """This is the code as it was found. `path` is the notebook or the script, which may not have been saved."""

    def __init__(self, path: str, parts: Sequence[Part], file: Optional[CodeFile] = None) -> None:
        self.path = path
        self.folder = os.path.realpath(os.path.dirname(path))
        self._file = file
        self.is_python_2 = file is not None and file.era.is_python_2  # The upgrade notes here what the code shows.
        self._helpers: Dict[str, CodeFile] = {}
        self._parts = parts
        written = filter(None, (_WRITTEN.match(part.source) for part in parts))
        # A cell's own file is mended in the cell.
        self._not_helpers = {os.path.realpath(path), *(self.resolve(each.group(1).strip()) for each in written)}
        self._find_helpers()

    @classmethod
    def read(cls, path: str) -> "Project":
        """Return the project of a saved file. Raises OSError or Refused."""
        file = CodeFile(path)
        if file.is_notebook:
            cells = [cell for cell in read_notebook(path).cells if cell.kind == "code"]
            parts = [
                Part(str(cell.position), cell.source, cell.position, cell.is_run, cell.may_raise) for cell in cells
            ]
        else:
            parts = [Part(str(number), text, number) for number, text in enumerate(paragraphs(file.sources[0]), 1)]
        return cls(path, parts, file)

    @property
    def original(self) -> Draft:
        helpers = {path: file.sources[0] for path, file in self._helpers.items()}
        return Draft(self._parts, helpers, is_script=self._file is not None and not self._file.is_notebook)

    @property
    def named_paths(self) -> List[str]:
        """Return the paths outside the folder that the code spells out."""
        return [path for text in self.original.texts.values() for path in _PATH.findall(text)]

    def resolve(self, path: str) -> str:
        return os.path.realpath(os.path.join(self.folder, path))

    def name_of(self, helper: str) -> str:
        """Return a helper's path from the project's folder."""
        return os.path.relpath(helper, self.folder).replace(os.sep, "/")

    def add_helper(self, path: str) -> Optional[str]:
        """Return the text of a helper module as it was found, or None if the file cannot be one."""
        if path not in self._helpers and path not in self._not_helpers and len(self._helpers) < MAX_HELPERS:
            with contextlib.suppress(OSError, Refused):
                self._helpers[path] = CodeFile(path)
        return self._helpers[path].sources[0] if path in self._helpers else None

    def helper_contents(self, draft: Draft) -> Dict[str, bytes]:
        """Return what each helper module's file would hold."""
        return {path: self._helpers[path].content([text]) for path, text in draft.helpers.items()}

    def changed_texts(self, draft: Draft) -> List[ChangedText]:
        if draft.is_script:
            texts = [
                ChangedText(self.path, _joined(self._parts), _joined(draft.parts), path=os.path.basename(self.path))
            ]
        else:
            texts = [
                ChangedText(f"{self.path}, cell {old.position}", old.source, new.source, old)
                for old, new in zip(self._parts, draft.parts)
            ]
        for path, text in draft.helpers.items():
            name = os.path.join(os.path.dirname(self.path), self.name_of(path))
            texts.append(ChangedText(name, self._helpers[path].sources[0], text, path=self.name_of(path)))
        return [text for text in texts if text.old != text.new]

    def write(self, draft: Draft) -> None:
        """Write the draft to the files. Raises Refused, which names the file, and has then changed none."""
        assert self._file, "A front end applies the edits itself."
        sources = [_joined(draft.parts)]
        if not draft.is_script:
            edited = {part.position: part.source for part in draft.parts}
            sources = [edited.get(position, old) for position, old in enumerate(self._file.sources, 1)]
        files = [(path, self._helpers[path], [text]) for path, text in draft.helpers.items()]
        files = [each for each in [*files, (self.path, self._file, sources)] if each[1].sources != each[2]]
        for path, _, _ in files:
            with _refusing_on_failure(path):
                require_rewritable(path)
        with contextlib.ExitStack() as undo:
            for path, file, new in files:
                with _refusing_on_failure(path):
                    file.write(new)
                undo.callback(lambda path, old: CodeFile(path).write(old), path, file.sources)
            undo.pop_all()

    def _find_helpers(self) -> None:
        waiting = [(part.source, self.folder) for part in self._parts]
        for source, own_folder in waiting:
            for path in map(os.path.realpath, _files_used(source, self.folder, own_folder)):
                text = None if path in self._helpers else self.add_helper(path)
                if text:
                    waiting.append((text, os.path.dirname(path)))


def helper_modules(sources: Sequence[str], folder: str) -> List[Module]:
    """Return the modules that these cells would import from the folder."""
    project = Project(os.path.join(folder, ""), [Part(str(at), source, at) for at, source in enumerate(sources, 1)])
    modules = []
    for path, text in project.original.helpers.items():
        file = project.name_of(path)
        name = re.sub(r"(/__init__)?\.py$", "", file).replace("/", ".")
        if not file.startswith("../"):
            modules.append(Module(text, name, path, file, None))
    return modules


def _files_used(source: str, folder: str, own_folder: str) -> Iterator[str]:
    """Yield the files that the source's imports and `%run` would load from the folder, were they there."""
    yield from (os.path.join(folder, name) for name in _RUN.findall(source))
    for origin, imported in _IMPORT.findall(source):
        dots = len(origin) - len(origin.lstrip("."))
        start = os.path.join(own_folder, *[os.pardir] * (dots - 1)) if dots else folder
        for item in imported.strip("()").split(","):
            path = start
            for name in re.findall(r"\w+", f"{origin} {item.strip().partition(' ')[0]}"):
                path = os.path.join(path, name)
                yield from (path + ".py", os.path.join(path, "__init__.py"))


def _joined(parts: Sequence[Part]) -> str:
    return "".join(part.source for part in parts)


@contextlib.contextmanager
def _refusing_on_failure(path: str) -> Iterator[None]:
    """Turn a failure to write into a Refused that names the file."""
    try:
        yield
    except (OSError, Refused) as error:
        raise Refused(f"{path} cannot be written: {getattr(error, 'strerror', None) or error}") from None
