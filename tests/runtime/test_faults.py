"""Runs that are killed, interrupted, doubled, or short of disk."""

import errno
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from support import LIF, command, wait_for

import lif

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")
RUN = """
import sys, lif
data = lif.datasets.folder(sys.argv[1])
lif.extract, lif.evaluate
print("ready", flush=True)
features = lif.extract(data, ["sift", "gm", "cmi", "dense"])
result = lif.evaluate(features, data, lif.protocols.by_object(data, [1, 3]))
print(result.predictions.to_csv())
"""


def start(toys, cache, threads=2):
    environment = os.environ | {"LIF_CACHE": str(cache), "LIF_THREADS": str(threads)}
    run = [sys.executable, "-c", RUN, toys]
    return subprocess.Popen(run, env=environment, stdout=subprocess.PIPE, text=True)


def finish(process):
    output = process.communicate(timeout=200)[0]
    assert process.returncode == 0
    return output


def test_killed_runs_resume_and_runs_share_a_cache_at_any_thread_count(toys, tmp_path):
    expected = finish(start(toys, tmp_path / "alone", threads=1))
    assert expected.count("\n") > 1000
    for entry in (tmp_path / "alone").glob("*/[fs]*/*/*"):
        np.load(entry, allow_pickle=False)

    moments, cache = random.Random(0), tmp_path / "killed"
    for stage, most in (("features", 40), ("features", 100), ("scores", 30)):
        entries = moments.randrange(most // 2, most)
        with start(toys, cache) as process:
            wait_for(lambda: len(list(cache.glob(f"*/{stage}/*/*"))) >= entries, process)  # noqa: B023
            process.kill()
    assert finish(start(toys, cache)) == expected

    pair = [start(toys, tmp_path / "shared", threads) for threads in (2, 5)]
    assert [finish(process) for process in pair] == [expected] * 2


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_disk_is_explained(code, demo, cold, monkeypatch):
    def fail(path, content):
        with path.open("wb") as file:
            file.write(content[:9])
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(Path, "write_bytes", fail)
    with pytest.raises(lif.LifError, match=f"cache in .*cold.*{os.strerror(code)}.*LIF_CACHE"):
        lif.extract(demo[:2], "sf")
    assert not [path for path in cold.rglob("*") if path.is_file()]


def test_a_failure_amid_running_tasks_is_one_message(toys, tmp_path):
    (tmp_path / "own.py").write_text(
        "import cv2, itertools\ncalls = itertools.count()\n"
        "def fail(image, regions):\n"
        "    assert next(calls) != 9\n"
        "    for _ in range(50): cv2.medianBlur(image, 7)\n"
        "    return regions.xy"
    )
    done = command("export", toys, "--features", "own:fail", "--out", "out", cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("lif: own:fail on ")
    assert "Warning" not in done.stderr


@pytest.mark.parametrize(
    "arguments",
    ["evaluate demo --features dense-rootsift", "reproduce 08 --demo"],
)
def test_ctrl_c_stops_within_seconds(arguments, demo, tmp_path):
    from lif._runtime import cache

    def searches_begun():
        return set(cache.entry("contents").glob("*"))

    before = searches_begun()
    with subprocess.Popen(
        [*LIF, *arguments.split(), "--out", tmp_path],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            wait_for(lambda: searches_begun() - before, process)
            time.sleep(1)
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=15)[1]
        finally:
            process.kill()
    assert process.returncode in (130, -signal.SIGINT)
    assert "Traceback" not in said
