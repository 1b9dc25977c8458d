"""What `%cntk_inspect` runs on, and what it leaves alone. Its findings are proven by the examples of `learning/`."""

import pytest

pytestmark = pytest.mark.cntk

START = """\
import hashlib, random
import cntk as C, numpy as np
from cntk.layers import *
X = np.random.randn(90, 4).astype('f')
Y = np.eye(3, dtype='f')[X[:, :3].argmax(axis=1)]
x, y = C.input_variable(4), C.input_variable(3)
"""
READER_FED = """\
with open('rows.ctf', 'w') as stream:
    for row, label in zip(X, Y):
        print('|a', *row, '|b', f'{label.argmax()}:1', file=stream)
y = C.input_variable(3, is_sparse=True)
streams = C.io.StreamDefs(a=C.io.StreamDef('a', 4), b=C.io.StreamDef('b', 3, is_sparse=True))
reader = C.io.MinibatchSource(C.io.CTFDeserializer('rows.ctf', streams))
z = Sequential([Dense(8, activation=C.relu), Dropout(0.3), Dense(3)])(x)
learner = C.adam(z.parameters, [0.5] * 4 + [0.1], 0.9, epoch_size=40, gaussian_noise_injection_std_dev=0.001)
trainer = C.Trainer(z, C.cross_entropy_with_softmax(z, y), learner)
own = {x: X, y: C.Value.one_hot(Y.argmax(axis=1).tolist(), 3)}
def train():
    global batch
    for step in range(3):
        batch = reader.next_minibatch(40, {x: reader.streams.a, y: reader.streams.b})
        trainer.train_minibatch(batch)
"""
FINGERPRINT = """\
train()
later = Sequential([Dense(5), Dropout(0.5)])(x)
dropped = later.forward({x: X}, keep_for_backward=later.outputs)[1][later.output]
state = [*(each.value for each in z.parameters), *learner.create_checkpoint()['smoothed_gradients'], dropped]
print('state', hashlib.sha1(b''.join(each.tobytes() for each in state)).hexdigest(), np.random.rand(), random.random())
print(trainer.total_number_of_samples_seen, learner.learning_rate(), trainer.previous_minibatch_loss_average)
"""


@pytest.fixture(scope="module")
def plain(runner):
    return runner.run([START, READER_FED, "train()", FINGERPRINT])


def test_training_goes_on_bit_for_bit_as_without_an_inspection(runner, plain):
    before_training = "%cntk_inspect trainer, own"
    inspected = runner.run([START, READER_FED, before_training, "train()", "%cntk_inspect", FINGERPRINT])
    assert (inspected.error, inspected.fault) == ("", "")
    assert [card["severity"] for card in inspected.cards] == ["info", "info"]
    assert inspected.output[inspected.output.index("state") :] == plain.output[plain.output.index("state") :]


def test_an_interrupt_in_a_trial_leaves_the_model_and_the_seeds_alone(runner, plain):
    interrupted = """\
import signal, sys
def interrupt(frame, event, argument):
    if event == 'return' and frame.f_code.co_name == 'train_minibatch':
        signal.default_int_handler(signal.SIGINT, frame)
sys.setprofile(interrupt)
try:
    get_ipython().run_line_magic('cntk_inspect', 'trainer, own')
except KeyboardInterrupt:
    print('was interrupted')
"""
    run = runner.run([START, READER_FED, interrupted, "train()", FINGERPRINT])
    assert "was interrupted" in run.output
    assert run.output[run.output.index("state") :] == plain.output[plain.output.index("state") :]


def test_a_minibatch_that_is_gone_is_taken_from_its_arrays_and_the_picture_shows_each_layer(runner):
    training = """\
hidden = Dense(6, activation=C.tanh)(x)
z = Dense(3)(hidden)
trainer = C.Trainer(z, C.cross_entropy_with_softmax(z, y), C.sgd(z.parameters, 0.5))
def train():
    for step in range(20):
        rows = np.random.choice(90, 10)
        trainer.train_minibatch({x: X[rows], y: Y[rows]})
train()
"""
    (card,) = runner.run([START, training, "%cntk_inspect  # a remark"]).cards
    (picture,) = card["tables"]
    assert [row[:2] for row in picture["rows"][:3]] == [
        ["`x`", "(4,)"],
        ["`hidden = Dense(6, activation=C.tanh)`", "(6,)"],
        ["`z = Dense(3)`", "(3,)"],
    ]
    assert all(0 < bar < 1 for bar in picture["bars"][1][2:])
    assert "dead ReLUs" in card["evidence"][0]


def test_ctc_on_sequences_of_several_lengths_is_inspected_and_what_was_not_checked_is_said(runner):
    model = """\
sound, said = C.sequence.input_variable(4), C.sequence.input_variable(4)
z = Dense(4)(Recurrence(LSTM(6))(sound))
trainer = C.Trainer(z, C.forward_backward(C.labels_to_graph(said), z, 3), C.sgd(z.parameters, 0.5))
labels = (np.eye(4)[[0, 0, 0, 1, 1, 1, 2, 2, 2]] * np.array([[2], [1], [1]] * 3)).astype('f')
"""
    asked = "%cntk_inspect trainer, {{sound: [{0} * X[:9], {0} * X[9:15]], said: [labels, labels[:6]]}}"
    healthy, sick = runner.run([START, model, asked.format(1), asked.format(9000)]).cards
    assert healthy["evidence"][1].startswith("Not checked, because the loss does not compare")
    assert sick["id"] == "inputs-badly-scaled"
    assert sick["tables"][0]["marked"] == [1]


def test_a_model_that_cntk_cannot_clone_is_inspected_on_weights_of_its_own(runner):
    model = """\
steps = C.sequence.input_variable(4)
with default_options(enable_self_stabilization=True):
    z = Dense(3)(Fold(LSTM(4))(Stabilizer()(steps)))
trainer = C.Trainer(z, C.cross_entropy_with_softmax(z, y), C.sgd(z.parameters, 0.5))
before = [each.value for each in z.parameters]
"""
    unchanged = "assert all((each.value == old).all() for each, old in zip(z.parameters, before))"
    run = runner.run([START, model, "%cntk_inspect trainer, {steps: X.reshape(30, 3, 4), y: Y[2::3]}", unchanged])
    assert (run.error, run.fault, [card["severity"] for card in run.cards]) == ("", "", ["info"])


def test_it_says_what_to_pass(runner):
    asking = """\
def ask(arguments):
    try:
        get_ipython().run_line_magic('cntk_inspect', arguments)
    except Exception as error:
        print(error)
ask('')
z = Dense(3)(x)
first = C.Trainer(z, C.squared_error(z, y), C.sgd(z.parameters, 0.1))
ask('')
ask('z, {x: X}')
ask('first, {}')
ask('first, {x: X}')
second = C.Trainer(z, C.squared_error(z, y), C.sgd(z.parameters, 0.1))
ask('')
"""
    output = runner.run([START, asking]).output
    assert "No variable holds a Trainer" in output
    assert "The last minibatch cannot be found. Pass one: %cntk_inspect first, {x: ..., y: ...}" in output
    assert "must be a Trainer, but its type is Function" in output
    assert "The minibatch is empty" in output
    assert "The minibatch has no data for `y`" in output
    assert "Say which Trainer to inspect: first or second." in output


def test_a_feed_that_only_running_code_would_give_is_offered_to_be_typed(runner):
    feed = "reader.next_minibatch(40, {x: reader.streams.a, y: reader.streams.b})"
    cells = [START, READER_FED.partition("own =")[0], f"trainer.train_minibatch({feed})", "%cntk_inspect"]
    assert f"Pass one: %cntk_inspect trainer, {feed}" in runner.run(cells).error


def test_inputs_that_no_name_holds_are_offered_in_a_form_that_works(runner):
    building = """\
def build():
    rows, labels = C.input_variable(4), C.input_variable(3)
    z = Dense(3)(rows)
    return C.Trainer(z, C.cross_entropy_with_softmax(z, labels), C.sgd(z.parameters, 0.5))
trainer = build()
"""
    offered = runner.run([START, building, "%cntk_inspect"]).error.partition("Pass one: ")[2]
    filled = offered.replace("...", "X", 1).replace("...", "Y", 1)
    (card,) = runner.run([START, building, filled]).cards
    assert "that `trainer` trains" in card["tables"][0]["caption"]


def test_inputs_that_a_later_cell_has_replaced_are_not_paired_with_the_old_labels(runner):
    training = """\
z = Dense(3)(x)
trainer = C.Trainer(z, C.cross_entropy_with_softmax(z, y), C.sgd(z.parameters, 0.5))
for rows, labels in zip(*([each[:40].copy(), each[40:80].copy()] for each in (X, Y))):
    trainer.train_minibatch({x: rows, y: labels})
"""
    assert [card["severity"] for card in runner.run([START, training, "%cntk_inspect"]).cards] == ["info"]
    again = training[training.index("for rows") :]
    run = runner.run([START, training, again, "rows = X[1:41].copy()", "%cntk_inspect"])
    assert (run.cards, "The last minibatch cannot be found" in run.error) == ([], True)
