"""Detectors: callables from an image to its `Regions`."""

from lif.detectors.grid import Grid
from lif.detectors.hessian_laplace import HessianLaplace
from lif.detectors.opencv import KINDS, OpenCVDetector
from lif.names import look_up
from lif.regions import Detector

DETECTORS: dict[str, Detector] = {
    "hessian-laplace": HessianLaplace(),
    "grid": Grid(),
    **{kind: OpenCVDetector(kind) for kind in KINDS},
}


def resolve(name: str) -> Detector:
    """Return the detector with this name, or the one at `module:function`."""
    return look_up("detector", name, DETECTORS)
