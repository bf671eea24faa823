import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import lif
from lif.features import exchange

TEXT = "2\n2\n10 20 0.25 0 0.25 1 2\n30 40 1 0 0.0625 3 4.5\n"
REGIONS = "1.0\n1\n10 20 0.25 0 0.25\n"
SIFT = " ".join(map(str, range(128)))


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Six pictures of noise in two classes, of which the last is blank."""
    folder, random = tmp_path_factory.mktemp("noise"), np.random.default_rng(0)
    for i in range(6):
        pixels = random.integers(0, 256 if i < 5 else 1, (12, 12, 3), np.uint8)
        (folder / "ab"[i // 3]).mkdir(exist_ok=True)
        Image.fromarray(pixels).resize((64, 64)).save(folder / "ab"[i // 3] / f"{i}.png")
    return lif.datasets.folder(folder)


def spots(image):
    return lif.Regions([[20, 20], [30, 40], [44, 25]], 4)[: 3 * image.any()]


def pixels(image, regions):
    x, y = regions.xy.astype(int).T
    return image[y, x] / 7


def signs(image, regions):
    return np.float32(pixels(image, regions) > 18)


def extracted(data, features):
    return lif.extract(data, {"": features}, spots)[""]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "text", [TEXT, TEXT.replace("\n", "\r\n"), "\ufeff" + TEXT.replace(" ", "\t") + "\n"]
)
def test_oxford_s_format_on_paper(text, tmp_path):
    (tmp_path / "a").write_bytes(text.encode())
    regions, vectors = lif.read_oxford(tmp_path / "a")
    assert regions.xy.tolist() == [[10, 20], [30, 40]]
    assert regions.radius.tolist() == [2, 2]
    assert vectors.tolist() == [[1, 2], [3, 4.5]]


@pytest.mark.parametrize("count", [0, 1, 160])  # Oxford's layout could hold 160 too
def test_lowe_s_layout(count, tmp_path):
    write(tmp_path, {"a.key": f"{count} 128\n" + f"20.5 10 2 0.5\n{SIFT}\n" * count})
    regions, vectors = lif.read_oxford(tmp_path / "a.key")
    assert (regions.xy.tolist(), regions.radius.tolist()) == ([[10, 20.5]] * count, [3] * count)
    np.testing.assert_array_equal(vectors, np.tile(range(128), (count, 1)))


def test_vlfeat_s_layout_where_an_empty_file_has_no_keypoints(data, tmp_path):
    write(tmp_path, {"a/0.sift": f"10 20 2 0.5 {SIFT} \n" * 2, "a/1.sift": ""})
    assert lif.read_oxford(tmp_path / "a/0.sift")[0].xy.tolist() == [[10, 20]] * 2
    first, second = lif.load_features(tmp_path, data[:2])
    assert (first.tolist(), second.shape) == ([list(range(128))] * 2, (0, 128))


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "is empty"),
        ("7", "neither Oxford's nor Lowe's header"),
        (REGIONS, "regions alone"),
        (TEXT[:-5], "promises 2 rows of 7 numbers, but 13"),
        (TEXT + "7", "promises 2 rows of 7 numbers, but 15"),
        (f"2 128\n20 10 2 0.5\n{SIFT}", "promises 2 rows of 132 numbers, but 132"),
        (f"1 128\n20 10 0 0.5\n{SIFT}", "scale of keypoint 1"),
        ("10 20 2 0.5\n11 21 2 0.5", "first line has 4"),
        (TEXT.replace("4.5", "4,5"), "not a text file of numbers"),
        (TEXT.replace("4.5", "nan"), "non-finite"),
        (TEXT.replace(" 1 0 ", " 1 9 "), "row 2 is not an ellipse"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(text, message, data, tmp_path):
    write(tmp_path, {"a/0.sift": text})
    with pytest.raises(lif.LifError, match=f"0.sift: .*{message}"):
        lif.load_features(tmp_path, data[:1])


def test_the_original_programs_files(real):
    regions, none = lif.read_oxford(real / "reference/cow1.regions")
    windows, sift = lif.read_oxford(real / "reference/cow1.sift")
    assert (none.shape, sift.shape) == ((131, 0), (131, 128))
    np.testing.assert_allclose(windows.radius, 3 * regions.radius, rtol=1e-4)


@pytest.mark.parametrize("suffix", ["", ".sift"])
@pytest.mark.parametrize("name", ["0.sift", "0.png.sift", "0.png.haraff.sift", "0.pgm.hesaff.sift"])
def test_files_are_found_under_their_programs_names(name, suffix, data, tmp_path):
    write(tmp_path / "a", {name: TEXT, "0.png.haraff": REGIONS, "0.5.sift": "another image's"})
    assert lif.load_features(tmp_path, data[:1], suffix)[0].tolist() == [[1, 2], [3, 4.5]]


@pytest.mark.parametrize("kinds", [(".sift", ".surf"), (".png.haraff.sift", ".png.hesaff.sift")])
def test_several_kinds_of_file_are_not_guessed_between(kinds, data, tmp_path):
    write(tmp_path, {f"a/0{kinds[0]}": TEXT, f"a/0{kinds[1]}": TEXT.replace("4.5", "9")})
    with pytest.raises(lif.LifError, match="several entries"):
        lif.load_features(tmp_path, data[:1])
    assert lif.load_features(tmp_path, data[:1], kinds[1])[0][1, 1] == 9


@pytest.mark.parametrize("target", ["features.npz", "folder"])
@pytest.mark.parametrize("kind", ["orb", pixels, signs])
def test_features_score_as_before_their_export(data, kind, target, tmp_path):
    features = extracted(data, kind)
    lif.export_features(features, data, tmp_path / target)
    loaded = lif.load_features(tmp_path / target, data[::-1])[::-1]
    for after, before in zip(loaded, features, strict=True):
        np.testing.assert_array_equal(after, before)
    result = lif.evaluate({"before": features, "after": loaded}, data, [([0, 3], [1, 2, 4, 5])])
    np.testing.assert_allclose(*result.predictions.margin.to_numpy().reshape(2, 4), atol=1e-6)


def test_a_missing_entry_is_named(data, tmp_path):
    lif.export_features([np.ones((1, 2))], data[:1], tmp_path / "a.npz")
    with pytest.raises(lif.LifError, match="no entry for the image a/1.png"):
        lif.load_features(tmp_path / "a.npz", data)


def test_one_image_of_zeros_and_ones_among_numbers_is_numbers(data, tmp_path):
    write(tmp_path, {"a/0.txt": TEXT, "a/1.txt": "2\n1\n10 20 1 0 1 0 1\n"})
    assert lif.load_features(tmp_path, data[1:2])[0].dtype == bool
    assert lif.load_features(tmp_path, data[:2])[1].dtype == float


def npy(shape, body=b""):
    file = io.BytesIO()
    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    return file.getvalue() + body


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a/0.png.txt", TEXT, "unpack text files"),
        ("a/0.png.npy", TEXT, "damaged"),
        ("a/0.png.npy", npy((10**6, 128)), "damaged"),
        ("a/0.png.npy", npy((10**12, 128)), "damaged"),
        ("a/0.png.npy", npy((10**30, 128)), "damaged"),
        ("a/0.png.npy", npy((1, 1), bytes(8)), "longer than its header"),
    ],
)
def test_a_faulty_archive_is_named(name, content, message, data, tmp_path):
    with zipfile.ZipFile(tmp_path / "faulty.npz", "w") as archive:
        archive.writestr(name, content)
    with pytest.raises(lif.LifError, match=f"faulty.npz: .*{message}"):
        lif.load_features(tmp_path / "faulty.npz", data[:1])


def test_damage_anywhere_in_an_archive_is_named_or_harmless(data, tmp_path):
    array, path = np.arange(40.0).reshape(10, 4), tmp_path / "damaged.npz"
    np.savez_compressed(path, **{"a/0.png": array})
    sound = path.read_bytes()
    for i in range(len(sound)):
        path.write_bytes(sound[:i] + bytes([sound[i] ^ 0x55]) + sound[i + 1 :])
        try:
            np.testing.assert_array_equal(lif.load_features(path, data[:1])[0], array)
        except lif.LifError as error:
            assert "damaged.npz" in str(error)


def test_pickles_are_not_loaded(data, tmp_path):
    np.savez(tmp_path / "a.npz", **{"a/0.png": np.array([[{}]])})
    with pytest.raises(lif.LifError, match="plain arrays"):
        lif.load_features(tmp_path / "a.npz", data[:1])


@pytest.mark.parametrize("target", ["features.npz", "folder"])
@pytest.mark.parametrize("limit", ["MOST_PER_IMAGE", "MOST_IN_ALL"])
def test_features_past_a_limit_are_refused(limit, target, data, tmp_path, monkeypatch):
    lif.export_features(extracted(data, pixels), data, tmp_path / target)
    monkeypatch.setattr(exchange, limit, 100 if limit == "MOST_PER_IMAGE" else 1000)
    with pytest.raises(lif.LifError, match=f"{target}: .*over the limit"):
        lif.load_features(tmp_path / target, data)


@pytest.mark.parametrize(
    "features, message",
    [
        (lambda image: image.mean(axis=(0, 1)), "has no regions"),
        (lambda image: image[0], "has no regions"),
        (lambda image, regions: pixels(image, regions)[1:], "2 rows for 3 regions"),
    ],
)
def test_oxford_s_format_needs_regions(features, message, data, tmp_path):
    with pytest.raises(lif.LifError, match=message):
        lif.export_features(extracted(data, features), data, tmp_path / "folder")
    assert not contents(tmp_path)


@pytest.mark.parametrize("target", ["features.npz", "folder"])
def test_a_stopped_export_leaves_the_earlier_one(target, data, tmp_path, monkeypatch):
    lif.export_features(extracted(data, pixels), data, tmp_path / target)
    before, features = contents(tmp_path), extracted(data, signs)
    read = features.read

    def stopping(index):
        if index == 3:
            raise KeyboardInterrupt
        return read(index)

    monkeypatch.setattr(features, "read", stopping)
    with pytest.raises(KeyboardInterrupt):
        lif.export_features(features, data, tmp_path / target)
    assert contents(tmp_path) == before


def test_a_folder_that_is_half_replaced_is_not_loaded(data, tmp_path, monkeypatch):
    lif.export_features(extracted(data, pixels), data, tmp_path)
    features, replace = extracted(data, signs), Path.replace

    def stopping(draft, target):
        if target.name == "2.png.txt":
            raise KeyboardInterrupt
        return replace(draft, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", stopping)
        lif.export_features(features, data, tmp_path)
    with pytest.raises(lif.LifError, match="an export was stopped"):
        lif.load_features(tmp_path, data)
    lif.export_features(features, data, tmp_path)
    np.testing.assert_array_equal(lif.load_features(tmp_path, data)[0], features[0])


@pytest.mark.parametrize("target, file", [("a.npz", "a.npz"), ("folder", "folder/b/4.png.txt")])
def test_a_changed_file_is_not_replaced(target, file, data, tmp_path):
    lif.export_features(extracted(data, pixels), data, tmp_path / target)
    (tmp_path / file).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(lif.LifError, match="would be replaced"):
        lif.export_features(extracted(data, signs), data, tmp_path / target)
    assert contents(tmp_path) == before
