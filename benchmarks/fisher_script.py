"""The peer of `lif classify`: OpenCV's dense SIFT, scikit-image's Fisher vectors and LinearSVC.

Run as `python fisher_script.py LABELLED NEW`. It has lif's grid, dimensions and Gaussians.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from skimage.feature import fisher_vector, learn_gmm
from sklearn.decomposition import PCA
from sklearn.svm import LinearSVC

SIDE = 256
STEPS = (np.arange(16) + 0.5) * SIDE / 16
GRID = [cv2.KeyPoint(x, y, size, 0) for size in (8, 12, 20) for y in STEPS for x in STEPS]


def describe(path: Path) -> np.ndarray:
    image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    square = cv2.resize(image, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    sift = cv2.SIFT_create().compute(square, GRID)[1]
    return np.sqrt(sift / (sift.sum(axis=1, keepdims=True) + 1e-6))


if __name__ == "__main__":
    labelled, new = (sorted(Path(folder).glob("*/*")) for folder in sys.argv[1:])
    descriptors = [describe(path) for path in labelled + new]
    sample = np.random.default_rng(0).permutation(np.vstack(descriptors[: len(labelled)]))[:20_000]
    pca = PCA(64).fit(sample)
    settings = {"covariance_type": "diag", "random_state": 0}
    mixture = learn_gmm(pca.transform(sample), n_modes=64, gm_args=settings)
    vectors = [fisher_vector(pca.transform(each), mixture, improved=True) for each in descriptors]
    svm = LinearSVC().fit(vectors[: len(labelled)], [path.parent.name for path in labelled])
    print("path,class")
    for path, label in zip(new, svm.predict(vectors[len(labelled) :]), strict=True):
        print(f"{path},{label}")
