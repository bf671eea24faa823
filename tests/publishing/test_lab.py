"""One session of `make lab` in a real browser, with no dataset. Screenshots land in its folder."""

import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from support import ROOT, wait_for

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(
    not (BROWSER and shutil.which("make")), reason="no Chromium or no make on PATH"
)
OWN = "09_your_own_images.ipynb"
PARAMETERS = """dataset = "toys"
features = "{}"
labelled = 1
trials = 1
seed = 0"""


class Lab:
    """JupyterLab's page, and the folder that it serves."""

    def __init__(self, page, folder):
        self.page, self.folder = page, folder

    def command(self, name, **arguments):
        """Do what a menu item does, and wait until it is done."""
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def open(self, path):
        self.command("docmanager:open", path=path)
        self.page.evaluate("async () => { await jupyterapp.shell.currentWidget.context.ready }")

    def cell(self, text):
        return self.page.locator(".jp-CodeCell:visible").filter(
            has=self.page.locator(".cm-content", has_text=text)
        )

    def run(self, text, source=None):
        """Run the cell that holds `text`, after typing `source` over it."""
        self.cell(text).locator(".cm-content").click()
        if source:
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(source)
        self.command("notebook:run-cell")

    def errors(self):
        return self.page.locator(
            "[data-mime-type='application/vnd.jupyter.stderr']:visible"
        ).filter(has_text="Error")

    def screenshot(self, name):
        self.page.screenshot(path=self.folder / f"{name}.png")


@pytest.fixture(scope="module")
def folder(tmp_path_factory, demo):
    """The user's images, and notebook 9 as the user has edited it."""
    folder = tmp_path_factory.mktemp("lab") / "my-notebooks"
    for label in ("cactus", "duck", "teapot"):
        (folder / "toys" / label).mkdir(parents=True)
        for path in demo[demo.labels == label].paths[::12]:
            shutil.copy(path, folder / "toys" / label)
    notebook = nbformat.read(ROOT / "notebooks" / OWN, 4)
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.outputs = []
    notebook.cells[1].source = PARAMETERS.format("sift")
    notebook.cells.insert(2, nbformat.v4.new_code_cell("# Parameters\nalpha = 3"))
    nbformat.write(notebook, folder / OWN)
    return folder


@pytest.fixture(scope="module")
def address(folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, token = free.getsockname()[1], secrets.token_hex()
    flags = f"--no-browser --ip=127.0.0.1 --port={port} --LabApp.expose_app_in_browser=True"
    flags += " --LabApp.news_url=None --LabApp.extension_manager=readonly"
    flags += " --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"
    flags += " --allow-root" * (os.geteuid() == 0)
    make = ["make", "-f", ROOT / "Makefile", "-o", ".venv/.test", "lab", f"LAB_FLAGS={flags}"]
    make.append(f"BIN={Path(sys.executable).parent}")
    private = {f"JUPYTER_{kind}_DIR": str(folder.parent / kind) for kind in ("CONFIG", "DATA")}
    options = {"cwd": folder.parent, "env": os.environ | private | {"JUPYTER_TOKEN": token}}

    def listening():
        time.sleep(0.1)
        with socket.socket() as probe:
            return not probe.connect_ex(("127.0.0.1", port))

    with subprocess.Popen(make, start_new_session=True, **options) as server:
        try:
            wait_for(listening, server)
            with pytest.raises(urllib.error.HTTPError, match="403"):
                urllib.request.urlopen(f"http://127.0.0.1:{port}/api/contents")
            yield f"http://127.0.0.1:{port}/lab/tree/{OWN}?token={token}"
        finally:
            os.killpg(server.pid, signal.SIGTERM)


@pytest.fixture(scope="module")
def session(address, folder):
    """Notebook 9 after Run All. The window is tall, as JupyterLab draws only what is in view."""
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=BROWSER, args=["--disable-quic"])
        page = browser.new_page(viewport={"width": 1200, "height": 5000})
        page.set_default_timeout(120_000)
        expect.set_options(timeout=60_000)
        page.goto(address)
        page.get_by_text("| Idle").wait_for()
        lab = Lab(page, folder)
        lab.command("notebook:run-all-cells")
        lab.screenshot("run-all")
        assert not lab.errors().all_inner_texts()
        yield lab
        browser.close()


@pytest.fixture
def lab(session):
    session.open(OWN)
    return session


def test_the_explorer_starts_at_an_error_and_follows_its_menus(lab):
    predictions = pd.read_csv(lab.folder / "runs/toys/report/predictions.csv")
    explorer = lab.page.locator(".lif-explorer")
    expect(explorer).to_contain_text("Wrong: SIFT takes")
    picture = explorer.locator("img").first
    before = picture.get_attribute("src")
    explorer.get_by_label("Method").select_option(label="thumbnail")
    expect(explorer).to_contain_text("Wrong: thumbnail takes")
    explorer.get_by_label("Show").select_option(label="right")
    expect(explorer).to_contain_text("Right: thumbnail takes")
    test = predictions.query("method == 'thumbnail' and predicted == `class`").iloc[-1]
    explorer.get_by_label("Image").select_option(label=f"right: {test.path}")
    expect(explorer).to_contain_text(f"Right: thumbnail takes {test.path} for {test.predicted}.")
    expect(picture).not_to_have_attribute("src", before)
    expect(lab.cell("lif.explore").locator("img:visible")).to_have_count(2)  # no still beside it
    lab.screenshot("explorer")


def test_the_report_opens_from_its_link(lab):
    lab.page.get_by_role("link", name="runs/toys/report/report.html").click()
    expect(lab.page.frame_locator(".jp-HTMLViewer iframe").locator("h1")).to_contain_text("toys")
    lab.screenshot("report")
    lab.command("application:close")


def test_the_experiment_follows_the_parameter_cell_and_an_error_is_one_line(lab):
    lab.run('dataset = "toys"', PARAMETERS.format("sfit"))
    lab.run("descriptors = lif.extract")
    lab.screenshot("error")
    expect(lab.errors()).to_have_text(re.compile(r"^\s*LifError: unknown \w+ 'sfit'[^\n]*\s*$"))

    lab.run('dataset = "toys"', PARAMETERS.format("gm"))
    lab.run("descriptors = lif.extract")
    lab.run("lif.compare")
    expect(lab.cell("lif.compare")).to_contain_text(re.compile(r"per class, thumbnail .* GM \("))
    assert not lab.errors().all_inner_texts()


def test_a_copy_without_its_dataset_says_so_and_saving_leaves_the_original(lab):
    original = ROOT / "notebooks/05_figure2.ipynb"
    before = original.read_bytes()
    lab.command("docmanager:open", path=original.name, kernelPreference={"shouldStart": False})
    first = lab.page.locator(".jp-Cell:visible").first
    expect(first).to_contain_text("This copy uses the rendered demo set")
    expect(first).to_contain_text("lif download eth80")
    expect(lab.cell("dataset =")).to_contain_text('dataset = "demo"')
    lab.command("docmanager:save")
    lab.screenshot("demo")
    assert original.read_bytes() == before


def test_a_saved_explorer_reopens_as_a_picture(lab):
    lab.command("docmanager:save")
    shutil.copy(lab.folder / OWN, lab.folder / "saved.ipynb")
    lab.open("saved.ipynb")  # in a kernel of its own, which never had the widget
    cell = lab.cell("lif.explore")
    expect(cell.locator("img:visible")).to_have_count(1)
    expect(cell).to_contain_text(re.compile("(Right|Wrong): "), use_inner_text=True)
    lab.page.wait_for_function("/model not found/.test(document.body.textContent)")
    expect(cell).not_to_contain_text("model not found", use_inner_text=True)
    lab.screenshot("reopened")
