"""From arrays to class scores, one method per file."""

from lif.classifiers.local_nbnn import LocalNBNN
from lif.classifiers.matches import nearest
from lif.classifiers.nbnn import NBNN
from lif.classifiers.shared.search import image_to_class_distances
