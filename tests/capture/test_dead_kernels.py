"""A dead kernel's record becomes one card; a restart, a shutdown and an interrupt leave none."""

import json
import os
import signal
import stat
import sys
import time

import pytest
from nbformat import v4

from cntk_nbhelp.capture import crash_record
from cntk_nbhelp.cli import main
from cntk_nbhelp.diagnosis import MIME_TYPE
from tests.kernel import PATIENCE_SECONDS, running_kernel

LOAD = "%load_ext cntk_nbhelp"
FATAL = "import cntk as C\nflat = C.reshape(C.input_variable((2, 3)), shape=(0, -1))"
ASK = "__import__('cntk_nbhelp.frontend', fromlist=['_']).crash_cards()"
# Native code that no interrupt ends.
BUSY = "import ctypes\nlibc = ctypes.PyDLL(None)\nany(map(libc.pause, [libc.creat(b'busy', 0o600)] * 100))"


@pytest.fixture
def records(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "cntk-nbhelp" / "crashes"


@pytest.fixture
def kernel(tmp_path, records):
    with running_kernel(tmp_path) as started:
        started.run(LOAD)
        yield started


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def restart(kernel, now=True):
    kernel.client.stop_channels()
    kernel.manager.restart_kernel(now=now)
    kernel.__init__(kernel.manager)


def die_of(kernel, source):
    kernel.send(source, cell_id="fatal")
    wait_for(lambda: not kernel.manager.is_alive())
    restart(kernel)


@pytest.mark.cntk
def test_the_front_end_gets_the_card_once_with_an_edit_for_the_fatal_cell(kernel, tmp_path):
    kernel.run("import cntk as C\nx = C.input_variable((2, 3))")
    die_of(kernel, "\n\n%%time\nflat = C.reshape(x, (0, -1))")
    with running_kernel(tmp_path) as other:
        assert other.run(LOAD).cards == []
    (answer,) = json.loads(kernel.value(ASK))
    assert answer["cell"] == "fatal"
    bundle = answer["data"]
    card = bundle[MIME_TYPE]
    assert (card["id"], card["excerpts"][0]["line"]) == ("reshape-to-size-zero", 4)
    (edit,) = card["fixes"][0]["edits"]
    (hunk,) = edit["hunks"]
    assert (edit["cell_id"], hunk["line"], hunk["new"]) == ("fatal", 4, ["flat = C.reshape(x, (x.shape[0], -1))"])
    assert (kernel.value(ASK), kernel.run(LOAD).cards) == ("[]", [])


@pytest.mark.cntk
def test_the_front_end_gets_the_wording_of_the_entries_that_the_dead_kernel_had(kernel, tmp_path):
    (tmp_path / "lesson.toml").write_text('id = "reshape-to-size-zero"\ntitle = "From a file"')
    (tmp_path / "elsewhere").mkdir()
    kernel.run('%%cntk_entry\nid = "reshape-to-size-zero"\ntitle = "From a cell"')
    die_of(kernel, FATAL)
    assert [each["data"][MIME_TYPE]["title"] for each in json.loads(kernel.value(ASK))] == ["From a cell"]

    kernel.run(f"{LOAD}\n%cd elsewhere")
    die_of(kernel, f"%cntk_entry ../lesson.toml\n{FATAL}")
    assert [each["data"][MIME_TYPE]["title"] for each in json.loads(kernel.value(ASK))] == ["From a file"]


@pytest.mark.cntk
def test_only_a_kill_with_no_interrupt_before_it_is_put_down_to_memory(kernel, tmp_path):
    process = kernel.value("__import__('os').getpid()")
    kernel.send(BUSY)
    wait_for((tmp_path / "busy").exists)
    os.kill(process, signal.SIGKILL)
    wait_for(lambda: not kernel.manager.is_alive())
    restart(kernel)
    assert [card["id"] for card in kernel.run(LOAD).cards] == ["kernel-killed"]

    (tmp_path / "busy").unlink()
    kernel.send(BUSY)
    wait_for((tmp_path / "busy").exists)
    restart(kernel, now=False)
    assert kernel.run(LOAD).cards == []


@pytest.mark.cntk
def test_a_childs_crash_and_an_idle_kill_are_no_crash_and_a_clean_exit_leaves_nothing(kernel, records):
    kernel.run("import os\nos.fork() or os.abort()\nos.wait()")
    (folder,) = records.iterdir()
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (folder, *folder.iterdir()))
    restart(kernel)
    assert kernel.run(LOAD).cards == []
    restart(kernel, now=False)
    assert list(records.iterdir()) == []


@pytest.mark.cntk
def test_a_long_session_keeps_a_bounded_record_that_still_explains(kernel, records):
    for number in range(15):
        kernel.run(f"# {number} {'x' * 90_000}\npass")
    (journal,) = records.glob("*/" + crash_record.JOURNAL)
    assert journal.stat().st_size <= crash_record.MAX_JOURNAL_BYTES
    die_of(kernel, FATAL)
    assert [card["id"] for card in kernel.run(LOAD).cards] == ["reshape-to-size-zero"]


@pytest.mark.slow
def test_a_current_kernel_names_the_fatal_line_inside_a_function(tmp_path, records):
    with running_kernel(tmp_path, python=sys.executable) as kernel:
        kernel.run(LOAD)
        kernel.run("import ctypes\ndef peek():\n    return ctypes.string_at(0)")
        die_of(kernel, "peek()")
        (card,) = kernel.run(LOAD).cards
    assert (card["id"], card["excerpts"][0]["line"], card["excerpts"][0]["where"]) == ("kernel-crashed", 3, "cell [2]")


def test_old_records_of_dead_processes_are_aged_out(records):
    old, dead = int(time.time()) - crash_record.MAX_AGE_SECONDS - 1, 2**30
    kept = [f"{old}-{os.getpid()}-0-a", f"{int(time.time())}-{dead}-0-b", "notes"]
    for name in (*kept, f"{old}-{dead}-0-c"):
        (records / name).mkdir(parents=True)
    assert crash_record.dead_kernel_folders(shell=None) == []
    assert sorted(path.name for path in records.iterdir()) == sorted(kept)


@pytest.mark.cntk
def test_check_shows_the_card_of_a_dead_kernel(tmp_path, records, capsys):
    notebook = tmp_path / "dies.ipynb"
    notebook.write_text(json.dumps(v4.new_notebook(cells=[v4.new_code_cell(FATAL)])))
    assert main(["check", str(notebook)]) == 1
    printed = capsys.readouterr().out
    assert "error[reshape-to-size-zero]" in printed
    assert "kernel died at cell 1" in printed


@pytest.mark.cntk
@pytest.mark.parametrize("model", ["C.layers.Dense(3)(x)", "C.times(x, C.parameter((4, 3))) + C.parameter(3)"])
def test_a_crash_in_a_learner_that_was_given_the_model_gets_its_edit(runner, model):
    # Whether CNTK crashes here or raises `bad_alloc` depends on what lies in memory, so the crash is made certain.
    certain = "import ctypes, cntk as C\nC.cntk_py.sgd_learner = eval('lambda *arguments: ctypes.string_at(0)')"
    run = runner.run([certain, f"x = C.input_variable(4)\nz = {model}", "learner = C.sgd(z, 0.1)"])
    (card,) = run.cards
    assert (run.died, card["id"]) == (True, "learner-given-model")
    assert card["fixes"][0]["edits"][0]["hunks"][0]["new"] == ["learner = C.sgd(z.parameters, 0.1)"]


@pytest.mark.cntk
def test_the_users_faulthandler_keeps_its_dump_and_the_card_reads_it_there(tmp_path, records):
    enable = "import faulthandler\ndump = open('dump', 'a')\nfaulthandler.enable(dump)"
    with running_kernel(tmp_path) as kernel:
        for count, cells in enumerate([(enable, LOAD), (enable, "%unload_ext cntk_nbhelp", LOAD)], 1):
            for cell in cells:
                kernel.run(cell)
            die_of(kernel, FATAL)
            assert (tmp_path / "dump").read_text().count("Fatal Python error") == count
            assert [card["id"] for card in kernel.run(LOAD).cards] == ["reshape-to-size-zero"]


@pytest.mark.cntk
def test_a_crash_whose_dump_cannot_be_read_is_not_called_a_kill(runner):
    run = runner.run(["import faulthandler\nfaulthandler.enable(2)", FATAL])
    (card,) = run.cards
    assert (card["id"], card["title"]) == ("kernel-crashed", "The kernel crashed or was killed")
    assert "Fatal Python error" in run.output


@pytest.mark.cntk
def test_vs_code_gets_the_card_under_a_new_connection_file_and_not_in_a_hidden_cell(tmp_path, records):
    def start_as_vs_code(kernel):
        for source in (LOAD, "__vsc_ipynb_file__ = '/notebooks/a.ipynb'", "pass"):
            assert kernel.run(source, cell_id=None, store_history=False).cards == []

    with running_kernel(tmp_path) as kernel:
        start_as_vs_code(kernel)
        kernel.send(FATAL)
        wait_for(lambda: not kernel.manager.is_alive())
    with running_kernel(tmp_path) as kernel:
        start_as_vs_code(kernel)
        assert [card["id"] for card in kernel.run("pass").cards] == ["reshape-to-size-zero"]


@pytest.mark.cntk
def test_without_a_cache_folder_no_cell_is_written_anywhere(tmp_path, monkeypatch):
    (tmp_path / "cache").write_text("")  # a file in its way stops root too
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    with running_kernel(tmp_path) as kernel:
        assert kernel.run(LOAD).printed == ""
        assert len(kernel.run("import cntk as C\nC.times(C.input_variable(3), C.parameter((4, 2)))").cards) == 1
        assert list((tmp_path / "temporary").iterdir()) == []
