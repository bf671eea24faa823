import numpy as np
import pytest
from skimage.feature import hog

import lif


def test_the_colour_histogram_is_numpy_s(image):
    counts = np.histogramdd(image.reshape(-1, 3), 8, [(0, 256)] * 3)[0].ravel()
    np.testing.assert_allclose(lif.describe(image, "colour")[0] ** 2, counts / counts.sum(), 1e-5)


def test_hog_is_close_to_scikit_image_s(demo):
    """Theirs puts each gradient in one bin, whose centre is half a bin from ours."""
    squares = [demo.image(i)[48:112, 48:112, 1] for i in range(0, 480, 60)]
    theirs = np.array([hog(square, 9, (8, 8), (2, 2)) for square in squares]) / 7
    ours = np.vstack([lif.describe(square, "hog") for square in squares])
    cosines = ours @ theirs.T
    assert cosines.argmax(axis=1).tolist() == list(range(8))
    assert cosines.diagonal().min() > 0.8


def test_lbp_on_paper():
    """In stripes, a dark pixel has all 8 neighbours at least as bright; a bright one has two."""
    stripes = np.tile(np.array([[0, 200]], np.uint8), (100, 50))
    shares = lif.LBP(octaves=1)(stripes)[0] ** 2
    assert len(shares) == 59
    np.testing.assert_allclose(shares[[57, 58]], 0.5, atol=0.011)
    np.testing.assert_array_equal(lif.LBP(1)(stripes // 2 + 9), lif.LBP(1)(stripes))


@pytest.mark.parametrize("name", ["hog", "colour", "lbp"])
def test_a_global_feature_is_one_row_at_any_size(name, image):
    pictures = image, image[60:88, 60:88], image[80:81], image[..., 0]
    vectors = np.vstack([lif.describe(picture, name) for picture in pictures])
    assert len(vectors) == 4
    least = 0.95 if name == "hog" else 0.9999  # a flat block of HOG is 0
    assert least < np.linalg.norm(vectors[0]) < 1.0001
    assert np.isfinite(vectors).all()
