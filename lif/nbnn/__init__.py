from lif.nbnn.splits import image_to_class_distances
from lif.nbnn.estimators import NBNN
