"""JupyterLab and the report, in a real browser. Screenshots land in the test's folder."""

import os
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

import pytest
from support import ROOT, command

playwright = pytest.importorskip("playwright.sync_api")
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not BROWSER, reason="no Chromium on PATH")


@pytest.fixture
def page():
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=BROWSER, args=["--disable-quic"])
        page = browser.new_page(viewport={"width": 1300, "height": 1100})
        page.set_default_timeout(120_000)
        yield page
        browser.close()


@pytest.fixture
def lab(tmp_path, demo):
    """Start `make lab` on a copy of a notebook, and return the notebook's address."""
    if Path(sys.prefix).resolve() != (ROOT / ".venv").resolve() or not shutil.which("make"):
        pytest.skip("`make lab` needs make and the Makefile's environment")
    (tmp_path / "notebooks").mkdir()
    source = (ROOT / "notebooks/09_your_own_images.ipynb").read_text("utf-8")
    source = source.replace('out = \\"\\"', 'out = \\"out\\"').replace(",gloh,sc,gm,sf,cmi,rmi", "")
    (tmp_path / "notebooks/own.ipynb").write_text(source, "utf-8")
    (tmp_path / ".venv").symlink_to(ROOT / ".venv")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, token = free.getsockname()[1], secrets.token_hex()
    flags = f"--no-browser --ip=127.0.0.1 --port={port}"
    flags += " --LabApp.news_url=None --LabApp.extension_manager=readonly"
    flags += " --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"
    flags += " --allow-root" * (os.geteuid() == 0)
    private = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA")}
    make = ["make", "-f", ROOT / "Makefile", "-o", ".venv/.test", "lab", f"LAB_FLAGS={flags}"]
    environment = os.environ | private | {"JUPYTER_TOKEN": token}
    with subprocess.Popen(make, cwd=tmp_path, env=environment, start_new_session=True) as server:
        try:
            for _ in range(300):
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.2)
            with pytest.raises(urllib.error.HTTPError, match="403"):
                urllib.request.urlopen(f"http://127.0.0.1:{port}/api/contents")
            yield f"http://127.0.0.1:{port}/lab/tree/own.ipynb?token={token}"
        finally:
            os.killpg(server.pid, signal.SIGTERM)


def test_the_explorer_follows_its_controls(lab, page, tmp_path):
    page.goto(lab)
    page.get_by_text("| Idle").wait_for()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text("Run All Cells", exact=True).click()
    page.get_by_text("| Busy").wait_for()
    menus = page.locator(".widget-dropdown select")
    for _ in range(240):  # JupyterLab draws only the cells that are in view
        page.locator(".jp-WindowedPanel-outer").evaluate("e => e.scrollTop = e.scrollHeight - 1700")
        if menus.count() == 2:
            break
        time.sleep(0.5)
    picture = page.locator("img.widget-image").first
    before = picture.get_attribute("src")
    menus.first.select_option(label="duck3-080-030.png")
    menus.last.select_option(label="surf")
    page.get_by_text("surf takes duck3-080-030.png for").wait_for()
    assert picture.get_attribute("src") != before
    page.get_by_text("| Idle").wait_for()
    menus.first.evaluate("e => e.scrollIntoView()")
    page.screenshot(path=tmp_path / "explorer.png")
    assert not page.locator("[data-mime-type='application/vnd.jupyter.error']").count()


def test_the_report_stands_alone(toys, page, tmp_path):
    (toys / "duck").rename(toys / "<i>duck")
    done = command(
        "evaluate", toys, "--features", "sift,gm", "--labelled", "1,3", "--out", tmp_path / "out"
    )
    assert done.returncode == 0, done.stderr
    page.goto(Path(shutil.copy(tmp_path / "out/report.html", tmp_path)).as_uri())
    page.screenshot(path=tmp_path / "report.png", full_page=True)
    assert page.locator("img").evaluate_all("all => all.map(e => e.naturalWidth > 0)") == [True] * 6
    assert "<i>duck" in page.locator("ul").inner_text()
