import numpy as np
import pytest

import lif

TEXT = "2\n2\n10 20 0.25 0 0.25 1 2\n30 40 1 0 0.0625 3 4.5\n"


@pytest.mark.parametrize(
    "text", [TEXT, TEXT.replace("\n", "\r\n"), "\ufeff" + TEXT.replace(" ", "\t") + "\n"]
)
def test_oxford_s_format_on_paper(text, tmp_path):
    (tmp_path / "a").write_bytes(text.encode())
    regions, vectors = lif.read_oxford(tmp_path / "a")
    assert regions.xy.tolist() == [[10, 20], [30, 40]]
    assert regions.radius.tolist() == [2, 2]
    assert vectors.tolist() == [[1, 2], [3, 4.5]]


@pytest.mark.parametrize(
    "text",
    [
        "",
        TEXT[:-5],
        TEXT + "7",
        TEXT.replace("4.5", "4,5"),
        TEXT.replace("4.5", "nan"),
        TEXT.replace(" 1 0 ", " 1 9 "),
    ],
)
def test_a_faulty_file_is_named(text, tmp_path):
    (tmp_path / "faulty").write_text(text)
    with pytest.raises(lif.LifError, match="faulty"):
        lif.read_oxford(tmp_path / "faulty")


def test_the_original_programs_files(real):
    regions, none = lif.read_oxford(real / "reference/cow1.regions")
    windows, sift = lif.read_oxford(real / "reference/cow1.sift")
    assert (none.shape, sift.shape) == ((131, 0), (131, 128))
    np.testing.assert_allclose(windows.radius, 3 * regions.radius, rtol=1e-4)


@pytest.mark.parametrize("target", ["features.npz", "folder"])
@pytest.mark.parametrize("name", ["sf", "orb"])
def test_round_trip(demo, name, target, tmp_path):
    data = demo[:3]
    features = lif.extract(data, name)[name]
    lif.export_features(features, data, tmp_path / target)
    for loaded, array in zip(
        lif.load_features(tmp_path / target, data[::-1]), features[::-1], strict=True
    ):
        np.testing.assert_array_equal(loaded.astype(array.dtype), array)
    with pytest.raises(lif.LifError, match=f"no entry for the image {demo.names[3]}"):
        lif.load_features(tmp_path / target, demo[:4])


def test_several_kinds_of_file_are_not_guessed_between(demo, tmp_path):
    for suffix in (".sift", ".surf"):
        (tmp_path / demo.names[0]).with_suffix(suffix).write_text(TEXT)
    with pytest.raises(lif.LifError, match="several entries"):
        lif.load_features(tmp_path, demo[:1])
    assert lif.load_features(tmp_path, demo[:1], ".surf")[0].shape == (2, 2)


def test_pickles_are_not_loaded(demo, tmp_path):
    np.savez(tmp_path / "a.npz", **{demo.names[0]: np.array([[{}]])})
    with pytest.raises(lif.LifError, match="plain arrays"):
        lif.load_features(tmp_path / "a.npz", demo[:1])
