from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import lif
from lif.workbench.splitting import copy_findings, split


@pytest.fixture(scope="module")
def flat(demo):
    """Ten images of each of three classes."""
    data = demo[:180:6]
    return replace(data, groups=data.names, has_objects=False)


def divided(data, *subsets):
    return replace(data, subsets=np.resize(subsets, len(data)))


@pytest.mark.parametrize(
    "subsets, said",
    [
        (["train", "validation", "test"], "labelling train and validation, testing test"),
        (["train", "validation"], "labelling train, testing validation"),
        (["validation", "test"], "labelling validation, testing test"),
    ],
)
def test_subsets_are_used_as_such(flat, subsets, said):
    data, ((known, test),), notes = split(divided(flat, *subsets))
    assert data.names.tolist() == flat.names.tolist()
    assert test.tolist() == list(range(len(subsets) - 1, 30, len(subsets)))
    assert sorted([*known, *test]) == list(range(30))
    assert said in notes[0]


def test_a_test_set_takes_the_place_of_the_test_subset(flat, demo):
    data, ((known, test),), notes = split(divided(flat, "train", "test"), demo[1:180:60])
    assert data[known].paths == flat.paths[::2]
    assert data[test].paths == demo.paths[1:180:60]
    assert "test subset of demo is left out" in notes[0]


def test_a_test_class_without_labelled_images_is_left_out_and_named(flat):
    data, ((_, test),), notes = split(flat[:20:2], flat[1::2])
    assert data[test].paths == flat.paths[1:20:2]
    assert f"no labelled image, and left out: {flat.labels[-1]} (5 images)" in notes[0]
    with pytest.raises(lif.LifError, match=f"has a labelled image: {flat.labels[-1]}"):
        split(flat[:20], flat[20:])


def test_unequal_classes_get_their_true_counts(flat, demo):
    a, b, c = flat.classes
    notes = split(flat[[0, 1, 2, 3, 4, 10, 20, 21]], flat[9::10])[2]
    assert notes[-1] == f"Labelled images per class: {a} 5, {b} 1, {c} 2"
    notes = split(demo[4:120], labelled=[1])[2]  # one object has two views, and the others six
    assert notes[-1] == f"Labelled images per class: {a} 2 to 6, {b} 6"
    assert split(flat)[2] == ["Labelling 7 images per class, in 10 trials"]


def test_objects_on_both_sides_are_said_plainly(demo):
    data = demo[:120]
    tested = np.isin(np.arange(120), [0, *range(60, 66)])  # one view, and one whole object
    plain = f"The same objects are both labelled and tested: {data.groups[0]}. "
    assert split(data[~tested], data[tested])[2][0].startswith(plain)
    assert split(replace(data, subsets=np.where(tested, "test", "train")))[2][1].startswith(plain)
    assert "same objects" not in " ".join(split(data[~tested], data[60:66])[2])


def test_copies_and_conflicts_are_named_as_such(flat):
    families, names, labels = flat.names.copy(), flat.names, flat.labels
    families[[1, 12]] = families[[0, 2]]
    data = replace(flat, families=families)
    copies, conflicts = copy_findings(data)
    assert copies.startswith("Duplicates") and copies.endswith(f": {names[0]} = {names[1]}")
    assert conflicts.startswith("Conflicts of labels")
    assert conflicts.endswith(f": {names[2]} ({labels[2]}) = {names[12]} ({labels[12]})")
    assert copy_findings(flat) == []
    tested = np.isin(np.arange(30), [1, 3, 12, 25])
    notes = split(replace(data, subsets=np.where(tested, "test", "train")))[2]
    assert notes[1].endswith(f"not tested beside them: {names[1]}")
    assert notes[2].endswith(f"not labelled: {names[2]}")


def test_too_many_trials_are_refused_even_where_none_is_drawn(flat):
    with pytest.raises(lif.LifError, match="trials must be at most 1000"):
        split(divided(flat, "train", "test"), trials=10_000_000_000)


def test_copies_do_not_lift_arbitrary_labels_above_chance(demo, tmp_path):
    labels = np.random.default_rng(0).permutation(list("ab") * 12)
    for i, label in enumerate(labels):
        (tmp_path / label).mkdir(parents=True, exist_ok=True)
        image = Image.fromarray(demo.image(18 * i))
        image.save(tmp_path / f"{label}/{i}.png")
        image.save(tmp_path / f"{label}/{i}.jpg")
    data = lif.datasets.folder(tmp_path)
    features = lif.extract(data, ["hog"])

    def score(data):
        return lif.evaluate(features, *split(data)[:2]).summary.f_measure.item()

    assert score(replace(data, groups=data.names, families=data.names)) > 0.8
    assert score(data) < 0.7


def test_a_large_dataset_takes_fewer_trials_only_when_none_are_asked_for(flat, monkeypatch):
    """A split of `flat` tests 9 images."""
    for enough, expected in ((3000, 10), (30, 4), (1, 2)):
        monkeypatch.setattr("lif.workbench.splitting.ENOUGH", enough)
        assert len(split(flat, fewer=True)[1]) == expected
        assert len(split(flat)[1]) == 10
