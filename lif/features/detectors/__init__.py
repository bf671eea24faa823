"""Detectors: callables from an image to its `Regions`."""

import dataclasses

from lif._runtime.names import look_up
from lif.features.detectors.grid import Grid
from lif.features.detectors.hessian_laplace import HessianLaplace
from lif.features.detectors.opencv import KINDS, OpenCVDetector
from lif.features.regions import Detector

FINE_GRID = Grid(24, (0.014, 0.022, 0.035))
DETECTORS: dict[str, Detector] = {
    "hessian-laplace": HessianLaplace(),
    "hessian-laplace-all": HessianLaplace(max_regions=None),
    "grid": Grid(),
    "grid-fine": FINE_GRID,
    "grid-small": Grid(16, (0.02,)),
    **{kind: OpenCVDetector(kind) for kind in KINDS},
}


def resolve(name: str) -> Detector:
    """Return the detector with this name, or the one at `module:function`."""
    return look_up("detector", name, DETECTORS)


def name_of(detector: Detector) -> str:
    """Return what results call a detector: its name in the table, its settings, or its function."""
    for name, known in DETECTORS.items():
        if known == detector:
            return name
    if hasattr(detector, "__name__"):
        return f"{detector.__module__}:{detector.__name__}".removeprefix("__main__:")
    return repr(detector) if dataclasses.is_dataclass(detector) else type(detector).__name__
