import pickle
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import lif
from lif.datasets import Dataset, folder, load, loose
from lif.workbench.findings import findings


def column(data, field):
    return dict(zip(data.names.tolist(), getattr(data, field).tolist(), strict=True))


def save_mask(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.pad(np.full((8, 24), 255, np.uint8), 20)).save(path)


@pytest.mark.parametrize(
    "layout, words",
    [
        ("{subset}/{label}/1.png", "train valid test"),
        ("{subset}/{label}/1.png", "Training Validation Testing"),
        ("{subset}/{label}/images/1.png", "training_set val2017 test-data"),
        ("images/{subset}/{label}/1.png", "seg_train seg_val seg_test"),
        ("{label}/{subset}/1.png", "train dev test"),
    ],
)
def test_subsets_are_no_classes(layout, words, tree):
    wanted = {
        layout.format(subset=word, label=label): (label, subset)
        for word, subset in zip(words.split(), ("train", "validation", "test"), strict=True)
        for label in ("cat", "dog")
    }
    data = folder(tree(*wanted))
    assert dict(zip(data.names, zip(data.labels, data.subsets, strict=True), strict=True)) == wanted
    assert not data.has_objects
    assert "It comes divided: train 2, validation 2, test 2" in findings(data)


@pytest.mark.parametrize("classes", ["car train", "car freight_train test", "test_tube train"])
@pytest.mark.parametrize("layout", ["{}/1.png", "{}/one/1.png"])
def test_a_train_can_be_a_class(classes, layout, tree):
    data = folder(tree(*map(layout.format, classes.split())))
    assert data.classes.tolist() == classes.split()
    assert data.subsets is None
    assert data.has_objects == ("one" in layout)


def test_unlabelled_parts_of_a_divided_folder_are_listed(tree):
    data = folder(tree("train/a/1.png", "train/b/1.png", "test/1.png", "other/a/1.png"))
    assert data.labels.tolist() == ["a", "b"]
    assert data.subsets is None
    assert data.unused == {
        "test/1.png": "in no class's folder",
        "other/a/1.png": "outside the subsets' folders",
    }


def test_an_object_is_one_group_across_subsets(tree):
    data = folder(tree("train/a/x/1.png", "test/a/x/2.png", "test/a/y/1.png"))
    assert data.groups.tolist() == ["a/x", "a/y", "a/x"]


def test_classes_and_objects_from_a_pattern(tree):
    root = tree(
        "train/pitted_steel_1_a.png", "train/rust_1_a.png", "test/rust_2_b.png", "test/x.png"
    )
    with pytest.raises(lif.LifError, match="test, train hold no folders of classes.*pattern"):
        folder(root)
    data = folder(root, pattern=r"(.+)_\d")
    assert data.labels.tolist() == ["rust", "pitted_steel", "rust"]
    assert data.subsets.tolist() == ["test", "train", "train"]
    assert data.unused == {"test/x.png": "does not match the pattern"}
    data = folder(root, pattern=r"_(?P<object>\d)_(?P<class>\w)")
    assert data.groups.tolist() == ["b/2", "a/1", "a/1"]
    with pytest.raises(lif.LifError, match="no regular expression"):
        folder(root, pattern="*_1")


@pytest.mark.parametrize(
    "exclude, kept",
    [
        ("*.JPG", ["a/1.png", "a/old/3.png", "bold/1.png"]),
        ("old", ["a/1.png", "a/2.jpg", "bold/1.png"]),
        (["a/old/", "1.*"], ["a/2.jpg"]),
    ],
)
def test_exclude(exclude, kept, tree):
    data = load(tree("a/1.png", "a/2.jpg", "a/old/3.png", "bold/1.png"), exclude=exclude)
    assert data.names.tolist() == kept
    assert len(data.unused) == 4 - len(kept)


@pytest.mark.parametrize(
    "photograph, mask",
    [
        ("{}/x.jpg", "{}/x.png"),
        ("{}/Imgs/x.jpg", "{}/Imgs/x.png"),
        ("{}/x.png", "{}/x_mask.png"),
        ("{}/x.png", "{}/masks/x.png"),
        ("{}/images/x.png", "{}/masks/other.png"),
        ("images/{}/x.png", "masks/{}/x.png"),
    ],
)
@pytest.mark.parametrize("per_class", [None, 1])
def test_masks_are_named_and_left_out(photograph, mask, per_class, tree):
    root = tree(*map(photograph.format, "abc"))
    for label in "abc":
        save_mask(root / mask.format(label))
    data = folder(root, per_class=per_class)
    assert column(data, "labels") == {photograph.format(label): label for label in "abc"}
    assert not data.has_objects
    assert data.passed_over == tuple(map(mask.format, "abc"))
    assert per_class or all("mask" in reason for reason in data.unused.values())


def test_only_what_is_named_and_looks_like_a_mask_is_one(tree):
    root = tree("mask/1.jpg", "mask/1.png", "mask/1_mask.jpg", "no_mask/1.jpg")
    save_mask(root / "no_mask/drawing.png")
    assert len(folder(root)) == 5


def test_a_sample_spreads_over_objects_and_opens_no_other_file(tree):
    root = tree(*(f"{s}/a/{o}/{i}.png" for s in ("train", "test") for o in "xyz" for i in range(3)))
    small, large = folder(root, per_class=3), folder(root, per_class=4)
    assert sorted(small.groups) == ["a/x", "a/x", "a/y", "a/y", "a/z", "a/z"]
    assert set(small.names) < set(large.names)
    assert len(small.unused) == 12
    for name in small.unused:
        (root / name).write_text("broken")
    assert folder(root, per_class=3).paths == small.paths
    with pytest.raises(lif.LifError, match="per_class"):
        folder(root, per_class=0)


def test_queries_within_the_folder_are_no_class(tree, monkeypatch):
    monkeypatch.chdir(tree("a/1.png", "a/2.png", "b/1.png", "new/1.png").parent)
    data = load("photos", without=["./photos/a/../new", "photos/a/2.png"])
    assert data.names.tolist() == ["a/1.png", "b/1.png"]
    assert set(data.unused.values()) == {"to be classified"}
    assert len(load("photos", without=["photos"])) == 4


def test_every_file_is_used_or_listed(tree):
    names = ["a/1.png", "a/bare", "a/1/2/3/4/5/6/7/8/9.png", "top.png", "a/2.bak", "a/.hidden.png"]
    root = tree(*names)
    (root / "a/loop").symlink_to(root)
    data = folder(root)
    assert data.names.tolist() == names[:2]
    assert set(data.unused) == {*names[2:], "a/loop"}
    assert f"Not used (deeper than class/object/), 1 in all: {names[2]}" in findings(data)
    (root / "notes.txt").write_text("no image")
    queries = loose([root])
    assert set(queries.paths) == {root / name for name in names[:5]}
    assert queries.unused[f"{root}/notes.txt"] == "not an image by its name"


def test_a_folder_with_a_registered_name(tree, monkeypatch):
    monkeypatch.chdir(tree("eth80/a/1.png", "eth80/b/1.png"))
    with pytest.raises(lif.LifError, match=r"\./eth80 for the folder, or lif:eth80"):
        load("eth80")
    mine = load("./eth80")
    assert (mine.name, len(mine), mine.published) == ("eth80", 2, False)
    with pytest.raises(lif.LifError, match="lif download eth80"):
        load("lif:eth80")


def test_facts_survive_slicing_and_joining(tree):
    data = folder(tree("train/a/x/1.png", "train/b/2.png", "test/b/3.png", "readme.txt"))
    data = replace(data, white=4095.0, published=True, families=np.array(["f", "g", "f"]))
    part = pickle.loads(pickle.dumps(data[[0, 2]]))
    assert (part.has_objects, part.published, part.white) == (True, True, 4095)
    both = part + replace(data[1], subsets=None, white=255.0, name="more")
    assert (part + part).published
    assert not (part + replace(part, published=False)).published
    assert both.subsets.tolist() == ["test", "train", "test"]
    assert both.families.tolist() == ["f", "f", "more/g"]
    assert both.passed_over == ("readme.txt", "more/readme.txt")
    assert {picture.white for picture in both.pictures} == {4095}
    for groups, has_objects in (data.names, False), (data.labels, True):
        by_hand = Dataset("mine", data.paths, data.names, data.labels, groups)
        assert by_hand.has_objects == has_objects
        assert by_hand.families.tolist() == data.names.tolist()
