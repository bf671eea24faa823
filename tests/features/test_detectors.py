import numpy as np
import pytest
from scipy.spatial.distance import cdist

import lif
from lif.features.detectors import DETECTORS
from lif.features.detectors.opencv import KINDS, create
from lif.features.histograms import oriented
from lif.features.pyramid import grey


def blob(x, y, sigma, contrast=150):
    rows, columns = np.mgrid[:200, :240]
    bump = np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * sigma**2))
    return np.round((40 if contrast > 0 else 220) + contrast * bump).astype(np.uint8)


@pytest.mark.parametrize("seed", range(12))
def test_a_blob_is_found_at_its_place_and_size(seed):
    random = np.random.default_rng(seed)
    x, y, sigma = *random.uniform(80, 120, 2), random.uniform(3.5, 16)
    regions = lif.HessianLaplace()(blob(x, y, sigma, random.choice([-150, 150])))
    assert len(regions)  # neighbouring scales may each find it; nothing else may be found
    assert np.abs(regions.xy - [x, y]).max() < 0.05 * sigma
    np.testing.assert_allclose(regions.radius, 1.5 * sigma, rtol=0.1)


def test_the_threshold_is_in_squared_grey_levels():
    """At its own scale, a blob of contrast c has a determinant of (c / 4) ** 2 = 400."""
    image = blob(120, 100, 8, contrast=80)
    assert len(lif.HessianLaplace(threshold=350)(image))
    assert not len(lif.HessianLaplace(threshold=420)(image))


@pytest.mark.parametrize("name", ["sift", "akaze", "harris-laplace"])
def test_opencv_s_sizes_become_lif_s_radii(name):
    regions = DETECTORS[name](blob(120, 100, 6))
    central = regions[np.linalg.norm(regions.xy - [120, 100], axis=1) < 6]
    assert np.abs(np.log(central.radius / 9)).min() < 0.4


@pytest.mark.parametrize("kind", ["sift", "akaze", "harris-laplace"])
def test_a_lower_threshold_finds_more_than_opencv_s_own(kind, image):
    usual, low = (lif.detectors.OpenCVDetector(kind, 9999, t)(image) for t in (1, 0.01))
    theirs = create(KINDS[kind][0]).detect(grey(image), None)
    assert len(low) > len(usual) == len({(*point.pt, point.size) for point in theirs})


@pytest.mark.parametrize("angle", [0.3, 2.0, 3.5, 5.9])
def test_a_region_turns_to_the_gradient(angle):
    y, x = np.mgrid[-50:50, -50:50]
    ramp = (128 + 1.7 * (x * np.cos(angle) + y * np.sin(angle))).astype(np.uint8)
    assert oriented(ramp, lif.Regions([50, 50], 8)).angle[0] == pytest.approx(angle, abs=0.02)


def test_regions_follow_a_transposed_image(image):
    before, after = (lif.HessianLaplace()(i) for i in (image, image.transpose(1, 0, 2)))
    assert (cdist(before.xy, after.xy[:, ::-1]).min(axis=1) < 0.01).mean() > 0.97


@pytest.mark.parametrize("name", DETECTORS)
def test_contract(name, image):
    regions = DETECTORS[name](image)
    assert len(regions) > 5
    assert ((regions.xy >= 0) & (regions.xy <= np.subtract(image.shape[1::-1], 1))).all()
    np.testing.assert_array_equal(regions.xy, DETECTORS[name](image.copy()).xy)
    for blank in (
        np.full((90, 70, 3), (200, 90, 40), np.uint8),
        image[:1, :1],
        image[:1],
        image[:8, :8],
    ):
        assert len(DETECTORS[name](blank)) == 0


def test_density_on_real_images_is_near_the_originals(real):
    counts = {}
    for name in ("eth80", "caltech101"):
        data = lif.datasets.folder(real / f"data/{name}-sample")[::4]
        counts[name] = np.array(
            [len(lif.HessianLaplace()(data.image(i))) for i in range(len(data))]
        )
    assert 120 < counts["eth80"].mean() < 200
    assert counts["eth80"].min() > 25  # smooth apples and cups too
    assert 300 < counts["caltech101"].mean() < 500
