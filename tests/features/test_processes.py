"""Large extractions, which run in worker processes."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from support import LIF, wait_for

import lif
from lif._runtime import cache
from lif.features import custom, extraction, patches

NAMES = ["sift", "surf", "gloh", "cmi", "dense"]


@pytest.fixture
def spawning(monkeypatch, cold):
    """Count any job as large, and list the files that this process still has to describe."""
    monkeypatch.setenv("LIF_THREADS", "2")
    monkeypatch.setattr(extraction, "MANY", 1)
    here, original = [], extraction._fill

    def fill(stores, keys, in_order):
        here.extend(p for task, _, _ in extraction._tasks(stores, keys) for p in task.pictures)
        original(stores, keys, in_order)

    monkeypatch.setattr(extraction, "_fill", fill)
    return here


def test_processes_give_exactly_what_one_thread_does(demo, spawning, monkeypatch):
    found = {name: arrays[:] for name, arrays in lif.extract(demo[:5], NAMES).items()}
    assert not spawning
    cache.clear()
    monkeypatch.setenv("LIF_THREADS", "1")
    for name, arrays in lif.extract(demo[:5], NAMES).items():
        np.testing.assert_array_equal(np.vstack(arrays[:]), np.vstack(found[name]))
    assert len(spawning) == 5


def test_a_user_s_function_stays_in_its_process(demo, spawning):
    def where(rows):
        return np.full((len(rows), 1), os.getpid())

    for mine in (lambda image, regions: where(regions), lif.OnPatches(where)):
        assert lif.extract(demo[:2], {"mine": mine, "sf": "sf"})["mine"][1][0, 0] == os.getpid()


def test_a_worker_s_code_never_passes_for_its_parent_s(demo, spawning, monkeypatch):
    """As when a file is edited just as the workers start."""
    monkeypatch.setattr(patches, "DISC", patches.U > 0)
    monkeypatch.setattr(custom.SOURCE, "key", "edited")
    monkeypatch.setattr(custom.SOURCE, "is_current", lambda: True)
    changed = lif.extract(demo[:2], "sf")["sf"][1]
    image = demo.image(1)
    with ThreadPoolExecutor(1) as fresh:  # a thread remembers its last patches
        expected = fresh.submit(lambda: lif.SF()(image, lif.HessianLaplace()(image))).result()
    np.testing.assert_allclose(changed, expected, atol=1e-4)
    assert len(spawning) == 2


def test_a_worker_s_error_names_the_file(toys, spawning):
    data = lif.datasets.folder(toys)[:4]
    data.paths[2].write_bytes(b"text")
    with pytest.raises(lif.LifError, match=f"{data.paths[2].name}: not an image"):
        lif.extract(data, "sf")
    assert not spawning


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")
def test_ctrl_c_at_a_terminal_is_quiet_and_leaves_no_worker(demo, tmp_path):
    arguments = "export demo --features sift,surf,gloh --detector grid"
    before = set(cache.entry("features").glob("*/*"))
    with subprocess.Popen(
        [*LIF, *arguments.split(), "--out", tmp_path],
        env=os.environ | {"LIF_THREADS": "2"},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            wait_for(lambda: len(set(cache.entry("features").glob("*/*")) - before) > 400, process)
            children = psutil.Process(process.pid).children()
            os.killpg(process.pid, signal.SIGINT)
            said = process.communicate(timeout=20)[1]  # waits for all who hold the pipe
        finally:
            process.kill()
    assert len(children) >= 2
    assert process.returncode == 130
    assert "Traceback" not in said
    assert "Warning" not in said
