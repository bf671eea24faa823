"""Detectors: callables from an image to its `Regions`."""

from lif._runtime.names import look_up
from lif.features.detectors.grid import Grid
from lif.features.detectors.hessian_laplace import HessianLaplace
from lif.features.detectors.opencv import KINDS, OpenCVDetector
from lif.features.regions import Detector

DETECTORS: dict[str, Detector] = {
    "hessian-laplace": HessianLaplace(),
    "hessian-laplace-all": HessianLaplace(max_regions=None),
    "grid": Grid(),
    **{kind: OpenCVDetector(kind) for kind in KINDS},
}


def resolve(name: str) -> Detector:
    """Return the detector with this name, or the one at `module:function`."""
    return look_up("detector", name, DETECTORS)
