import functools
import os
import shutil
import threading
import tracemalloc

import cv2
import numpy as np
import pytest

import lif
from lif._runtime import cache
from lif._runtime.keys import Source
from lif.features import custom, extraction, storage


def test_extract_gives_what_the_descriptors_give(demo, image):
    features = lif.extract(demo[130], ["SIFT", lif.GM(), "dense"])
    assert list(features) == ["sift", "gm", "dense"]
    np.testing.assert_array_equal(
        features["sift"][0], lif.SIFT()(image, lif.HessianLaplace()(image))
    )
    np.testing.assert_allclose(
        features["dense"][0], lif.DenseSIFT()(image, lif.Grid()(image)), atol=1e-5
    )
    flipped = lif.extract(demo[130], "dense", mirror=True)["dense"][0][768:]
    np.testing.assert_allclose(
        flipped, lif.DenseSIFT()(image[:, ::-1], lif.Grid()(image)), atol=1e-5
    )


@pytest.mark.parametrize("name", ["texture", "sf@grid-small", "hog", "sf+0.5*lbp"])
def test_describe_gives_what_extract_does(name, demo, image):
    expected = lif.extract(demo[130], name, mirror=True)[name][0]
    for given in (image, demo.paths[130]):
        found = lif.describe(given, name, mirror=True)
        parts = (getattr(each, "arrays", [each]) for each in (found, expected))
        for ours, theirs in zip(*parts, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=1e-5)  # threads round differently


def test_a_detector_in_a_name_is_that_feature_s_alone(demo, image):
    features = lif.extract(demo[130], ["sf@grid", "sf", "hog"], detector="grid-small")
    assert [len(arrays[0]) for arrays in features.values()] == [768, 256, 1]
    with pytest.raises(lif.LifError, match="hog takes no detector"):
        lif.extract(demo[130], "hog@grid")


def test_global_functions_and_those_with_their_own_keypoints(demo, image):
    orb, sift = cv2.ORB_create(), cv2.SIFT_create()
    mine = {
        "mean": lambda image: image.mean(axis=(0, 1)),
        "mean, given regions": lambda image, regions: image.mean(axis=(0, 1))[None],
        "sift": lambda image, regions: sift.detectAndCompute(image, None)[1],
        "orb": orb.detectAndCompute,
    }
    found = {name: arrays[0] for name, arrays in lif.extract(demo[130], mine).items()}
    np.testing.assert_array_equal(
        [found["mean"], found["mean, given regions"]], [[image.mean((0, 1))]] * 2
    )
    np.testing.assert_array_equal(found["sift"], sift.detectAndCompute(image, None)[1])
    np.testing.assert_array_equal(
        np.packbits(found["orb"], 1), orb.detectAndCompute(image, None)[1]
    )


def test_a_second_run_describes_nothing(demo, cold, monkeypatch):
    first = lif.extract(demo[:4], "patch")["patch"][:]
    monkeypatch.setattr(extraction, "describe_images", None)
    monkeypatch.setattr(storage, "describe_images", None)
    np.testing.assert_equal(lif.extract(demo[:4], "patch")["patch"][:], first)


def gain():
    return float(os.environ["GAIN"])


class Subclass(lif.SF):
    def __call__(self, image, regions):
        return np.full((len(regions), 1), gain())


@pytest.mark.parametrize(
    "mine",
    [
        lambda image: [gain()],
        Subclass(),
        lif.OnPatches(lambda patches: np.full((len(patches), 1), gain())),
        lif.OnPatches(functools.wraps(lif.descriptors.raw_patch)(lambda patches: [[gain()]])),
        functools.wraps(lif.custom(version=1)(lambda image: [0]))(lambda image: [gain()]),
        lif.custom(thread_safe=True)(lambda image: [gain()]),
    ],
)
def test_anyone_else_s_code_is_never_served_from_the_cache(mine, demo, monkeypatch):
    for value in (1, 2):
        monkeypatch.setenv("GAIN", str(value))
        assert lif.extract(demo[:1], {"mine": mine})["mine"][0][0, 0] == value


def test_nor_is_lif_s_descriptor_on_anyone_s_detector(demo):
    for count in (1, 2):
        found = lif.extract(demo[:1], "sf", lambda image: lif.Grid()(image)[:count])  # noqa: B023
        assert len(found["sf"][0]) == count


def test_a_declared_version_is_cached_until_it_changes(demo, cold):
    calls = []
    for version, expected in ((1, 1), (1, 1), (2, 2)):
        mine = lif.custom(version)(lambda image: calls.append(0) or [len(calls)])
        assert lif.extract(demo[:1], {"mine": mine})["mine"][0][0, 0] == expected == len(calls)


def test_settings_and_source_files_are_in_the_key(demo, cold, tmp_path, monkeypatch):
    (source := tmp_path / "code.py").write_text("1")
    monkeypatch.setattr(custom, "SOURCE", Source(tmp_path / "code.py"))
    two, three = (lif.extract(demo[:1], {"sf": lif.SF(window)})["sf"] for window in (2, 3))
    assert np.abs(two[0] - three[0]).max() > 0.1
    source.write_text("2")  # and perhaps reloaded, or perhaps not
    assert isinstance(lif.extract(demo[:1], "sf")["sf"], storage.Temporary)
    monkeypatch.setattr(custom, "SOURCE", Source(source))
    assert lif.extract(demo[:1], "sf")["sf"].folder != three.folder


def test_a_function_with_state_gives_what_a_plain_loop_does_and_leaves_nothing(demo, cold):
    data, buffer, threads = demo[:40], np.zeros((1, 3)), set()
    random = np.random.default_rng(0)

    def mine(image):
        threads.add(threading.get_ident())
        buffer[:] = random.random(3) + image[0, 0]
        return buffer

    features = lif.extract(data, [mine])["mine"]
    expected = np.random.default_rng(0).random((40, 3)) + [data.image(i)[0, 0] for i in range(40)]
    np.testing.assert_array_equal(np.vstack(features[:]), expected)
    np.testing.assert_array_equal(features[-1][0], expected[-1])
    assert threads == {threading.get_ident()}
    assert not [path for path in cold.rglob("*") if path.is_file()]


def test_a_user_s_features_are_not_held_in_memory(demo, cold):
    tracemalloc.start()
    features = lif.extract(demo[:100], {"large": lambda image: np.ones((500, 500), "f")})["large"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert features[99].nbytes == 1e6
    assert peak < 40e6


def test_colour_moments_refuse_a_grey_dataset(toys):
    for path in toys.rglob("*.png"):
        cv2.imwrite(str(path), cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))
    with pytest.raises(lif.LifError, match="cmi needs colour, and every image of toys is grey"):
        lif.extract(lif.datasets.folder(toys), "sift+cmi")


def test_a_list_of_paths_is_no_dataset(demo):
    with pytest.raises(lif.LifError, match="takes a dataset.*lif.describe"):
        lif.extract(demo.paths[:1], "texture")


def test_a_replaced_image_is_described_afresh(toys):
    data = lif.datasets.folder(toys)[:2]
    other = lif.extract(data, "sf")["sf"][1]
    shutil.copy(data.paths[1], data.paths[0])
    np.testing.assert_array_equal(lif.extract(data, "sf")["sf"][0], other)


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-99], lambda b: b"", lambda b: b[:200] + bytes(9) + b[209:]]
)
def test_a_damaged_entry_is_computed_again(demo, cold, damage):
    features = lif.extract(demo[:1], "gm")["gm"]
    before, path = features[0], cache.entry(f"{features.folder}/{features.keys[0]}")
    sound = path.read_bytes()
    path.write_bytes(damage(sound))
    np.testing.assert_array_equal(lif.extract(demo[:1], "gm")["gm"][0], before)
    assert path.read_bytes() == sound


@pytest.mark.parametrize(
    "body, message",
    [
        (lambda r: np.ones((len(r), 4, 4)), "expected shape"),
        (lambda r: np.ones(len(r)), "expected shape"),
        (lambda r: np.full((len(r), 4), np.nan), "non-finite"),
        (lambda r: np.ones((len(r), len(r))), "expected shape"),
        (lambda r: "text", "array of numbers"),
        (lambda r: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_faulty_descriptor_is_named_with_the_image(demo, body, message):
    with pytest.raises(lif.LifError, match=f"mine on .*cactus1-.*png.*{message}"):
        list(lif.extract(demo[:3], {"mine": lambda image, regions: body(regions)})["mine"])


def test_a_descriptor_cannot_spoil_another_s_input(demo, image, cold):
    def vandal(image, regions):
        image[:] = 0
        return regions.xy

    patches = lif.OnPatches(lambda p: np.multiply(p, 0, out=p)[:, 0])
    found = lif.extract(demo[130], [vandal, patches, "sf"])["sf"][0]
    np.testing.assert_allclose(found, lif.SF()(image, lif.HessianLaplace()(image)), atol=1e-5)
