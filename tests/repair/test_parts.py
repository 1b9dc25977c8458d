"""The parts of a repair that need no kernel."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from cntk_nbhelp.files.rewriting import Refused
from cntk_nbhelp.proof.kernel import FAILED, find_spec
from cntk_nbhelp.repair import installing
from cntk_nbhelp.repair.draft import Change, Draft, Part
from cntk_nbhelp.repair.project import Project
from cntk_nbhelp.repair.scripts import paragraphs
from cntk_nbhelp.repair.stops import Stop, is_further
from cntk_nbhelp.repair.upgrading import remarks_still_open, upgraded, with_remark_comments


def draft(*sources):
    return Draft([Part(str(number), source, number) for number, source in enumerate(sources, 1)], {})


def test_a_script_is_cut_only_between_whole_statements():
    pieces = [
        "import os\nx = '''\n\ny = 1\n'''\n\n",
        "@wraps\n\ndef f():\n    a = 1\n\n    b = [\n\n2]\n\n# Next.\n",
        "try:\n    print 'old'\n\nexcept E:\n    pass\n\n",
        "z = (",
    ]
    assert paragraphs("".join(pieces)) == pieces


@pytest.mark.parametrize(
    "edited, lines, expected",
    [
        ("import m\na()\nB()\nc()", [3], False),  # The same statement has only moved down.
        ("import m\na()\nB()\nc()", [4], True),
        ("a()\nB(1,\n  2)\nc()", [3], False),
        ("a()\nb()\nc()", [1], False),
    ],
)
def test_a_run_is_further_only_past_the_statement_that_failed(edited, lines, expected):
    old = Stop(draft("a()\nb()\nc()"), "1", FAILED, places=[("1", 2)])
    new = Stop(draft(edited), "1", FAILED, places=[("1", line) for line in lines])
    assert is_further(new, old) == expected


def test_progress_inside_a_function_counts():
    code = draft("def f():\n    a()\n    b()", "f()")
    first, second = (Stop(code, "2", FAILED, places=[("2", 1), ("1", line)]) for line in (2, 3))
    assert is_further(second, first) and not is_further(first, second)


@pytest.mark.parametrize(
    "before, after",
    [
        (["a", "b"], ["a", "new\n\nb"]),
        (["a\n", "%%bash\nb"], ["a\n\nnew", "%%bash\nb"]),
        (["%%bash\na", "%%time\nb"], ["%%bash\na", "%%time\nnew\n\nb"]),
    ],
)
def test_inserted_code_leaves_a_cell_magic_on_top(before, after):
    edit = {"action": "insert_before", "cell_id": "2", "new_source": "new"}
    assert [part.source for part in draft(*before).with_edits([edit], Change("", "")).parts] == after


def test_helpers_are_found_through_packages_and_written_all_or_none(tmp_path):
    (tmp_path / "lib").mkdir()
    files = {"main.py": "import os, lib.nets as n\n", "lib/nets.py": "from . import (data,\n io)\n", "lib/io.py": "1"}
    for name, text in {**files, "unused.py": "1"}.items():
        (tmp_path / name).write_text(text)
    project = Project.read(str(tmp_path / "main.py"))
    assert sorted(map(project.name_of, project.original.helpers)) == ["lib/io.py", "lib/nets.py"]
    (tmp_path / "main.py").write_text("edited meanwhile")
    with pytest.raises(Refused, match=r"main\.py cannot be written"):
        project.write(project.original.with_texts(dict.fromkeys(project.original.texts, "2"), []))
    assert [(tmp_path / name).read_text() for name in files] == ["edited meanwhile", files["lib/nets.py"], "1"]


@pytest.mark.parametrize(
    "snippet, origin, expected",
    [
        ("%pip install 'gym==0.15.7' h5py  # for 3.6", "", ["gym==0.15.7", "h5py"]),
        ("pip install gym", "`course.cntk.toml`", []),
        ("pip install --index-url x gym", "", []),
    ],
)
def test_only_plain_requirements_of_bundled_entries_are_installed(snippet, origin, expected):
    assert installing.requirements({"origin": origin, "fixes": [{"snippet": snippet}]}) == expected


_AS_ANOTHER_USER = """
import os, subprocess, sys
from cntk_nbhelp.repair.sandbox import Sandbox
if os.geteuid() == 0:
    os.setgroups([]), os.setgid(65534), os.setuid(65534)
writes = "echo new > model && echo new > ../log && echo new > ~/log && echo new > $(mktemp) && cat model"
subprocess.run([*Sandbox(sys.argv[1], ".").command(sys.argv[2], {}), "sh", "-c", writes], check=True)
"""


@pytest.mark.cntk
def test_the_sandbox_needs_no_privileges():
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        top.chmod(0o755)
        own = [top / "work", top / "work/course", top / "home", top / "shared"]
        for folder in own:
            folder.mkdir()
        model = top / "work/course/model"
        model.write_text("old")
        for path in [*own, model] if os.geteuid() == 0 else ():
            os.chown(path, 65534, 65534)
        command = [sys.executable, "-c", _AS_ANOTHER_USER, find_spec("cntk-2.7").argv[0], str(top / "shared")]
        said = subprocess.check_output(command, cwd=model.parent, env={**os.environ, "HOME": str(top / "home")})
        assert (said, model.read_text(), list(top.rglob("log"))) == (b"new\n", "old", [])


def test_an_open_meaning_outlasts_a_fix_for_something_else_on_its_line(tmp_path):
    old = draft("import cntk.learner", "out = z.eval(X)\nprint out[0]")
    project = Project(str(tmp_path / "old.ipynb"), old.parts)
    first = upgraded(old, project, with_helpers=True)
    last = first.draft.with_texts({"2": "out = z.eval(X)\nprint(out[0])"}, [])
    (remark,) = left = remarks_still_open(first, last, project, with_helpers=True)
    assert "first sample" in remark.text
    assert with_remark_comments(last, left, with_helpers=True).texts["2"].split("\n")[1].startswith("# Not converted")
