"""Time a region, from decoded images; and `lif.extract` from files on one core and two."""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from unittest.mock import patch

import cv2
import numpy as np

import lif
from benchmarks import vlfeat
from benchmarks.timing import best, cores, show, threads, two_against_one
from lif.features.pyramid import grey

THRESHOLDS = {"eth80": 0.0005, "caltech101": 0.003}  # give VLFeat about lif's density


def ours(names: list[str], image: np.ndarray) -> np.ndarray:
    regions = lif.HessianLaplace()(image)
    return [lif.descriptors.resolve(name)(image, regions) for name in names][0]


def per_region(describe: Callable, images: list[np.ndarray]) -> tuple[float, float]:
    """Return microseconds a region, and regions an image."""
    regions = sum(len(describe(image)) for image in images)
    seconds = best(lambda: [describe(image) for image in images], 2)
    return 1e6 * seconds / regions, regions / len(images)


def cold(data: lif.datasets.Dataset, count: int) -> float:
    """Return the seconds that extraction takes with an empty cache, starting workers included."""
    # A new folder, and nothing left to write: clearing a cache keeps the disk busy for a while.
    folder = tempfile.mkdtemp(dir=os.environ["LIF_CACHE"])
    os.sync()
    with cores(count), patch.dict(os.environ, LIF_CACHE=folder):
        return best(lambda: lif.extract(data, lif.paper.FEATURES), 1)


def run() -> None:
    opencv = cv2.SIFT_create()
    for name, threshold in THRESHOLDS.items():
        data = lif.datasets.load(name)
        images = [data.image(i) for i in range(0, len(data), 50)]
        greys = [grey(image) for image in images]
        with threads(1):
            sift, density = per_region(partial(ours, ["sift"]), images)
            eight, _ = per_region(partial(ours, lif.paper.FEATURES), images)
            work = f"{name}, {density:.0f} regions: "
            theirs, density = per_region(lambda g: opencv.detectAndCompute(g, None)[0], greys)
            show(work + "SIFT", sift, f"OpenCV, {density:.0f} regions", theirs, "µs")
            if vlfeat.LIBRARY:
                theirs, density = per_region(vlfeat.VLFeat(threshold), greys)
                show(work + "SIFT", sift, f"VLFeat, {density:.0f} regions", theirs, "µs")
                show(work + "all eight", eight, "VLFeat, SIFT alone", theirs, "µs")
            else:
                print("  VLFeat skipped: install libvlfeat1")


def two_cores() -> None:
    """All eight descriptors, on a small part of each dataset and on the whole."""
    for name in THRESHOLDS:
        whole = lif.datasets.load(name)
        lif.extract(whole[:1], lif.paper.FEATURES)
        for data in (whole[::30], whole):
            two_against_one(f"extract, {name}, {len(data)} images", partial(cold, data))
