from dataclasses import dataclass

import numpy as np
import pytest

import lif
from lif.features import fitting
from lif.features.descriptors import DESCRIPTORS, projection


@dataclass(frozen=True)
class Size:
    projection = "size"

    def __call__(self, image, regions):
        return projection.project("size", self.raw(image, regions))

    def raw(self, image, regions):
        return regions.radius[:, None]

    def fit(self, sample):
        return projection.standardising(sample)


def test_lif_fit_fits_a_new_descriptor_and_the_old(lif_command, demo, tmp_path, monkeypatch):
    data = demo[::40]
    monkeypatch.setattr(lif.datasets, "caltech101_background", lambda: data)
    monkeypatch.setattr(projection, "FOLDER", tmp_path)
    monkeypatch.setitem(DESCRIPTORS, "size", Size())
    with pytest.raises(lif.LifError, match="not fitted yet; run `lif fit size`"):
        lif.extract(data, "size")
    assert not lif_command("fit")
    shipped = {
        path.name for path in (fitting.Path(projection.__file__).parent / "fitted").iterdir()
    }
    assert {path.name for path in tmp_path.glob("*.npy")} == shipped | {"size.npy"}
    sizes = np.vstack(lif.extract(data, "size")["size"][:])
    np.testing.assert_allclose([sizes.mean(), sizes.std()], [0, 1], atol=1e-4)
    assert "nothing to fit" in lif_command("fit", "sift")
