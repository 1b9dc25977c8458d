import gzip
import io
import os
import pickle
import tarfile
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cntk_nbhelp.files import model_file, protobuf
from cntk_nbhelp.files.model_file import identify
from cntk_nbhelp.files.saved_graph import Leaf, read_graph, read_learners

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 46812345\n"
WRITE_FILES = """
import os
import cntk as C
os.chdir({folder!r})
x, y = C.sequence.input_variable((C.FreeDimension, 4), name='frames'), C.input_variable(3)
z = C.layers.Dense(3, name='scores')(C.reduce_sum(C.sequence.last(x), axis=0)[0])
z.save('model')
plain = C.layers.Dense(3)(C.input_variable(4))
plain.save('onnx', format=C.ModelFormat.ONNX)
C.debugging.save_as_legacy_model(plain, 'legacy')
C.Trainer(plain, C.squared_error(plain, y), C.adam(plain.parameters, 0.1, 0.9)).save_checkpoint('checkpoint')
C.layers.Dense(2000)(C.input_variable(2000)).save('wide')
"""
KINDS = {
    "model": model_file.MODEL,
    "checkpoint": model_file.MODEL,
    "checkpoint.ckp": model_file.TRAINER_STATE,
    "onnx": model_file.ONNX,
    "legacy": model_file.LEGACY_MODEL,
}


@pytest.fixture(scope="module")
def saved(runner, tmp_path_factory):
    """A folder of files that CNTK wrote."""
    folder = tmp_path_factory.mktemp("saved")
    run = runner.run([WRITE_FILES.format(folder=str(folder))])
    assert run.failed_at is None, run.error
    return folder


def identified(folder, data):
    (folder / "file").write_bytes(data)
    return identify(str(folder / "file"))


def zipped():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("model", "weights")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        (model_file.EMPTY_FILE, b""),
        (model_file.ZIP, zipped()),
        (model_file.ARCHIVE, gzip.compress(b"weights")),
        (model_file.ARCHIVE, tarfile.TarInfo("model").tobuf()),
        (model_file.PICKLE, pickle.dumps([1.0])),
        (model_file.NUMPY, b"\x93NUMPY\x01\x00"),
        (model_file.HDF5, b"\x89HDF\r\n\x1a\n"),
        (model_file.TEXT, b"command = train:test\n"),
        (model_file.UNKNOWN_KIND, bytes(100)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_told_apart(tmp_path, kind, data):
    assert identified(tmp_path, data).kind == kind


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_pointers_and_pages_are_known_however_they_were_saved(tmp_path, encoding, line_end):
    pointer = identified(tmp_path, POINTER.replace("\n", line_end).encode(encoding))
    assert (pointer.kind, pointer.full_size) == (model_file.LFS_POINTER, 46812345)
    assert identified(tmp_path, f"{line_end}<!DOCTYPE html>".encode(encoding)).kind == model_file.WEB_PAGE


def test_folders_pipes_and_missing_files_are_not_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert {identify(str(tmp_path / name)).kind for name in ("", "pipe", "absent")} == {model_file.UNREADABLE}


@settings(deadline=None, max_examples=200)
@given(st.sampled_from([b"", b"\x08\x02", b"\x08\x02\x12", b"\x08\x04:", b"ktnc"]), st.binary(max_size=60))
def test_any_bytes_get_an_answer(tmp_path_factory, start, rest):
    folder = tmp_path_factory.getbasetemp()
    assert identified(folder, start + rest).size == len(start + rest)
    assert (read_graph(str(folder / "file")), read_learners(str(folder / "file"))) == (None, [])


def test_a_message_of_endless_fields_is_given_up(tmp_path):
    assert identified(tmp_path, b"\x08\x02" * (protobuf.MAX_FIELDS + 1)).kind == model_file.UNKNOWN_KIND


@pytest.mark.cntk
@pytest.mark.parametrize("name", KINDS)
def test_cntks_files_are_known_whole_and_cut_anywhere(saved, tmp_path, name):
    data = (saved / name).read_bytes()
    whole = identified(tmp_path, data)
    assert (whole.kind, whole.is_cut_short) == (KINDS[name], False)
    cut = {identified(tmp_path, data[:length])[0:3:2] for length in range(50, len(data), 37)}
    assert cut == {(KINDS[name], True)}


@pytest.mark.cntk
def test_the_framing_of_a_model_over_2_gb_is_understood(saved, tmp_path):
    data = (saved / "model").read_bytes()
    found = identified(tmp_path, b"ktnc" + len(data).to_bytes(4, "little") + data + bytes(64))
    assert (found.kind, found.is_cut_short) == (model_file.MODEL, False)


@pytest.mark.cntk
def test_an_onnx_file_tells_its_opset_and_producer(saved):
    assert identify(str(saved / "onnx"))[-2:] == (9, "CNTK")


@pytest.mark.cntk
def test_inputs_and_parameters_are_read_in_pythons_order(saved):
    graph = read_graph(str(saved / "model"))
    assert set(graph.leaves.values()) == {
        Leaf("frames", (-3, 4), "float32", is_input=True, is_sparse=False, is_sequence=True),
        Leaf("W", (1, 4, 3), "float32", is_input=False, is_sparse=False, is_sequence=False),
        Leaf("b", (3,), "float32", is_input=False, is_sparse=False, is_sequence=False),
    }
    assert graph.operations[graph.roots[0]][:2] == ("Dense", "scores")


@pytest.mark.cntk
def test_a_learners_state_is_read(saved):
    assert read_learners(str(saved / "checkpoint.ckp")) == [([(8, 3), (2, 3)], True)]


@pytest.mark.cntk
def test_weights_are_skipped(saved, monkeypatch):
    monkeypatch.setattr(protobuf, "MAX_BLOCKS", 10)
    assert (saved / "wide").stat().st_size > 16_000_000
    assert (2000, 2000) in [leaf.shape for leaf in read_graph(str(saved / "wide")).leaves.values()]
