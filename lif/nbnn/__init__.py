"""Image-to-class distances. All of lif's use of FAISS for search is here."""

from lif.nbnn.estimators import NBNN
from lif.nbnn.local import LocalNBNN
from lif.nbnn.matches import nearest
from lif.nbnn.splits import image_to_class_distances
