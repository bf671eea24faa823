"""Descriptors: from an image and its n regions to an (n, d) array, or from an image to one row."""

from lif._runtime.names import look_up
from lif.features.descriptors import leibe_schiele
from lif.features.descriptors.baselines import HOG, LBP, ColourHistogram
from lif.features.descriptors.colour_moments import CMI
from lif.features.descriptors.dense import DenseSIFT
from lif.features.descriptors.dinov2 import DINOv2
from lif.features.descriptors.gloh import GLOH
from lif.features.descriptors.gradient_moments import GM
from lif.features.descriptors.on_patches import OnPatches, Random, raw_patch
from lif.features.descriptors.opencv import KINDS, OpenCVDescriptor
from lif.features.descriptors.pretrained import Pretrained
from lif.features.descriptors.revised_moments import RMI
from lif.features.descriptors.shape_context import SC
from lif.features.descriptors.sift import SIFT, RootSIFT
from lif.features.descriptors.steerable import SF
from lif.features.descriptors.surf import SURF
from lif.features.descriptors.texture import Texture
from lif.features.detectors import FINE_GRID
from lif.features.regions import Descriptor

DESCRIPTORS: dict[str, Descriptor] = {
    "sift": SIFT(),
    "surf": SURF(),
    "gloh": GLOH(),
    "sc": SC(),
    "gm": GM(),
    "sf": SF(),
    "cmi": CMI(),
    "rmi": RMI(),
    "rootsift": RootSIFT(),
    "cmi-scaled": CMI(scaled=True),
    "cmi-tvg": CMI(basis="tvg", scaled=True),
    "rmi-scaled": RMI(scaled=True),
    **{kind: OpenCVDescriptor(kind) for kind in KINDS},
    "patch": OnPatches(raw_patch),
    "random": Random(),
    "dense": DenseSIFT(),
    "dense-anywhere": DenseSIFT(position=0),
    "dense-grey": DenseSIFT(colour=0),
    "dense-rootsift": DenseSIFT(colour=0, position=0, whiten=False),
    "dense-fine": DenseSIFT(position=0.75, cell=4, either_way=True, detector=FINE_GRID),
    "texture": Texture(),
    "hog": HOG(),
    "colour": ColourHistogram(),
    "lbp": LBP(),
    "ls-colour": leibe_schiele.colour,
    "ls-dxdy": leibe_schiele.dx_dy,
    "ls-maglap": leibe_schiele.mag_lap,
    "ls-mask": leibe_schiele.mask_crop,
    "ls-grey": leibe_schiele.grey_crop,
    "ls-contour": leibe_schiele.contour,
    "dinov2": DINOv2(),
    **{f"dinov2-{n}": DINOv2(f"facebook/dinov2-{n}") for n in ("small", "base", "large", "giant")},
}
AUTO = ["dense", "dense-fine", "texture", "hog", "colour", "lbp"]  # what the name "auto" stands for


def resolve(name: str) -> Descriptor:
    """Return the descriptor with this name, the model `hf:NAME`, or `module:function`."""
    if name.startswith("hf:"):
        return Pretrained(name.removeprefix("hf:"))
    return look_up("features", name, DESCRIPTORS)
