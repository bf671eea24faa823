"""Independent versions of what lif computes, and ways to run it."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

ROOT = Path(__file__).parents[1]
LIF = [sys.executable, "-m", "lif"]


def brute_force(arrays, labels, split, metric="euclidean"):
    """Equation 4 in float64."""
    known, test = split
    pools = [np.vstack([arrays[i] for i in known if labels[i] == c]) for c in np.unique(labels)]
    return np.array([[cdist(arrays[i], pool, metric).min(1).sum() for pool in pools] for i in test])


def command(*arguments, **options):
    return subprocess.run([*LIF, *map(str, arguments)], capture_output=True, text=True, **options)


def wait_for(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.002)
