"""Whole jobs, start-up included, through Python, the command line and a notebook."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import lif
from benchmarks.timing import best
from lif._runtime import cache
from lif._runtime.locations import NOTEBOOKS

SCRIPT = """
import lif
data = lif.datasets.folder("images")
lif.evaluate(lif.extract(data, "sift"), data, lif.protocols.by_image(data, 3))
"""
PARAMETERS = "-p dataset images -p features sift -p labelled 3 -p out out".split()  # noqa: SIM905
JOBS = {
    "lif --help": ["-m", "lif", "--help"],
    "evaluate, Python": ["-c", SCRIPT],
    "evaluate, command": [
        "-m",
        "lif",
        "evaluate",
        "images",
        "--features",
        "sift",
        "--labelled",
        "3",
        "--out",
        "out",
    ],
    "evaluate, notebook 06": [
        "-m",
        "papermill",
        str(NOTEBOOKS / "06_figure3.ipynb"),
        "out.ipynb",
        *PARAMETERS,
    ],
    "classify 20, command": ["-m", "lif", "classify", "images", "new"],
}


def run() -> None:
    spare = lif.datasets.caltech101_spare()
    for data in (spare[:60:3], spare[:300]):
        with tempfile.TemporaryDirectory() as root:
            for name, path in zip(data.names, data.paths, strict=True):
                (target := Path(root, "images", name)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, target)
            Path(root, "new").mkdir()
            for path in spare.paths[-20:]:
                shutil.copy(path, Path(root, "new"))
            for name, arguments in JOBS.items():

                def work(arguments: list[str] = arguments, root: str = root) -> None:
                    subprocess.run(
                        [sys.executable, *arguments], cwd=root, check=True, capture_output=True
                    )

                cache.clear()
                times = f"{best(work, 1):5.2f} s, again {best(work, 1):5.2f} s"
                print(f"  {len(data):3} images, {name:22} {times}", flush=True)
