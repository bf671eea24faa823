import shutil

import numpy as np
import pytest

import lif
from lif.datasets import published


def touch(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


@pytest.mark.parametrize("layout", ["eth80-cropped256/{name}", "ETH-80/{label}/{i}"])
def test_eth80_in_either_layout(layout, tmp_path):
    for i, name in enumerate(published.ETH80_OBJECTS):
        folder = tmp_path / layout.format(name=name, label=i // 10, i=i % 10)
        touch(folder, [f"{name}-090-{view:03}.png" for view in range(41)])
        touch(folder, [f"maps/{name}-090-000-map.png"])
    touch(tmp_path, ["z/eth80-cropped-close128/car11/car11-090-000.png"])
    data = lif.datasets.eth80(tmp_path)
    assert data.counts().to_numpy().tolist() == [[410, 10]] * 8
    assert not any("close128" in str(path) for path in data.paths)
    data.paths[0].unlink()
    with pytest.raises(lif.LifError, match="incomplete.*1 of the 41 views of apple1"):
        lif.datasets.eth80(tmp_path)


def test_caltech101_takes_the_first_40_of_85_classes(tmp_path, monkeypatch):
    monkeypatch.setenv("LIF_DATA", str(tmp_path))
    root = tmp_path / "any/101_ObjectCategories"
    for label in [*published.CALTECH_CLASSES, "Faces_easy"]:
        touch(root / label, [f"image_{n:04}.jpg" for n in range(1, 62 if label == "Faces" else 42)])
    data, spare = lif.datasets.caltech101(), lif.datasets.caltech101_spare()
    assert data.counts().images.tolist() == [40] * 85
    assert "Faces_easy" not in data.classes
    assert len(spare) == 20
    assert not set(spare.paths) & set(data.paths)
    (root / "lotus/image_0007.jpg").unlink()
    with pytest.raises(lif.LifError, match="lacks lotus/image_0007.jpg"):
        lif.datasets.caltech101()


@pytest.mark.parametrize("name", ["eth80", "caltech101"])
def test_a_missing_dataset_says_where_to_get_it_and_where_to_put_it(name, tmp_path, monkeypatch):
    monkeypatch.setenv("LIF_DATA", str(tmp_path / "nowhere"))
    with pytest.raises(lif.LifError, match=f"lif download {name}.*https://.*nowhere"):
        lif.datasets.load(name)


def test_the_demo_set_has_objects_and_masks_and_mends_itself(demo):
    assert demo.counts().to_numpy().tolist() == [[60, 10]] * 8
    before = demo.image(0)
    demo.paths[0].write_bytes(demo.paths[0].read_bytes()[:500])
    np.testing.assert_array_equal(lif.datasets.demo().image(0), before)
    cut_out = lif.datasets.masked(demo[:1]).image(0)
    kept = cut_out.any(axis=2)
    assert kept[80, 80]
    assert not kept[:5].any()
    np.testing.assert_array_equal(cut_out[kept], before[kept])


def test_a_folder_s_objects_copies_and_clutter(toys, demo):
    touch(
        toys,
        [
            ".DS_Store",
            "duck/._a.jpg",
            "__MACOSX/a.png",
            "duck/.hidden/a.png",
            "duck/Thumbs.db",
            "duck/notes.txt",
        ],
    )
    for name in ("e\u0301te\u0301 1.PNG", "copy.png"):
        shutil.copy(demo.paths[1], toys / "duck" / name)
    data = lif.datasets.folder(toys)
    assert data.counts().to_numpy().tolist() == [[12, 4], [14, 5], [12, 4]]
    assert "duck/\u00e9t\u00e9 1.PNG" in data.names
    assert data.passed_over == ("duck/notes.txt",)


def test_all_broken_files_are_listed_at_once(toys):
    touch(toys, ["duck/empty.jpg", "teapot/void.heic"])
    (toys / "cactus/gone.png").symlink_to(toys / "nothing")
    with pytest.raises(lif.LifError, match=r"(?s)3 unreadable.*gone.png.*empty.jpg.*void.heic"):
        lif.datasets.folder(toys)
