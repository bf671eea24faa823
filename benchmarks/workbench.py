"""`lif classify`, `evaluate` and `train` from an empty cache, start-up included."""

import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import lif
from benchmarks.timing import show
from lif._runtime import cache

LIF = "-m", "lif"


class Run(NamedTuple):
    seconds: float
    gigabytes: float  # the peak of its largest process
    output: str


def timed(*arguments: object) -> Run:
    start, command = time.perf_counter(), [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return Run(time.perf_counter() - start, usage.ru_maxrss / 1e6, output)


def cold(*arguments: object) -> Run:
    cache.clear()
    return timed(*arguments)


def copied(data: lif.datasets.Dataset, folder: Path) -> Path:
    for label, path in zip(data.labels, data.paths, strict=True):
        (folder / label).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / label)
    return folder


def accuracy(run: Run) -> float:
    table = pd.read_csv(io.StringIO(run.output))
    return (table["class"] == [Path(path).parent.name for path in table.path]).mean()


def classify() -> None:
    """Against the script that one would write instead."""
    for name in ("trashnet-40", "scenes-40"):
        data = lif.datasets.load(name)
        with tempfile.TemporaryDirectory() as root:
            (split,) = lif.protocols.by_object(data, 20, trials=1)
            folders = [copied(data[side], Path(root, str(i))) for i, side in enumerate(split)]
            peer = cold(Path(__file__).with_name("fisher_script.py"), *folders)
            for features, classifier in (("auto", "auto"), ("dense", "fisher")):
                method = "--features", features, "--classifier", classifier
                ours = cold(*LIF, "classify", *folders, *method)
                work = f"{name}, {features}, accuracy {accuracy(ours):.3f}"
                show(work, ours.seconds, f"script, {accuracy(peer):.3f}", peer.seconds)


def evaluate() -> None:
    """The default on all of TrashNet, against `--classifier nbnn` in ten trials.

    NBNN runs on a part, and the time of its search is scaled by the number of pairs of images.
    """
    folder = lif.datasets.load("trashnet-40").paths[0].parents[1]
    data = lif.datasets.folder(folder)
    with tempfile.TemporaryDirectory() as root:
        usual = cold(*LIF, "evaluate", folder, "--out", root)
        ten = cold(*LIF, "evaluate", folder, "--out", root, "--trials", 10)
    part = data[::5]
    cache.clear()
    start = time.perf_counter()
    features = lif.extract(part, "sift,surf,dense")
    extracted = time.perf_counter()
    labelled = 3 * part.counts().objects.min() // 4
    lif.evaluate(features, part, lif.protocols.by_object(part, labelled))
    theirs = 5 * (extracted - start) + 25 * (time.perf_counter() - extracted)
    for trials, ours in (("default", usual), ("ten", ten)):
        work = f"evaluate, {len(data)} images, {trials} trials"
        show(work, ours.seconds, "NBNN, from a fifth", theirs)
        print(ours.output)


def growth() -> None:
    """2,000 and 20,000 of the images in the folder LIF_LARGE, which has ten classes."""
    if not (folder := os.environ.get("LIF_LARGE")):
        print("  skipped: set LIF_LARGE to a folder of ten classes, such as CIFAR-10's")
        return
    with tempfile.TemporaryDirectory() as root:
        for job in ("evaluate", "train"):
            small, large = (
                cold(*LIF, job, folder, "--per-class", n, "--out", Path(root, f"{job}{n}"))
                for n in (200, 2000)
            )
            work = f"{job}, 2,000 images, {small.gigabytes:.1f} GB"
            show(work, small.seconds, f"20,000, {large.gigabytes:.1f} GB", large.seconds)
