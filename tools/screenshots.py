"""Write every picture in docs/images/ from real CNTK errors in JupyterLab: `python -m tools.screenshots`."""

import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.lab import Lab, running_lab
from tests.browser.saved import notebook
from tests.browser.server import CHECKOUT, new_page, running_chromium

IMAGES = CHECKOUT / "docs" / "images"

START = "%load_ext cntk_nbhelp\nimport cntk as C\nimport numpy as np"
DATA = """\
images = np.random.rand(64, 784).astype(np.float32)
digits = np.eye(10, dtype=np.float32)[np.random.randint(10, size=64)]"""
MODEL = """\
features = C.input_variable(784)
labels = C.input_variable(10)
model = C.layers.Dense(10)(features)
loss = C.cross_entropy_with_softmax(model, labels)
trainer = C.Trainer(model, loss, [C.sgd(model.parameters, 0.1)])"""
TRAINING = "for epoch in range(10):\n    trainer.train_minibatch({features: images, labels: digits})"


def photograph_last_cell(opened, name):
    expect(opened.cards.first).to_be_visible()
    opened.select(0)  # This takes the toolbar and the selection bar out of the picture.
    opened.node.locator(".jp-Cell").last.screenshot(path=IMAGES / name)


def error_card(lab):
    opened = lab.open(notebook(START, DATA, MODEL, TRAINING.replace(", labels: digits", "")), kernel=True)
    opened.run_all()
    photograph_last_cell(opened, "card.png")


def shapes_in_the_dark_theme(lab):
    opened = lab.open(notebook(START, DATA, MODEL.replace("784", "748"), TRAINING), kernel=True)
    opened.run_all()
    lab.use_theme("JupyterLab Dark")
    opened.cards.screenshot(path=IMAGES / "card-dark.png")
    lab.use_theme("JupyterLab Light")


def question_before_running(lab):
    softmax = MODEL.replace("Dense(10)", "Dense(10, activation=C.softmax)")
    opened = lab.open(notebook(START, DATA, softmax, TRAINING), kernel=True)
    opened.run_all()
    opened.button("Apply and run").click()
    expect(opened.question).to_be_visible()
    opened.cards.screenshot(path=IMAGES / "question.png")


def inspection(lab):
    layers = """C.layers.Sequential([
    C.layers.Dense(64, activation=C.relu),
    C.layers.Dense(64, activation=C.relu, init_bias=-5),
    C.layers.Dense(10)])"""
    cells = (START, DATA, MODEL.replace("C.layers.Dense(10)", layers), TRAINING, "%cntk_inspect")
    opened = lab.open(notebook(*cells), kernel=True)
    opened.run_all()
    photograph_last_cell(opened, "inspect.png")


def search_panel(lab):
    lab.open(notebook(START), kernel=True)
    lab.page.set_viewport_size({"width": 1400, "height": 640})
    lab.command("cntk-nbhelp:search")
    panel = lab.page.locator(".cntk-search")
    panel.get_by_role("searchbox").fill("first read is very slow")
    panel.locator("summary").first.click()
    # This widens the panel as dragging would.
    lab.page.evaluate("jupyterapp.shell._hsplitPanel.setRelativeSizes([0.4, 0.6, 0])")
    panel.screenshot(path=IMAGES / "search.png")
    lab.page.evaluate("jupyterapp.shell.collapseLeft()")


def crash_card(lab):
    save = "model.save('digits.onnx', format=C.ModelFormat.ONNX)"
    opened = lab.open(notebook(START, MODEL, save, "restored = C.load_model('digits.onnx')"), kernel=True)
    lab.command("notebook:run-all-cells")
    lab.answer("ok")
    photograph_last_cell(opened, "crash.png")


def main():
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, running_lab(Path(folder)) as server, running_chromium() as browser:
        lab = Lab(new_page(browser, viewport={"width": 960, "height": 1600}, device_scale_factor=1.5), server)
        for scene in (
            error_card,
            shapes_in_the_dark_theme,
            question_before_running,
            inspection,
            search_panel,
            crash_card,
        ):
            scene(lab)
            lab.reset()


if __name__ == "__main__":
    main()
