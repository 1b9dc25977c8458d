import pytest

from cntk_nbhelp.context.base import Context
from cntk_nbhelp.context.names import FirstNames
from cntk_nbhelp.facts.strings import text_of
from cntk_nbhelp.facts.wrong_path import wrong_path
from cntk_nbhelp.files.nearest import differ_in_role, nearest_files
from cntk_nbhelp.notebook.model import Notebook
from cntk_nbhelp.syntax.cells import Cell
from cntk_nbhelp.syntax.changes import REFERENCE
from cntk_nbhelp.syntax.editing import edited

IMPORTS = "import os\nfrom pathlib import Path\nread = write = lambda path: path\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "project" / "data").mkdir(parents=True)
    for name in ("train.ctf", "epoch_10.model"):
        (tmp_path / "project" / "data" / name).write_text("x")
    monkeypatch.chdir(tmp_path / "project")


def repaired(source):
    history, namespace = Notebook(), {}
    history.add(Cell(source, 1))
    exec(IMPORTS + source, namespace)
    notebook = Context(history, namespace, FirstNames(), 60)
    written = next(notebook.calls_spelled("read")).argument(0)
    finding = wrong_path(text_of(written, notebook), written, notebook)
    return edited(
        source, [change._replace(text=REFERENCE.sub(r"\1", change.text)) for change in finding.fixes[0].changes]
    )


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        ('read("train.ctf")', '"train.ctf"', '"data/train.ctf"'),
        (r"read('data\train.ctf')", r"data\train", "data/train"),
        ("d = 'dat'\nread(os.path.join(d, 'train.ctf'))", "'dat'", "'data'"),
        ("d = 'data'\nread(os.path.join(d, 'Train.ctf'))", "Train", "train"),
        ("d = 'data'\nread(d + 'train.ctf')", "'train", "'/train"),
        ("d = 'data'\nread('%s/train.txt' % d)", ".txt", ".ctf"),
        ("read('{}/{part}.ctf'.format('Data', part='train'))", "Data", "data"),
        ("for d in ['away', 'Data']:\n    p = os.path.join(d, 'train.ctf')\nread(p)", "Data", "data"),
        ("class P:\n    d = 'data'\n    f = d + 'train.ctf'\nread(P.f)", "'train", "'/train"),
        ("d = os.path.abspath('Data')\nread(os.path.join(d, 'train.ctf'))", "Data", "data"),
        ("d = 'corpus'\nread(f'{d}/train.ctf')", "corpus", "data"),
        ("n = 11\nread(f'data/epoch_{n}.model')", "11", "10"),
        ("read(str(Path('dta') / 'train.ctf'))", "dta", "data"),
        ("cfg = {'file': 'train.ctf'}\ndef f(p):\n    return read(p)\nf(cfg['file'])", "'train", "'data/train"),
        ("n = 'train.ctf'\nwrite(os.path.join('data', n))\nread(n)", "read(n)", "read(os.path.join('data', n))"),
    ],
)
def test_the_path_is_changed_where_the_fault_is_written(source, old, new):
    assert repaired(source) == source.replace(old, new)


def test_training_data_is_not_offered_for_test_data():
    assert nearest_files("data/test.ctf") == []


@pytest.mark.parametrize(
    ("missing", "existing"),
    [("train_lates.ctf", "train_latest.ctf"), ("test_vlues.ctf", "test_values.ctf"), ("test_dvice", "test_device")],
)
def test_a_role_within_another_word_does_not_count(tmp_path, missing, existing):
    (tmp_path / "project" / existing).write_text("x")
    assert [found.path for found in nearest_files(missing)] == [existing]


@pytest.mark.parametrize(
    "names",
    [
        "Train-28x28.txt Test-28x28.txt",
        "mnistTrainFeatures mnistTestLabels",
        "trainset_a validation_b",
        "trainval.txt train.txt",
        "mnisttrain.ctf mnisttest.txt",
        "TRAIN01 eval02",
    ],
)
def test_roles_are_told_apart_however_the_words_are_joined(names):
    assert differ_in_role(*names.split())


def test_an_unrelated_file_is_not_offered():
    assert nearest_files("vocabulary.txt") == []


def test_a_backslash_escape_is_explained():
    (found,) = nearest_files("data\train.ctf")
    assert found.path == "data/train.ctf"
    assert "tab" in found.reason


def test_the_parent_folder_is_tried(monkeypatch, tmp_path):
    (tmp_path / "project" / "notebooks").mkdir()
    monkeypatch.chdir("notebooks")
    assert [found.path for found in nearest_files("data/train.ctf")] == ["../data/train.ctf"]


def test_a_misspelt_name_is_matched():
    assert [found.path for found in nearest_files("data/trian.ctf")] == ["data/train.ctf"]


def test_a_misspelt_name_is_found_among_many(tmp_path):
    for number in range(300):
        (tmp_path / "project" / "data" / f"trial_{number}.ctf").touch()
    assert nearest_files("data/trainn.ctf")[0].path == "data/train.ctf"
