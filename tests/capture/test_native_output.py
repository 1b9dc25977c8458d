"""What native code prints to `stderr` is heard, and goes out unchanged. Other writers are not heard."""

import subprocess
import sys
import textwrap

import pytest

from cntk_nbhelp.capture import native_output, stderr_tee
from tests.kernel import running_kernel

SAY = """\
import ctypes, os
libc = ctypes.PyDLL(None)  # which holds the GIL, as CNTK does while it builds a graph
stderr = ctypes.c_void_p.in_dll(libc, 'stderr')
def say(text):
    assert libc.fputs(text, stderr) >= 0
"""


def run(script, **options):
    start = f"{SAY}from {native_output.__name__} import *\nnative = NativeOutput()\n"
    command = [sys.executable, "-c", start + textwrap.dedent(script)]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, timeout=120, check=True, **options)


def test_only_cntks_own_lines_are_taken_and_only_once():
    done = run(
        r"""
        say(b'WARNING: own \xff\n')
        os.system('echo WARNING: child >&2')
        os.write(2, b'WARNING: direct\n')
        say(b'> Authorization: of another library\n')
        print(ascii([native.peek(), native.take(), native.take()]))
        native.close()
        say(b'WARNING: after\n')
        assert not native.peek()
        """
    )
    assert done.stdout.decode().strip() == ascii(["WARNING: own \ufffd"] * 2 + [""])
    assert done.stderr == (
        b"WARNING: own \xff\nWARNING: child\nWARNING: direct\n> Authorization: of another library\nWARNING: after\n"
    )


def test_the_echo_of_an_exception_and_its_stack_are_left_out():
    said = "WARNING: a\n\nAbout to throw exception 'It's\nError: bad'\n[CALL STACK]\n[0x7f01] f()\nWARNING: b\n"
    assert run(f"say({said.encode()!r}); print(native.take())").stdout == b"WARNING: a\nWARNING: b\n"


def test_of_a_flood_the_start_and_the_end_are_kept():
    done = run(r"say(b'INFO: first\n' + b'INFO: more\n' * 500_000 + b'INFO: last\n'); print(native.take())")
    lines = done.stdout.decode().splitlines()
    assert (lines[0], lines[-1], set(lines[1:-1])) == ("INFO: first", "INFO: last", {"INFO: more", "..."})
    assert len(done.stdout) <= stderr_tee.HEAD_BYTES + stderr_tee.TAIL_BYTES + 10
    assert len(done.stderr) == 5_500_023


def test_the_copy_and_its_mirror_are_exact_at_every_boundary(tmp_path):
    script = """
        from cntk_nbhelp.capture.stderr_tee import *
        tee, mirror = StderrTee(), open('mirror', 'w+b', buffering=0)
        tee.mirror_to(mirror.fileno())
        for edge in (2, TAIL_BYTES, HEAD_BYTES, HEAD_BYTES + TAIL_BYTES, 7 * TAIL_BYTES):
            for size in (edge - 1, edge, edge + 1):
                text = bytes(1 + place % 251 for place in range(size))
                say(text[:5]), say(text[5:])
                is_whole = size <= HEAD_BYTES + TAIL_BYTES
                assert tee.captured() == ((text, b'') if is_whole else (text[:HEAD_BYTES], text[-TAIL_BYTES:]))
                assert mirrored(os.pread(mirror.fileno(), 1 << 20, 0)) == text[-TAIL_BYTES:]
                tee.clear()
        print(os.path.getsize('mirror'))
        """
    assert int(run(script, cwd=tmp_path).stdout) == stderr_tee.MIRROR_BYTES


def test_a_forked_child_never_writes_to_the_mirrors_descriptor(tmp_path):
    script = """
        mirror = open('mirror', 'wb')
        native.mirror_to(mirror.fileno())
        if not os.fork():
            say(b'WARNING: child')
            os._exit(0)
        os.wait()
        print(repr(native.take()), os.path.getsize('mirror'))
        """
    done = run(script, cwd=tmp_path)
    assert (done.stdout, done.stderr) == (b"'' 0\n", b"WARNING: child")


def test_the_users_own_redirections_still_catch_it(tmp_path):
    script = """
        assert libc.fileno(stderr) == 2
        os.dup2(os.open('duplicated', os.O_WRONLY | os.O_CREAT), 2)
        say(b'one')
        libc.freopen(b'reopened', b'w', stderr)
        say(b'two')
        """
    assert run(script, cwd=tmp_path).stderr == b""
    assert [(tmp_path / name).read_text() for name in ("duplicated", "reopened")] == ["one", "two"]


def test_a_native_thread_can_print_while_the_main_thread_waits_with_the_gil():
    script = """
        thread, text = ctypes.c_ulong(), b'WARNING: thread'
        libc.pthread_create(ctypes.byref(thread), None, libc.perror, text)
        libc.pthread_join(thread, None)
        print(native.take())
        """
    assert run(script).stdout.startswith(b"WARNING: thread")


@pytest.mark.slow
def test_a_current_ipykernel_still_shows_it_while_the_cell_runs(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTEST_CURRENT_TEST")  # under which ipykernel captures nothing
    with running_kernel(tmp_path, python=sys.executable) as kernel:
        kernel.run("%load_ext cntk_nbhelp")
        kernel.send(f"{SAY}say(b'from native code')\n__import__('time').sleep(600)")
        texts = iter(lambda: kernel.client.get_iopub_msg(timeout=60)["content"].get("text"), "from native code")
        assert not any(texts)
        kernel.manager.interrupt_kernel()
        assert kernel.run("%unload_ext cntk_nbhelp").status == "ok"


@pytest.mark.cntk
def test_an_error_card_carries_what_the_reader_said_and_nothing_of_a_child(runner):
    (card,) = runner.run(
        [
            "import os, cntk as C\nopen('a.ctf', 'w').write('|x 1 2 3\\n')",
            "os.system('echo WARNING: Bearer $((6 * 7))sesame >&2')\n"
            "streams = C.io.StreamDefs(x=C.io.StreamDef('x', 2))\n"
            "C.io.MinibatchSource(C.io.CTFDeserializer('a.ctf', streams)).next_minibatch(1)",
        ]
    ).cards
    assert "exceeds the expected size (2)" in card["error"]["native_output"]
    assert "About to throw" not in card["error"]["native_output"]
    assert "42sesame" not in str(card)


@pytest.mark.cntk
def test_a_native_warning_with_an_entry_gets_one_card(runner):
    warning = "WARNING: The same matrix with dim [4, 2] has been transferred between different devices for 20 times.\n"
    cell = f"{SAY}say({warning.encode()!r} * 500 + b'WARNING: of another library')"
    assert [card["id"] for card in runner.run([cell, cell]).cards] == ["matrix-copied-between-devices"]
