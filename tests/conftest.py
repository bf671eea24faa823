import os
import shutil
import sys
from pathlib import Path

import pytest

import lif
from lif import cli


@pytest.fixture(scope="session", autouse=True)
def sandbox(tmp_path_factory):
    """No test sees the user's datasets or cache, or reaches the Hugging Face Hub."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LIF_DATA", str(tmp_path_factory.mktemp("data")))
        patch.setenv("LIF_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("HF_HUB_OFFLINE", "1")
        yield


@pytest.fixture(scope="session")
def demo(sandbox):
    return lif.datasets.demo()


@pytest.fixture(scope="session")
def image(demo):
    return demo.image(130)


@pytest.fixture
def cold(tmp_path, monkeypatch):
    """An empty cache."""
    monkeypatch.setenv("LIF_CACHE", str(tmp_path / "cold"))
    return tmp_path / "cold"


@pytest.fixture
def toys(tmp_path, demo):
    """A folder of 3 classes x 4 objects x 3 views."""
    root = tmp_path / "toys"
    for path, label, group in zip(demo.paths[::2], demo.labels[::2], demo.groups[::2], strict=True):
        if label in ("cactus", "duck", "teapot") and group[len(label) :] in ("1", "2", "3", "4"):
            (root / label / group).mkdir(parents=True, exist_ok=True)
            shutil.copy(path, root / label / group)
    return root


@pytest.fixture(scope="session")
def real():
    if not os.environ.get("LIF_TEST_DATA"):
        pytest.skip("LIF_TEST_DATA names no folder of real images and original descriptors")
    return Path(os.environ["LIF_TEST_DATA"])


@pytest.fixture
def lif_command(monkeypatch, tmp_path):
    """Run the command within this process, and return its error message or its exit status."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["lif", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            cli.main()
        return exit.value.code

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    return run
