from lif.datasets.dataset import Dataset
from lif.datasets.published import *
