"""A real Dask scheduler and worker processes, on loopback."""

import os
import threading
import time

import pandas as pd
import pytest
from support import ROOT, command

import lif

distributed = pytest.importorskip("distributed", reason="needs the dask extra")


@pytest.fixture(scope="module")
def client(sandbox):
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        distributed.LocalCluster(host="127.0.0.1", silence_logs=50, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def executed(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize("kill_after", [None, 3, 25], ids=["whole", "in extraction", "in search"])
def test_results_equal_the_local_run_s_even_if_a_worker_dies(
    client, demo, kill_after, tmp_path, monkeypatch
):
    data, own = demo[::4], lif.custom(thread_safe=True)(lambda image, regions: regions.xy)

    def run(cache):
        monkeypatch.setenv("LIF_CACHE", str(tmp_path / cache))
        features = lif.extract(data, {"sift": "sift", "own": own})
        return lif.evaluate(features, data, lif.protocols.by_object(data, 5)).predictions

    def kill():
        deadline = time.monotonic() + 100
        while executed(client) < before + kill_after and time.monotonic() < deadline:
            time.sleep(0.005)
        os.kill(victim, 9)

    expected = run("local")
    client.wait_for_workers(2)
    before, victim = executed(client), min(client.run(os.getpid).values())
    killer = threading.Thread(target=kill if kill_after else None)
    with lif.cluster(client.scheduler.address):
        killer.start()
        found = run("cluster")
        assert not killer.is_alive()
    pd.testing.assert_frame_equal(found, expected, check_exact=True)
    if kill_after:
        assert victim not in client.run(os.getpid, on_error="ignore").values()
    else:
        assert executed(client) - before > 2 * 36  # a task for each pair of classes, and more


def test_the_command_line_and_the_notebooks_take_a_scheduler(client, toys, cold, tmp_path):
    client.wait_for_workers(2)
    source = (ROOT / "notebooks/06_figure3.ipynb").read_text("utf-8")
    (small := tmp_path / "small.ipynb").write_text(source.replace("surf,sift,gloh,gm", "gm,sf"))
    for job in (
        ["evaluate", toys, "--features", "gm", "--classifier", "local"],
        ["reproduce", small, "--demo"],
    ):
        before = executed(client)
        done = command(*job, "--out", tmp_path / "out", "--scheduler", client.scheduler.address)
        assert done.returncode == 0, done.stderr
        assert executed(client) - before >= 10
