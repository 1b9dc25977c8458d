"""Whatever goes wrong inside the extension, and whatever is in the notebook, the user's run is as it would be."""

import getpass
import json
import socket

import pytest

from cntk_nbhelp.capture import interrupts
from cntk_nbhelp.capture.faults import NOTICE
from tests.capture.test_hook import MISTAKE, MODEL
from tests.kernel import running_kernel

pytestmark = pytest.mark.cntk


@pytest.fixture
def kernel(shared_kernel):
    shared_kernel.run(f"%reload_ext cntk_nbhelp\nfrom unittest import mock\n{MODEL}")
    yield shared_kernel
    shared_kernel.run("mock.patch.stopall()")


def debugger_text(kernel, cell="%debug"):
    request = kernel.send(cell, allow_stdin=True)
    kernel.client.get_stdin_msg(timeout=60)
    kernel.client.input("quit")
    return kernel.result(request).printed


@pytest.mark.parametrize(
    ("stage", "card_survives"),
    [
        ("capture.recorder.Recorder.start", True),
        ("capture.diagnosing.failure_of", False),
        ("catalog.store.Catalog.match", False),
        ("entries.feeding.input_not_fed.on_error", True),
        ("engine.diagnose.build_fix", True),
        ("capture.folding.fold", True),
        ("views.render_html", False),
        ("context.names.FirstNames.record", True),
    ],
)
def test_a_fault_in_any_stage_spares_the_error_and_the_debugger(kernel, stage, card_survives):
    kernel.run(f"mock.patch('cntk_nbhelp.{stage}', side_effect=ZeroDivisionError('injected')).start();")
    result = kernel.run(MISTAKE)
    kernel.run("mock.patch.stopall()")
    assert (result.status, result.reply["ename"]) == ("error", "ValueError")
    assert "have not been provided" in result.traceback
    assert result.printed == NOTICE + "\n"
    assert bool(result.cards) == card_survives
    assert "train_minibatch" in debugger_text(kernel)
    assert "ZeroDivisionError: injected" in kernel.run("%cntk_explain --fault").printed


def interrupt_in(kernel, function, **options):
    kernel.run(
        "import os, signal, time\n"
        "def interrupted(*_):\n    mock.patch.stopall()\n    os.kill(os.getpid(), signal.SIGINT)\n    time.sleep(600)\n"
        f"mock.patch('cntk_nbhelp.{function}', interrupted).start();",
        **options,
    )


def test_an_interrupt_during_the_check_after_a_cell_stops_the_run_in_one_line(kernel):
    interrupt_in(kernel, "entries.silent.sparse_index_past_last_column.after_cell")
    result = kernel.run("trainer.train_minibatch({features: X, labels: Y})")
    assert (result.status, result.reply["ename"], result.printed) == ("error", "KeyboardInterrupt", "")
    assert result.traceback == interrupts.NOTICE
    assert kernel.value("trainer.total_number_of_samples_seen") == 8


def test_an_interrupt_while_a_crash_is_read_stops_the_cell_that_waits(kernel):
    kernel.run("%reload_ext cntk_nbhelp", cell_id=None, store_history=False)
    interrupt_in(kernel, "capture.session.dead_kernel_folders", cell_id=None, store_history=False)
    result = kernel.run("has_run = True")
    assert (result.reply["ename"], result.printed) == ("KeyboardInterrupt", "")
    assert "cntk_nbhelp" not in result.traceback
    assert kernel.value("'has_run' in dir()") is False


def test_an_interrupt_stops_the_diagnosis_and_leaves_the_error(kernel):
    interrupt_in(kernel, "entries.feeding.input_not_fed.on_error")
    result = kernel.run(MISTAKE)
    assert (result.reply["ename"], result.cards, result.printed) == ("ValueError", [], "")
    assert "have not been provided" in result.traceback


def test_with_no_time_to_investigate_the_card_still_comes(kernel):
    kernel.run("%config CntkNbhelp.time_budget = 0")
    result = kernel.run(MISTAKE)
    kernel.run("%config CntkNbhelp.time_budget = 2")
    assert ([card["id"] for card in result.cards], result.printed) == (["input-not-fed"], "")
    assert not result.cards[0]["fixes"][0]["edits"]


TRAPS = """\
import os
sprung = []
def spring(*_):
    sprung.append(__import__('traceback').format_stack())
    raise RuntimeError('sprung')
class Meta(type):
    __getattr__ = __repr__ = spring
class Trap(metaclass=Meta):
    __repr__ = __str__ = __eq__ = __getattr__ = __len__ = __iter__ = __bool__ = __getitem__ = __fspath__ = spring
    __hash__ = object.__hash__
    shape = dtype = __class__ = __dict__ = property(spring)
class TrapList(list):
    __iter__ = __len__ = __getitem__ = spring
class TrapDict(dict):
    __iter__ = __len__ = __getitem__ = items = keys = values = get = spring
trap, rows = Trap(), (row for row in X)
traps = [trap, TrapList([trap]), TrapDict(a=trap), {trap: trap}, Trap]
os.path.exists('pipe') or os.mkfifo('pipe')"""


@pytest.mark.parametrize(
    "cell",
    [
        MISTAKE,
        "C.times(features, z, nonesuch=trap)",
        "C.layers.Dense(3, traps, rows, nonesuch=traps[1])",
        "C.nonesuch(trap.shape, traps[2]['a'], len(traps[1]))",
        "features + C.input_variable(7) + trap.shape",
        "C.io.MinibatchSource(C.io.CTFDeserializer('pipe', C.io.StreamDefs(x=C.io.StreamDef('x', 3))), nonesuch=1)",
    ],
)
def test_the_users_objects_are_never_run_consumed_or_waited_on(kernel, cell):
    kernel.run(TRAPS)
    result = kernel.run(cell)
    assert (len(result.cards), result.printed) == (1, "")
    assert kernel.value("[''.join(stack) for stack in sprung if 'cntk_nbhelp' in ''.join(stack[-4:])]") == []
    assert kernel.value("len(list(rows))") == 8


def test_a_card_holds_no_data_and_no_unrelated_variable(kernel):
    kernel.run("password = 'hunter2'\nwide = np.full((8, 5), 0.73519, 'f')")
    said = json.dumps(kernel.run("z.eval({features: wide})").displays)
    assert "wide" in said
    assert not [secret for secret in ("hunter2", "password", "0.735") if secret in said]


def test_the_report_to_copy_names_no_user_and_no_host(kernel):
    message = (
        f"Unheard of at /home/{getpass.getuser()}/m ; hostname={socket.gethostname()} ;\n\n[CALL STACK]\n > CNTK::f"
    )
    (card,) = kernel.run(f"raise RuntimeError({message!r})").cards
    assert "Unheard of at … ; hostname=… ;" in card["report"]


def test_nothing_of_the_users_is_kept_alive(kernel):
    kernel.run(
        "import gc, sys, weakref\n"
        "def attempt():\n"
        "    data, model = np.ones((2, 9), 'f'), C.layers.Dense(2)(C.input_variable(3))\n"
        "    watched.extend(map(weakref.ref, (data, model)))\n"
        "    model.eval(data)\n"
        "watched = []"
    )
    assert kernel.run("attempt()").cards
    kernel.run("1 / 0")  # IPython keeps the last traceback
    kernel.run("gc.collect()")
    assert kernel.value("[reference() is None for reference in watched]") == [True, True]


STATE = (
    "[sorted(vars(ip).keys() & {'_showtraceback', 'showtraceback'}), sorted(vars(ip.compile).keys() & {'cache'}),"
    " {name: len(handlers) for name, handlers in ip.events.callbacks.items()},"
    " [name for table in ip.magics_manager.magics.values() for name in table if 'cntk' in name],"
    " [type(each).__name__ for each in ip.configurables if 'Cntk' in type(each).__name__],"
    " ctypes.c_void_p.in_dll(ctypes.CDLL(None), 'stderr').value, ip.ast_transformers,"
    " [os.fstat(2).st_ino, faulthandler.is_enabled(), sys.getprofile() is None, sys.gettrace() is None]]"
)


def test_unloading_restores_everything(tmp_path):
    with running_kernel(tmp_path) as kernel:
        kernel.run("import ctypes, faulthandler, os, sys\nip = get_ipython()")
        before = kernel.value(STATE)
        kernel.run("%load_ext cntk_nbhelp")
        kernel.run(f"%reload_ext cntk_nbhelp\n{MODEL}")
        assert kernel.value(STATE) != before
        assert len(kernel.run(MISTAKE).cards) == 1
        kernel.run("%unload_ext cntk_nbhelp")
        assert kernel.value(STATE) == before


OTHER_HOOK = """\
ip, seen = get_ipython(), []
theirs = ip._showtraceback
ip._showtraceback = lambda *arguments: (seen.append(arguments[0].__name__), theirs(*arguments))"""


@pytest.mark.parametrize("order", [(OTHER_HOOK, "%load_ext cntk_nbhelp"), ("%load_ext cntk_nbhelp", OTHER_HOOK)])
def test_another_wrapper_keeps_working_whichever_came_first(tmp_path, order):
    with running_kernel(tmp_path) as kernel:
        for cell in (*order, MODEL):
            kernel.run(cell)
        assert len(kernel.run(MISTAKE).cards) == 1
        kernel.run("%unload_ext cntk_nbhelp")
        after = kernel.run(MISTAKE)
        assert (after.cards, len(after.errors)) == ([], 1)
        assert kernel.value("seen") == ["ValueError", "ValueError"]


def test_it_coexists_with_a_custom_handler_autoreload_and_pdb(kernel):
    kernel.run(
        "%load_ext autoreload\n%autoreload 2\nhandled = []\n"
        "def handler(shell, *info, tb_offset=None):\n    handled.append(1)\n    shell.showtraceback(info)\n"
        "get_ipython().set_custom_exc((ValueError,), handler)"
    )
    assert len(kernel.run(MISTAKE).cards) == 1
    assert kernel.value("handled") == [1]
    kernel.run("%autoreload 0\nget_ipython().set_custom_exc((), None)\n%pdb on")
    shown = debugger_text(kernel, MISTAKE)
    kernel.run("%pdb off")
    assert "train_minibatch" in shown


def test_on_an_ipython_with_another_hook_it_says_so_and_stays_out(kernel):
    kernel.run("mock.patch.object(type(get_ipython()), '_showtraceback', lambda self, report: None).start();")
    assert "stays off" in kernel.run("%reload_ext cntk_nbhelp").printed
    kernel.run("mock.patch.stopall()")
    result = kernel.run(MISTAKE)
    assert (result.cards, len(result.errors)) == ([], 1)
