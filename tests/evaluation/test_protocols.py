import shutil
from collections import Counter

import numpy as np
import pytest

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
        ({"seed": -1}, "seed"),
    ],
)
def test_impossible_settings_are_named(demo, settings, message):
    with pytest.raises(lif.LifError, match=message):
        by_object(demo, **settings)
