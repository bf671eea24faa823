"""Time and peak memory as images, classes and pixels each grow tenfold."""

import multiprocessing
import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

import lif
from benchmarks.timing import best
from lif._runtime import cache


def measure(classes: int, images: int, pixels: int) -> str:
    source = lif.datasets.caltech101()
    with tempfile.TemporaryDirectory() as root:
        for i in range(classes * images):
            picture = Image.fromarray(source.image(i * 7 % len(source)))
            (folder := Path(root, str(i % classes))).mkdir(exist_ok=True)
            size = np.round(np.multiply(picture.size, pixels**0.5)).astype(int).tolist()
            picture.resize(size).save(folder / f"{i}.jpg", quality=92)
        data = lif.datasets.folder(root)
        lif.evaluate(
            lif.extract(data[[0, 1, -2, -1]], "gm"), data[[0, 1, -2, -1]], [([0, 2], [1, 3])]
        )
        cache.clear()
        extracting = best(lambda: lif.extract(data, "sift"), 1)
        features, splits = lif.extract(data, "sift"), lif.protocols.by_image(data, images // 2)
        searching = best(lambda: lif.evaluate(features, data, splits), 1)
        pairs = sum(map(len, features["sift"])) ** 2 / 2
    return (
        f"  {classes:2} classes x {images:3} images, {pixels:2} x the pixels: "
        f"extract {1e3 * extracting / len(data):4.1f} ms per image, "
        f"search {searching:5.2f} s ({pairs / searching / 1e9:.2f} billion pairs per second), "
        f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB"
    )


def run() -> None:
    context = multiprocessing.get_context("forkserver")  # whose children start with no peak
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for case in ((4, 16, 1), (4, 160, 1), (40, 16, 1), (4, 16, 10)):
            print(pool.submit(measure, *case).result(), flush=True)
