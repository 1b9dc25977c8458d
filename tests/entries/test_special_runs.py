"""Mistakes that an entry's example cannot hold: they end by chance, go on after the card, or must not say something."""

import pytest

pytestmark = pytest.mark.cntk

IMPORTS = "import cntk as C"


def test_a_model_that_crashes_its_learner_is_explained(runner):
    # Whether CNTK crashes or raises depends on where the model lies in memory, so models are tried until one crashes.
    cell = (
        "for size in range(1, 2000):\n    net = C.layers.Dense(size)(x)\n"
        "    try:\n        C.sgd(net, 0.1)\n    except RuntimeError:\n        pass"
    )
    run = runner.run([IMPORTS, "x = C.input_variable(4)", cell])
    assert (run.died, run.fault) == (True, "")
    assert run.cards[-1]["id"] == "learner-given-model"
    assert "C.sgd(net.parameters, 0.1)" in run.cards[-1]["fixes"][0]["edits"][0]["hunks"][0]["new"][0]


def test_lengths_are_read_from_a_minibatch_that_can_still_be_used(runner):
    run = runner.run(
        [
            IMPORTS,
            """\
with open('d.ctf', 'w') as file: file.write('0 |x 1 |y 1\\n0 |x 2\\n1 |x 3 |y 1\\n1 |x 4 |y 1\\n1 |x 5\\n')
streams = C.io.StreamDefs(x=C.io.StreamDef('x', 1), y=C.io.StreamDef('y', 1))
source = C.io.MinibatchSource(C.io.CTFDeserializer('d.ctf', streams), randomize=False)
x, y = C.sequence.input_variable(1), C.sequence.input_variable(1)
batch = source.next_minibatch(5, input_map={x: source.streams.x, y: source.streams.y})
first, total = batch[x], C.sequence.reduce_sum(C.sequence.input_variable(1))
try:
    (x + y).eval(batch)
except ValueError:
    get_ipython().showtraceback()
for again in (first, source.next_minibatch(5)[source.streams.x]):
    assert total.eval({total.arguments[0]: again}).tolist() == [[3], [12]]""",
        ]
    )
    assert (run.error, run.fault) == ("", "")
    assert run.cards[0]["tables"][0]["rows"] == [["0", "2", "1"], ["1", "3", "2"]]


@pytest.mark.parametrize(("host", "is_cntks"), [("cntk.ai", True), ("www.cntk.ai", True), ("mycntk.ai", False)])
def test_dead_links_are_reported_only_of_cntks_own_host(runner, host, is_cntks):
    offline = "from urllib.error import URLError\ndef fetch(address):\n    raise URLError('offline')"
    (card,) = runner.run([IMPORTS, offline, f"fetch('https://{host}/iris.txt')"]).cards
    assert card["id"] == "download-failed"
    assert any("dead links" in line for line in card["evidence"]) == is_cntks


def test_a_download_of_the_users_own_is_not_edited_as_urllibs(runner):
    own = "from urllib.error import URLError\ndef urlretrieve(address, log):\n    raise URLError('offline')"
    call = "urlretrieve('http://127.0.0.1/iris.txt', 'log.txt')"
    (card,) = runner.run([IMPORTS, own, call], files={"log.txt": "started"}).cards
    assert card["id"] == "download-failed"
    assert not any(fix["edits"] for fix in card["fixes"])


@pytest.mark.parametrize(
    ("line", "is_colab"),
    [
        ("from google.colab import drive", True),
        ("import google.colab", True),
        ("from google import colab", True),
        ("from google.cloud import storage as colab_storage", False),
    ],
)
def test_colab_is_told_by_the_module_that_is_imported(runner, line, is_colab):
    cards = runner.run([IMPORTS, line]).cards
    assert any("Colab" in card["title"] for card in cards) == is_colab


@pytest.mark.parametrize(
    ("load", "title"),
    [
        ("C.load_model(sorted(os.listdir())[0])  # not ONNX", "Native code crashed"),
        (
            "paths = argparse.Namespace(onnx=sorted(os.listdir())[0])\nC.load_model(copy.copy(paths).onnx)",
            "Native code crashed",
        ),
        ("C.load_model(glob.glob('*.onnx')[0])", "is an ONNX file"),
        ("found = glob.glob('*.onnx')\nC.load_model(found.pop())", "probably because an ONNX file"),
        ("C.load_model(sorted(os.listdir())[0])\nC.load_model('b', format=C.ModelFormat.ONNX)", "probably"),
    ],
)
def test_an_unknown_file_is_not_taken_for_onnx_by_a_name_or_a_comment(runner, load, title):
    # These bytes start an ONNX file, and are enough to end the process.
    run = runner.run([IMPORTS, "import argparse, copy, glob, os", load], files={"a.onnx": "\x08\x03\x12\x04CNTK"})
    assert run.died
    assert title in run.cards[-1]["title"]


@pytest.mark.parametrize(
    ("fetch", "is_sure"),
    [
        ("reader.next_minibatch(*json.loads('[4, null, null, 0, 0]'))  # num_data_partitions is fine", False),
        ("functools.partial(reader.next_minibatch, num_data_partitions=0, partition_index=0)(4)", True),
        ("more = {}\nmore.update({'num_data_partitions': 0})\nreader.next_minibatch(4, **more)", True),
    ],
)
def test_a_comment_does_not_prove_zero_partitions(runner, fetch, is_sure):
    reader = (
        "import functools, json\nstreams = C.io.StreamDefs(x=C.io.StreamDef('x', 1))\n"
        "reader = C.io.MinibatchSource(C.io.CTFDeserializer('d.ctf', streams))"
    )
    card = runner.run([IMPORTS, reader, fetch], files={"d.ctf": "|x 1\n|x 2\n"}).cards[-1]
    assert card["id"] == "zero-data-partitions"
    assert ("probably" not in card["title"]) == is_sure
