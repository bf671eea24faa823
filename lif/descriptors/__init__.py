from lif.descriptors.colour_moments import CMI
from lif.descriptors.gloh import GLOH
from lif.descriptors.gradient_moments import GM
from lif.descriptors.revised_moments import RMI
from lif.descriptors.shape_context import SC
from lif.descriptors.sift import SIFT, RootSIFT
from lif.descriptors.steerable import SF
from lif.descriptors.surf import SURF

DESCRIPTORS = {
    "sift": SIFT(),
    "surf": SURF(),
    "gloh": GLOH(),
    "sc": SC(),
    "gm": GM(),
    "sf": SF(),
    "cmi": CMI(),
    "rmi": RMI(),
    "cmi-scaled": CMI(scaled=True),
    "cmi-tvg": CMI(basis="tvg", scaled=True),
    "rmi-scaled": RMI(scaled=True),
    "rootsift": RootSIFT(),
}
resolve = DESCRIPTORS.get
