import sys

import cv2
import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import cdist

import lif
from lif import paper
from lif.features import descriptors
from lif.features.descriptors import DESCRIPTORS, projection, revised_moments
from lif.features.detectors import DETECTORS
from lif.features.histograms import oriented
from lif.features.patches import DISC, HALF, SIZE, U, V, colour_patches, grey_patches

GLOBAL = "hog", "colour", "lbp", "ls-"
NAMES = [name for name in DESCRIPTORS if not name.startswith(("dinov2", *GLOBAL))]
ONE = lif.Regions([60, 60], 10)
Y, X = np.mgrid[-60:61, -60:61]
RAMP = (128 + 2 * X).astype(np.uint8)
EDGE = np.where(X > 0, 200, 50).astype(np.uint8)


def recognised(before, after):
    """Return the share of rows whose nearest row in `after` is their own."""
    return (cdist(before, after).argmin(axis=1) == np.arange(len(before))).mean()


@pytest.fixture(scope="module")
def scene():
    """Smooth colour noise, with regions that are well apart and inside it."""
    random = np.random.default_rng(0)
    noise = ndimage.gaussian_filter(random.normal(size=(257, 257, 3)), (4, 4, 0))
    image = (128 + 30 * noise / noise.std()).clip(0, 255).astype(np.uint8)
    xy = np.mgrid[70:190:20, 70:190:20].reshape(2, -1).T
    return image, oriented(image, lif.Regions(xy, random.uniform(6, 9, len(xy))))


@pytest.fixture(scope="module")
def tiny_dinov2(tmp_path_factory):
    transformers = pytest.importorskip("transformers", reason="needs the learned extra")
    config = transformers.Dinov2Config(hidden_size=32, num_hidden_layers=1, num_attention_heads=2)
    transformers.Dinov2Model(config).save_pretrained(folder := tmp_path_factory.mktemp("model"))
    return lif.DINOv2(str(folder))


@pytest.mark.parametrize("name", [*NAMES, "dinov2"])
def test_contract(name, image, request):
    descriptor = request.getfixturevalue("tiny_dinov2") if name == "dinov2" else DESCRIPTORS[name]
    awkward = lif.Regions([[0, 0], [159, 159], [-40, 300], [80, 80]], [5, 0.3, 9, 500], 1)
    width = descriptor(image, awkward).shape[1]
    cases = [(image, detect(image)[:20]) for detect in DETECTORS.values()]
    cases += [(blank, awkward) for blank in (image, image[..., 0], 0 * image, image[:1, :1])]
    for picture, regions in [*cases, (image, awkward[:0])]:
        before = picture.copy()
        vectors = descriptor(picture, regions)
        assert vectors.shape == (len(regions), width)
        assert vectors.dtype == (bool if name == "orb" else np.float32)
        assert np.isfinite(vectors).all()
        np.testing.assert_array_equal(picture, before)
    if name != "random":  # a row depends on its region alone
        regions = cases[0][1]
        together, apart = descriptor(image, regions)[5:8], descriptor(image, regions[5:8])
        np.testing.assert_allclose(together, apart, rtol=1e-2, atol=2e-3)


def test_dimensions(image):
    widths = [DESCRIPTORS[name](image, ONE).shape[1] for name in paper.FEATURES]
    assert widths == [128, 64, 128, 36, 20, 14, 18, 15]


@pytest.mark.parametrize(
    "name", ["sift", "surf", "gloh", "sc", "gm", "sf", "cmi", "cmi-tvg", "daisy", "vgg", "orb"]
)
def test_rotation_scale_and_light_change_little(name, scene):
    image, regions = scene
    warp = cv2.getRotationMatrix2D((128, 128), 50, 1.3)
    changed = cv2.convertScaleAbs(
        cv2.warpAffine(image, warp, (257, 257), borderMode=cv2.BORDER_REFLECT), alpha=0.7, beta=20
    )
    moved = lif.Regions(
        regions.xy @ warp[:, :2].T + warp[:, 2],
        1.3 * regions.radius,
        regions.angle - np.radians(50),
    )
    assert recognised(DESCRIPTORS[name](image, regions), DESCRIPTORS[name](changed, moved)) > 0.8


def test_patches_agree_with_scipy(scene):
    image, regions = scene
    for i, patch in enumerate(colour_patches(image, regions)[:5, 1]):
        reach = 3 * regions.radius[i]
        at = (U + 1j * V) * reach * np.exp(1j * regions.angle[i]) + complex(*regions.xy[i])
        blurred = ndimage.gaussian_filter(image[..., 1].astype(float), 0.073 * reach)
        assert np.abs(patch - ndimage.map_coordinates(blurred, [at.imag, at.real])).mean() < 1


def test_shared_work_notices_an_image_edited_in_place(scene):
    image, regions = scene[0].copy(), scene[1]
    before = lif.SIFT()(image, regions)
    image[:] = image[::-1]
    assert np.abs(before - lif.SIFT()(image, regions)).max() > 0.1


def test_a_ramp_on_paper():
    sift = lif.SIFT()(RAMP, ONE).reshape(4, 4, 8)
    assert sift[..., 1:].max() < 1e-3 < sift[..., 0].min()
    np.testing.assert_allclose(sift, sift[::-1, ::-1], atol=1e-3)
    down = lif.SIFT()(RAMP.T, ONE).reshape(16, 8)
    assert down.argmax(axis=1).tolist() == [2] * 16  # a quarter turn, towards +y
    assert lif.GLOH().raw(RAMP.T, ONE).reshape(17, 16).argmax(axis=1).tolist() == [4] * 17
    for ramp in (RAMP, RAMP.T, 255 - RAMP):  # SURF turns itself
        du, dv, size_u, size_v = lif.SURF()(ramp, ONE).reshape(4, 16)
        np.testing.assert_allclose([du, dv, size_v], [size_u, 0 * du, 0 * du], atol=1e-3)
    moments = lif.GM().raw(RAMP, ONE).reshape(4, 5)
    slope = 2 / HALF * 50 / U[DISC].std()
    inner = np.mean(U**2 * (np.maximum(abs(U), abs(V)) < 1))
    np.testing.assert_allclose(moments[:2, 3:], [[slope * inner] * 2, [slope**2 * inner] * 2], 1e-3)
    np.testing.assert_allclose([*moments[:2, :3].flat, *moments[2:].flat], 0, atol=1e-2)


def test_shape_context_counts_an_edge_whatever_its_sign():
    cells = lif.SC()(EDGE, ONE).reshape(9, 4)
    assert cells[:, 1:].max() < 1e-3
    assert cells[[0, 2, 4, 6, 8], 0].min() > 0.3  # the middle, and the sectors above and below
    np.testing.assert_allclose(lif.SC()(255 - EDGE, ONE), cells.reshape(1, -1), atol=1e-3)


def test_steerable_filters_agree_with_scipy(scene):
    patch, sigma = grey_patches(*scene, 3.0)[0].reshape(SIZE, SIZE).astype(float), HALF / 3
    expected = [
        ndimage.gaussian_filter(patch, sigma, (j, n - j), radius=HALF)[HALF, HALF] * (-sigma) ** n
        for n in range(1, 5)
        for j in range(n + 1)
    ]
    area = np.exp(-4.5 * (U**2 + V**2)).sum()
    np.testing.assert_allclose(lif.SF().raw(*scene)[0] / area, expected, rtol=1e-3, atol=1e-3)


def test_cmi_needs_no_angle_and_ignores_each_band_s_gain_and_offset(scene):
    image, regions = scene
    turned = lif.Regions(regions.xy, regions.radius, regions.angle + np.pi / 2)
    tinted = np.round(image * [0.9, 0.6, 0.75] + [5, 60, 30]).astype(np.uint8)
    before = lif.CMI()(image, regions)
    assert (np.abs(lif.CMI()(tinted, turned) - before) < 0.05 * before.max(axis=0)).all()
    grey = lif.CMI()(image[..., 0], regions)  # equal bands: correlation 1, and no area between
    np.testing.assert_allclose(
        grey[:, [3, 8, 13, 4, 9, 14]], [[1, 1, 1, 0, 0, 0]] * len(grey), atol=1e-4
    )


@pytest.mark.parametrize("seed", range(5))
def test_rmi_is_invariant_to_affine_maps_and_gain(seed):
    random = np.random.default_rng(seed)
    bands, points, warp = (
        random.random((3, 50)) ** 4,
        random.normal(size=(2, 50)),
        random.normal(size=(2, 2)),
    )
    before = revised_moments.ratios(bands, np.ones(50), *points)
    area = np.full(50, abs(np.linalg.det(warp)))
    np.testing.assert_allclose(
        revised_moments.ratios(7 * bands, area, *(warp @ points + 3)), before, 1e-6
    )


def test_rmi_of_a_flat_disc_on_paper():
    """Per unit of area, a disc has m20 = 1 / 4, m40 = 1 / 8 and m22 = 1 / 24."""
    y, x = np.mgrid[-1:1:801j, -1:1:801j].reshape(2, -1)
    area = (np.hypot(x, y) < 1) / 400**2
    g4, g5 = revised_moments.ratios(np.ones((1, len(x))), area, x, y)[0, 3:]
    assert g4 == pytest.approx((1 / 64 + 3 / 576) * 256, rel=1e-3)
    assert g5 == pytest.approx((1 / 1536 - 1 / 24**3) * 4096, rel=1e-3)


def test_dense_sift_resembles_sift_on_upright_patches(scene):
    image, upright = scene[0], lif.Regions(scene[1].xy, scene[1].radius)
    assert (
        recognised(lif.DenseSIFT().raw(image, upright), DESCRIPTORS["rootsift"](image, upright))
        > 0.9
    )
    red = lif.DenseSIFT(colour=50, position=2)(
        np.full((100, 200, 3), (255, 0, 0), np.uint8), lif.Regions([149.5, 24.5], 5)
    )
    np.testing.assert_allclose(red[0, 60:], [80, 67, 0.5, -0.5], rtol=0.01)  # Lab's a and b of red


def test_texture_finds_a_grating_s_band_and_contrast():
    grating = (128 + 40 * np.cos(2 * np.pi * 4 * Y / 63)).astype(np.uint8)  # 4 waves a patch
    vector = lif.Texture()(grating, ONE)[0]
    assert vector[6:].argmax() == 1 * 4 + 2  # the second octave, varying down the image
    np.testing.assert_allclose(vector[:3], [128 / 60, 0, 0], atol=0.03)


def test_whitening_and_pca_agree_with_scikit_learn():
    from sklearn.decomposition import PCA

    sample = np.random.default_rng(0).normal(size=(500, 6)) @ np.diag([5, 1, 3, 0.5, 2, 4]) + 7
    for fitted, whiten in (
        (projection.principal(sample, 4), False),
        (projection.whitening(sample, 4, 1), True),
    ):
        ours = (sample - fitted[:, 0]) @ fitted[:, 1:] * (2 if whiten else 1)
        np.testing.assert_allclose(
            abs(ours), abs(PCA(4, whiten=whiten).fit_transform(sample)), 2e-3
        )


def test_dinov2_reads_the_token_under_each_region(tiny_dinov2):
    import torch
    import transformers

    image = np.random.default_rng(0).integers(256, size=(224, 224, 3), dtype=np.uint8)
    pixels = (image / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    model = transformers.AutoModel.from_pretrained(tiny_dinov2.model)
    states = model(torch.tensor(pixels).float().permute(2, 0, 1)[None]).last_hidden_state
    token = states[0, 1 + 2 * 16 + 5].detach().numpy()
    ours = lif.DINOv2(tiny_dinov2.model, context=0)(
        image, lif.Regions([5 * 14 + 6.5, 2 * 14 + 6.5], 7)
    )
    np.testing.assert_allclose(ours[0], token / np.linalg.norm(token), atol=1e-4)
    first = states[:, 0].detach().numpy()
    alone = lif.describe(image, lif.DINOv2(tiny_dinov2.model, patches=False))
    np.testing.assert_allclose(alone, first / np.linalg.norm(first), atol=1e-4)


def test_dinov2_says_how_to_install_it(image, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(lif.LifError, match=r"pip install .*\[learned\]"):
        descriptors.resolve("dinov2-base")(image, ONE)


@pytest.mark.parametrize("picture", ["apple1", "cow1", "dolphin1"])
@pytest.mark.parametrize(
    "name, least",
    [("sift", 0.7), ("surf", 0.65), ("gloh", 0.55), ("sc", 0.4), ("gm", 0.5), ("sf", 0.5)],
)
def test_neighbours_are_much_those_of_the_original_programs(picture, name, least, real):
    """Of each region's five nearest others, chance would share under 4 %."""
    image = lif.read_image(real / f"reference/{picture}.pgm")
    regions = oriented(image, lif.read_oxford(real / f"reference/{picture}.regions")[0])
    theirs = lif.read_oxford(real / f"reference/{picture}.{name}")[1]
    a, b = (cdist(v, v).argsort()[:, 1:6] for v in (DESCRIPTORS[name](image, regions), theirs))
    assert (a[:, :, None] == b[:, None]).any(axis=2).mean() > least
