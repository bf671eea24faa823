import json
import sys
import zipfile
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import ndimage, special
from support import ROOT

import lif
from lif.classifiers import CLASSIFIERS
from lif.classifiers.inputs import all_checked
from lif.workbench import calibration

COLUMNS = ["path", "class", "margin", "runner_up", "probability", "familiar"]


@pytest.fixture(scope="module")
def sides(demo):
    data = demo[np.isin(demo.labels, demo.classes[:4])][::2]
    known, test = lif.protocols.by_object(data, 6, trials=1)[0]
    return data[known], data[test]


@pytest.fixture(scope="module")
def model(sides):
    return lif.train(sides[0])


@pytest.fixture(scope="module")
def file(sides, tmp_path_factory):
    lif.train(sides[0], "hog", "linear").save(path := tmp_path_factory.mktemp("m") / "model.lif")
    return path


def rewritten(path, target, change):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(target, "w") as new:
        change(document := json.loads(old.read("model.json")))
        for name in old.namelist():
            new.writestr(name, json.dumps(document) if name == "model.json" else old.read(name))
    return target


def test_a_saved_model_needs_no_cache_and_takes_paths_or_arrays(model, sides, cold, tmp_path):
    test = sides[1][::3]
    model.save(tmp_path / "model.lif")
    table = lif.load_model(tmp_path / "model.lif").classify(test)
    pd.testing.assert_frame_equal(table, model.classify(test))
    assert table.columns.tolist() == COLUMNS
    assert np.mean(table["class"] == test.labels) > 0.85
    assert not list(cold.rglob("features"))
    for images in (test.paths, [test.image(i) for i in range(len(test))]):
        pd.testing.assert_frame_equal(model.classify(images).iloc[:, 1:], table.iloc[:, 1:])


def test_other_kinds_of_image_are_unfamiliar_and_a_blank_gets_no_class(model, sides):
    noise = ndimage.gaussian_filter(
        np.random.default_rng(0).normal(size=(8, 90, 90, 3)), (0, 2, 2, 0)
    )
    strange = list((128 + 300 * noise).clip(0, 255).astype(np.uint8))
    table = model.classify([*strange, np.zeros((50, 50, 3), np.uint8)])
    assert not table.familiar.any()
    assert table["class"].iloc[-1] == ""
    assert model.classify(sides[1]).familiar.mean() > 0.85


@pytest.mark.parametrize("name", sorted(set(CLASSIFIERS) - {"auto"}))
def test_every_classifier_is_saved(name, sides, tmp_path):
    model = lif.train(sides[0][::3], "sf", name)
    model.save(tmp_path / "model.lif")
    table = lif.load_model(tmp_path / "model.lif").classify(sides[1][::4])
    pd.testing.assert_frame_equal(table, model.classify(sides[1][::4]))


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_the_mean_probability_is_near_the_accuracy(name):
    rng, codes = np.random.default_rng(0), np.arange(1600) % 4
    centres = np.eye(4, 6)[codes] + 0.7 * rng.normal(size=(1600, 6))
    arrays = all_checked(list(centres[:, None] + rng.normal(size=(1600, 5, 6))))
    known = SimpleNamespace(labels=codes[:600], groups=np.arange(600))
    fitted = lif.classifiers.resolve(name).fit(arrays[:600], known.labels)
    sharpness, _ = calibration.calibrate(fitted, arrays[:600], known)
    scores = calibration.comparable(fitted.decision_function(arrays[600:]), fitted)
    accuracy = np.mean(scores.argmax(axis=1) == codes[600:])
    assert 0.35 < accuracy < 0.8
    probability = special.softmax(sharpness * scores, axis=1).max(axis=1)
    assert probability.mean() == pytest.approx(accuracy, abs=0.07)  # 400 held out: ±0.03


@pytest.mark.parametrize("features, classifier", [("sf", "nbnn"), ("colour", "kernel")])
def test_a_weak_model_says_how_often_it_is_right(features, classifier, demo):
    known, test = lif.protocols.by_object(demo, 5, trials=1)[0]
    table = lif.train(demo[known], features, classifier).classify(demo[test])
    accuracy = np.mean(table["class"] == demo.labels[test])
    assert accuracy < 0.8
    assert table.probability.mean() == pytest.approx(accuracy, abs=0.1)  # 40 objects on each side


def test_a_file_of_format_1_still_opens(demo):
    """lif 0.2.0 wrote it from `lif.train(demo[:120:20], "gm@grid-small+lbp")`. Never rewrite it."""
    table = lif.load_model(ROOT / "tests/data/format1.lif").classify(demo[:120:20])
    assert table["class"].tolist() == demo.labels[:120:20].tolist()
    assert table.probability.min() > 0.5


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-200], lambda b: b"", lambda b: b[:9000] + b"garbled" + b[9007:]]
)
def test_a_damaged_file_is_named(file, damage, tmp_path):
    (tmp_path / "bad.lif").write_bytes(damage(file.read_bytes()))
    with pytest.raises(lif.LifError, match="bad.lif: not a lif model, or a damaged one"):
        lif.load_model(tmp_path / "bad.lif")


def test_a_newer_file_is_refused(file, tmp_path):
    with pytest.raises(lif.LifError, match="format 2, from a newer lif"):
        lif.load_model(rewritten(file, tmp_path / "new.lif", lambda d: d.update(format=2)))


@pytest.mark.parametrize(
    "names",
    [{"features": "theirs:f"}, {"features": "hog+2*sift@theirs:f"}, {"detector": "theirs:f"}],
)
def test_loading_imports_no_code_that_is_not_named(file, names, tmp_path, monkeypatch):
    (tmp_path / "theirs.py").write_text("f = print")
    monkeypatch.syspath_prepend(tmp_path)
    path = rewritten(file, tmp_path / "m.lif", lambda document: document["model"].update(names))
    with pytest.raises(lif.LifError, match="would import theirs:f"):
        lif.load_model(path)
    assert "theirs" not in sys.modules
    assert lif.load_model(path, trust="theirs:f").white is None


def test_saving_replaces_no_file_of_the_user_s(file, tmp_path):
    (tmp_path / "model.lif").write_text("mine")
    with pytest.raises(lif.LifError, match="model.lif would be replaced"):
        lif.load_model(file).save(tmp_path / "model.lif")
    assert (tmp_path / "model.lif").read_text() == "mine"


def test_images_are_read_only_as_their_rows_are_asked_for(file, demo, monkeypatch):
    read, original = [], lif.datasets.pictures.Picture.read
    monkeypatch.setattr(
        lif.datasets.pictures.Picture, "read", lambda p: read.append(p) or original(p)
    )
    monkeypatch.setenv("LIF_THREADS", "1")
    stream = lif.load_model(file).stream(demo)
    assert len(next(stream)) == 16
    stream.close()
    assert len(read) < 200
