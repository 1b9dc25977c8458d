"""Measure what `%cntk_inspect` costs, beside a training step of the same model: `python -m benchmarks.inspection`.

Times are processor time. Memory is how far the peak of the resident set rises: from before the model is built to the
end of its first steps, and from there to the end of the inspection. The rate is too low, so that trials are run.
"""

import re

from cntk_nbhelp.proof.runner import Runner

MODELS = {
    "Dense, 4,800 weights": ("C.input_variable(64)", "(64, 64)", "Dense(64, activation=C.relu)"),
    "LSTM, 20 steps": ("C.sequence.input_variable(16)", "(64, 20, 16)", "Fold(LSTM(64))"),
    "Convolution": ("C.input_variable((3, 32, 32))", "(64, 3, 32, 32)", "Convolution2D(3, 16, activation=C.relu)"),
    "Dense, 10 million weights": ("C.input_variable(3160)", "(64, 3160)", "Dense(3160, activation=C.relu)"),
}
START = """\
import re, time
import cntk as C, numpy as np
from cntk.layers import *
def megabytes(field):
    return int(re.search(field + r':\\s*(\\d+)', open('/proc/self/status').read()).group(1)) / 1024
def start():
    with open('/proc/self/clear_refs', 'w') as peak:
        peak.write('5')
    return megabytes('VmRSS'), time.process_time()
"""
TRAINING = """\
x, y = {0}, C.input_variable(10)
X, Y = np.random.randn(640, *{1}[1:]).astype('f'), np.eye(10, dtype='f')[np.arange(640) % 10]
feed = {{x: X[:64], y: Y[:64]}}
resident, _ = start()
z = Dense(10)({2}(x))
trainer = C.Trainer(z, C.cross_entropy_with_softmax(z, y), C.sgd(z.parameters, 1e-7))
trainer.train_minibatch(feed)
began = time.process_time()
for step in range(3):
    trainer.train_minibatch(feed)
step_seconds, step_memory = (time.process_time() - began) / 3, megabytes('VmHWM') - resident
"""
INSPECTION = """\
resident, began = start()
%cntk_inspect trainer, feed
print('cost', step_seconds, time.process_time() - began, step_memory, megabytes('VmHWM') - resident)
"""


def main() -> None:
    print("| Model | Step, ms | Inspection, ms | Share of 50 steps + 0.5 s | Step, MB | Inspection, MB | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with Runner("cntk-2.7") as runner:
        for name, parts in MODELS.items():
            run = runner.run([START, TRAINING.format(*parts), INSPECTION])
            if run.error or run.fault or run.died:
                raise RuntimeError(f"{name} was not inspected: {run.error}{run.fault}{run.output}")
            step, inspection, step_memory, memory = map(float, re.findall("cost (.*)", run.output)[0].split())
            times = f"{step * 1000:.1f} | {inspection * 1000:.0f} | {inspection / (50 * step + 0.5):.2f}"
            print(f"| {name} | {times} | {step_memory:.0f} | {memory:.0f} | {memory / step_memory:.1f} |")


if __name__ == "__main__":
    main()
