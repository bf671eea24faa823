import importlib
import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest
from lif._runtime.fingerprint import fingerprint

import lif
from lif._runtime import cache
from lif.features import extraction

CELL = """
import numpy as np
SCALE = np.array([1.0])
class Helper:
    def power(self): return 1
def helper(radius, shift=0): return (radius * SCALE + shift) ** Helper().power()
def mine(image, regions):
    return np.array([helper(r) + 0 for r in regions.radius])
"""


def defined(source):
    """Run `source` as a notebook would."""
    exec(source, namespace := {"__name__": "__main__"})
    return namespace["mine"]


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


def test_a_second_run_decodes_nothing(demo, cold, monkeypatch):
    first = lif.extract(demo[:4], defined(CELL))["mine"][:]
    monkeypatch.setattr(extraction, "describe_all", None)
    again = lif.extract(demo[:4], defined("# a comment\n" + CELL))["mine"][:]
    np.testing.assert_array_equal(np.vstack(first), np.vstack(again))


@pytest.mark.parametrize(
    "old, new",
    [("+ 0", "+ 1"), ("[1.0]", "[2.0]"), ("shift=0", "shift=1"), ("return 1", "return 2")],
)
def test_no_edit_brings_back_the_old_answer(demo, old, new):
    before = lif.extract(demo[:1], defined(CELL))["mine"][0]
    after = lif.extract(demo[:1], defined(CELL.replace(old, new)))["mine"][0]
    assert (after > before).all()


@pytest.mark.parametrize(
    "use",
    [
        "import helpers\ndef mine(): return helpers.gain()",
        "def mine():\n from helpers import gain\n return gain()",
    ],
)
def test_an_edit_in_another_module_is_noticed(use, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    prints = set()
    for value in (1, 22):
        (tmp_path / "helpers.py").write_text(f"GAIN = {value}\ndef gain(): return GAIN")
        importlib.reload(importlib.import_module("helpers"))
        prints.add(fingerprint(defined(use)))
    assert len(prints) == 2


def test_reinstalling_one_s_own_package_is_noticed(tmp_path):
    info = tmp_path / "site-packages/mine-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: mine\nVersion: 1.0\n")
    (info / "direct_url.json").write_text("{}")
    (info.parent / "mine.py").write_text("def f(): pass")
    code = "import mine, lif.fingerprint as p; print(p.fingerprint(mine.f))"
    prints = []
    for record in ("a", "a", "b"):  # it lists a hash of each installed file
        (info / "RECORD").write_text(record)
        prints.append(subprocess.check_output([sys.executable, "-c", code], cwd=info.parent))
    assert prints[0] == prints[1] != prints[2]


def test_fields_closures_and_unreadable_state_are_in_the_key():
    def scaled(factor):
        return lambda image, regions: factor

    assert fingerprint(lif.SIFT(2)) == fingerprint(lif.SIFT(2)) != fingerprint(lif.SIFT(3))
    assert fingerprint(scaled(1)) == fingerprint(scaled(1)) != fingerprint(scaled(2))
    tagged = scaled(1)
    tagged.gain = 2
    assert fingerprint(tagged) != fingerprint(scaled(1))
    opaque = scaled(threading.Lock())
    assert fingerprint(opaque) != fingerprint(opaque)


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
    before, path = features[0], cache.entry(features.entry(0))
    sound = path.read_bytes()
    path.write_bytes(damage(sound))
    np.testing.assert_array_equal(lif.extract(demo[:1], "gm")["gm"][0], before)
    assert path.read_bytes() == sound


@pytest.mark.parametrize(
    "body, message",
    [
        (lambda r: np.ones((len(r) - 1, 4)), "expected shape"),
        (lambda r: np.ones(len(r)), "expected shape"),
        (lambda r: np.full((len(r), 4), np.nan), "non-finite"),
        (lambda r: np.ones((len(r), len(r))), "expected shape"),
        (lambda r: None, "array of numbers"),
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


def test_an_outlook_on_cached_features_describes_nothing(demo, monkeypatch):
    data, splits = demo[:4], [(np.arange(2), np.arange(2, 4))]
    lif.extract(data, "sf")
    monkeypatch.setattr(lif.survey, "describe", None)
    assert lif.survey.outlook(data, ["sf"], splits)[-1].startswith("Estimated time")
