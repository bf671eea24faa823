import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageOps
from scipy.ndimage import gaussian_filter

import lif
from lif.datasets.copies import search
from lif.datasets.pictures import Picture

EDITS = {
    "saved": lambda image: image,
    "halved": lambda image: image.reduce(2),
    "stretched": lambda image: image.resize((200, 200)),
    "brightened": lambda image: ImageEnhance.Brightness(image).enhance(1.3),
    "mirrored": ImageOps.mirror,
    "on its side": lambda image: image.rotate(90, expand=True),
    "turned": lambda image: image.rotate(8, Image.Resampling.BICUBIC),
    "cropped": lambda image: image.crop((0, 12, 140, 120)),
    "several": lambda image: ImageOps.mirror(image.rotate(-5).crop((8, 6, 152, 114))),
}


def photograph(seed, contrast=35):
    """Return random blobs of every size."""
    noise = np.random.default_rng(seed).normal(size=(120, 160))
    blobs = sum(sigma * gaussian_filter(noise, sigma) for sigma in (1, 2, 4, 8))
    return Image.fromarray(np.uint8(np.clip(120 + contrast * blobs / blobs.std(), 0, 255)))


def save(root, images):
    for name, image in images.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        image.save(root / name, quality=75)
    return lif.datasets.folder(root)


def together(data, column="families"):
    """Return the sets of names that share a value."""
    values = getattr(data, column)
    sets = {frozenset(data.names[values == value].tolist()) for value in values}
    return {names for names in sets if len(names) > 1}


def originals(count=20):
    return {f"{'ab'[i % 2]}/{i}.png": photograph(i) for i in range(count)}


def test_every_kind_of_copy_joins_its_photograph_and_nothing_else(tmp_path):
    images, expected = originals(), set()
    for name, (kind, edit) in zip(list(images), EDITS.items(), strict=False):
        images[f"{name[0]}/{kind}.jpg"] = edit(images[name])
        expected.add(frozenset([name, f"{name[0]}/{kind}.jpg"]))
    data = save(tmp_path, images)
    assert together(data) == together(data, "groups") == expected
    assert not data.has_objects


def test_a_copy_in_another_class_joins_and_keeps_its_label(tmp_path):
    data = save(tmp_path, originals(4) | {"b/copy.jpg": photograph(0).reduce(2)})
    assert together(data, "groups") == {frozenset(["a/0.png", "b/copy.jpg"])}
    assert data.labels.tolist() == list("aabbb")


def test_a_family_larger_than_the_candidates_is_found(tmp_path):
    turns = {f"a/turn{i}.jpg": photograph(0).rotate(i / 2, Image.BICUBIC) for i in range(1, 20)}
    others = {f"a/{i}.png": photograph(i) for i in range(24)}
    assert together(save(tmp_path, others | turns)) == {frozenset(["a/0.png", *turns])}


@pytest.mark.parametrize("count", [5, 18])
def test_parts_on_a_production_line_stay_apart_but_a_copy_of_one_is_found(tmp_path, count):
    random, images = np.random.default_rng(0), {}
    for seed, label in enumerate("ab"):
        for i in range(count):
            part = np.array(photograph(seed)) + random.normal(0, 6, (120, 160))
            images[f"{label}/{i}.png"] = part = Image.fromarray(np.uint8(part.clip(0, 255)))
            x, y = random.uniform(30, 90, 2)
            ImageDraw.Draw(part).line([x, y, x + 6, y + 3], fill=0)
    images["a/again.bmp"] = images["a/0.png"]
    assert together(save(tmp_path, images)) == {frozenset(["a/0.png", "a/again.bmp"])}


def test_views_of_objects_stay_apart(toys):
    data = lif.datasets.folder(toys)
    assert not together(data)
    assert len(set(data.groups)) == 12


def test_blank_faint_and_tiny_pictures_are_copies_of_nothing_and_hide_nothing(tmp_path):
    slope = np.linspace(100, 140, 160)
    images = originals(2) | {"a/copy.jpg": photograph(0)}
    for i in range(2):
        images[f"b/blank{i}.png"] = Image.new("L", (50, 50), 100 * i)
        images[f"b/faint{i}.png"] = Image.fromarray(np.uint8(photograph(i + 7, 1) + slope - 120))
        images[f"b/tiny{i}.png"] = photograph(i + 5).resize((1, 1 + 40 * i))
    assert together(save(tmp_path, images)) == {frozenset(["a/0.png", "a/copy.jpg"])}


def test_a_roboflow_stem_joins_within_a_class(tmp_path):
    stems = ["a/1_jpg", "a/1_jpg", "a/11_jpg", "b/1_jpg"]
    names = [f"{stem}.rf.{i:032x}.jpg" for i, stem in enumerate(stems)]
    data = save(tmp_path, {name: photograph(i) for i, name in enumerate(names)})
    assert together(data, "groups") == {frozenset(names[:2])}


def test_a_photograph_joins_two_objects_but_a_title_card_joins_none(tmp_path):
    images = {f"a/{thing}/0.png": photograph(i) for i, thing in enumerate("vwxyz")}
    images |= {"a/w/copy.jpg": photograph(0)} | {f"a/{t}/card.png": photograph(9) for t in "xyz"}
    assert together(save(tmp_path, images), "groups") == {
        frozenset(["a/v/0.png", "a/w/0.png", "a/w/copy.jpg"]),
        frozenset(["a/x/0.png", "a/x/card.png", "a/y/card.png", "a/z/card.png"]),
    }


def test_the_outcome_is_cached_until_a_file_changes(tmp_path, monkeypatch):
    images = originals(6) | {"a/copy.jpg": photograph(0)}
    first = save(tmp_path / "first", images)
    shutil.copytree(tmp_path / "first", tmp_path / "moved")
    with monkeypatch.context() as patch:
        patch.delattr(search, "Candidates")
        patch.delattr(Picture, "read")
        assert together(lif.datasets.folder(tmp_path / "moved")) == together(first) != set()
    assert not together(save(tmp_path / "first", {"a/copy.jpg": photograph(50)}))


def test_published_datasets_are_never_searched(demo, monkeypatch):
    monkeypatch.delattr(search, "Candidates")
    assert len(lif.protocols.fixed(demo[::2], demo[1::2])[0][1]) == 240
