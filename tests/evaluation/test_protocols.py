import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import lif
from lif.evaluation.protocols import by_image, by_object, by_view, fixed


@pytest.mark.parametrize("size", [1, 3, 5, 9])
def test_by_object_keeps_objects_on_one_side(demo, size):
    for known, test in by_object(demo, size):
        assert demo[known].counts().objects.tolist() == [size] * 8
        assert not set(demo.groups[known]) & set(demo.groups[test])
        assert sorted([*known, *test]) == list(range(len(demo)))


@pytest.mark.parametrize("size", [1, 5, 9])
def test_ten_trials_test_every_object_equally_often(demo, size):
    tested = np.concatenate([test for _, test in by_object(demo, size)])
    assert np.bincount(tested).tolist() == [10 - size] * len(demo)


def test_by_view_and_by_image_count_what_they_say(demo):
    for _, test in by_view(demo):
        assert list(Counter(demo.groups[test]).values()) == [4] * 80
    for known, test in by_image(demo, 20):
        assert demo[known].counts().images.tolist() == [20] * 8
        assert len(test) == 8 * 40


def test_the_seed_alone_decides(demo):
    def labelled(splits):
        return [known.tolist() for known, _ in splits]

    assert labelled(by_object(demo, [1, 5], trials=3))[3:] == labelled(by_object(demo, 5))[:3]
    assert labelled(by_object(demo, 5, seed=1)) != labelled(by_object(demo, 5))


def test_a_family_in_two_classes_takes_one_side_and_loses_no_file(demo):
    families = demo.names.copy()
    families[[7, 70, 130]], families[[1, 2]] = families[7], families[1]
    data = replace(demo, families=families)
    sides = set()
    for known, test in by_image(data, 30) + by_view(data, 2):
        assert not set(families[known]) & set(families[test])
        assert sorted([*known, *test]) == list(range(len(data)))
        sides.add(7 in known)
    assert sides == {True, False}
    flat = replace(data, groups=families, has_objects=False)
    for known, test in by_object(flat, 30):
        assert flat[known].counts().objects.tolist() == [30] * 8
        assert len(known) + len(test) == len(flat)


def test_a_fixed_test_set_loses_its_copies_but_not_its_conflicts(tmp_path, demo):
    places = {"known/a/0.png": 0, "known/a/1.png": 70, "known/b/2.png": 130, "known/b/3.png": 200}
    places |= {"new/a/4.jpg": 0, "new/a/5.jpg": 130, "new/b/6.jpg": 300}
    for name, index in places.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(demo.image(index)).save(tmp_path / name)
    data, new = lif.datasets.folder(tmp_path / "known"), lif.datasets.folder(tmp_path / "new")
    ((known, test),) = fixed(data, new)
    assert (known.tolist(), test.tolist()) == ([0, 1, 3], [5, 6])
    splits = {(*known.tolist(), *test.tolist()) for known, test in fixed(data, new, 1)}
    assert splits == {(0, 3, 5, 6), (1, 3, 4, 5, 6)}


def test_copies_never_land_on_both_sides(toys):
    source = next(toys.glob("duck/duck1/*"))
    for folder in ("duck/duck1", "duck/duck2", "cactus/cactus1"):
        shutil.copy(source, toys / folder / "copy.png")
    data = lif.datasets.folder(toys)
    for known, test in by_object(data, 2) + by_image(data, 6) + by_view(data, 1):
        assert not set(data.digests[known]) & set(data.digests[test])
    with pytest.raises(lif.LifError, match="every test image is a copy"):
        fixed(data, data)


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"labelled": 10}, "cactus has 10"),
        ({"labelled": 0}, "labelled"),
        ({"labelled": 2.5}, "labelled"),
        ({"trials": 0}, "trials"),
        ({"trials": 10_000_000_000}, "trials must be at most 1000"),
        ({"seed": -1}, "seed"),
    ],
)
def test_impossible_settings_are_named(demo, settings, message):
    with pytest.raises(lif.LifError, match=message):
        by_object(demo, **settings)
