import cv2
import numpy as np
import pytest

import lif
from lif.features.descriptors.leibe_schiele import silhouette

NAMES = [name for name in lif.descriptors.DESCRIPTORS if name.startswith("ls-")]


def triangle(shift=0, scale=1, background=0):
    image = np.full((240, 240, 3), background, np.uint8)
    corners = np.array([[[20, 20], [90, 45], [30, 100]]]) * scale + shift
    return cv2.fillPoly(image, corners, (200, 120, 40))


@pytest.mark.parametrize("name", NAMES)
def test_a_cue_ignores_where_the_object_is_and_needs_one(name):
    here, there = (lif.describe(triangle(shift), name) for shift in (10, 70))
    assert len(here) == 1
    tolerance = 0.1 if name == "ls-contour" else 1e-4  # its offsets fall on the edges of bins
    assert np.linalg.norm(here - there) < tolerance * np.linalg.norm(here)
    assert not len(lif.describe(np.zeros((40, 40, 3), np.uint8), name))


def test_colour_counts_only_the_object():
    expected = np.zeros((16, 16, 16))
    expected[200 // 16, 120 // 16, 40 // 16] = 1
    np.testing.assert_allclose(lif.describe(triangle(), "ls-colour")[0], expected.ravel())


def test_a_ramp_s_derivatives_on_paper():
    """A slope of 2 gives 2, 4 and 8 at the three scales, and nothing across."""
    ramp = np.tile(2 * np.arange(1, 121, dtype=np.uint8), (60, 1))
    dxdy, maglap = (lif.describe(ramp, name)[0] for name in ("ls-dxdy", "ls-maglap"))
    assert np.unravel_index(dxdy.argmax(), [5] * 6) == (3, 2, 3, 2, 4, 2)
    assert np.unravel_index(maglap.argmax(), [5] * 6) == (1, 2, 2, 2, 3, 2)


def test_a_quarter_turn_changes_dxdy_but_not_maglap(image):
    turned = np.ascontiguousarray(np.rot90(image))
    dxdy, maglap = (
        np.linalg.norm(lif.describe(image, name) - lif.describe(turned, name))
        for name in ("ls-dxdy", "ls-maglap")
    )
    assert maglap < 0.05 < 0.2 < dxdy


@pytest.mark.parametrize("name", ["ls-mask", "ls-grey", "ls-contour"])
def test_shape_cues_ignore_size_but_not_shape(name):
    small, large = lif.describe(triangle(), name), lif.describe(triangle(scale=2), name)
    other = lif.describe(triangle()[::-1], name)
    assert np.linalg.norm(small - large) < 0.4 * np.linalg.norm(small - other)


def test_a_plain_background_gives_the_mask_s_silhouette():
    mask = triangle().any(axis=2)
    assert (silhouette(triangle()) == mask).all()
    assert (silhouette(triangle(background=(30, 60, 170))) == mask).all()
