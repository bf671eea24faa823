"""Features in files that other programs read and write: `.npz`, and Oxford's text format.

An `.npz` file holds one (regions, dimension) array under each image's name. Oxford's format is
a file an image: the dimension, the count, then a row `x y a b c d1 ... dn` a region, for the
ellipse a dx^2 + 2 b dx dy + c dy^2 = 1.
"""

import zipfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

import numpy as np

from lif.datasets import Dataset
from lif.datasets.listing import files, is_image, text
from lif.errors import LifError
from lif.features.regions import Regions
from lif.features.storage import Features
from lif.features.vectors import Arrays, checked


def read_oxford(path: str | Path) -> tuple[Regions, np.ndarray]:
    """Return a file's regions, as circles of the ellipses' areas, and its (n, d) descriptors."""
    try:
        words = Path(path).read_text("utf-8-sig").split()
        numbers = np.array(words, float)
        dimension, count = (int(n) for n in numbers[:2])
    except (ValueError, OverflowError) as error:
        raise LifError(f"{path}: not in Oxford's text format ({error})") from error
    if dimension == 1 and len(numbers) == 2 + 5 * count:  # "1.0" also means regions alone
        dimension = 0
    if min(dimension, count) < 0 or len(numbers) != 2 + count * (5 + dimension):
        raise LifError(
            f"{path}: the header promises {count} rows of {5 + dimension} numbers, "
            f"but {len(numbers) - 2} numbers follow"
        )
    rows = numbers[2:].reshape(count, 5 + dimension)
    a, b, c = checked(rows, str(path))[:, 2:5].T
    if (bad := np.flatnonzero((a <= 0) | (a * c <= b * b))).size:
        raise LifError(f"{path}: row {bad[0] + 1} is not an ellipse")
    return Regions(rows[:, :2], (a * c - b * b) ** -0.25), rows[:, 5:]


def write_oxford(path: str | Path, regions: Regions, vectors: np.ndarray) -> None:
    """Write one image's regions and descriptors."""
    a = regions.radius.astype(float) ** -2
    rows = np.column_stack([regions.xy, a, 0 * a, a, vectors])
    np.savetxt(path, rows, "%.9g", header=f"{vectors.shape[1]}\n{len(regions)}", comments="")


def export_features(features: Arrays, data: Dataset, path: str | Path) -> None:
    """Write features to an `.npz` file, or else to a folder of files in Oxford's format."""
    path = Path(path).expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() == ".npz":
        with zipfile.ZipFile(path, "w") as archive:  # np.savez would hold every array at once
            for name, array in zip(data.names, features, strict=True):
                with archive.open(f"{name}.npy", "w") as file:
                    np.save(file, array, allow_pickle=False)
        return
    if not isinstance(features, Features) or features.recipe.mirror:
        raise LifError("Oxford's format needs regions: give it one unmirrored result of extract")
    for i, name in enumerate(data.names):
        (target := path / f"{name}.txt").parent.mkdir(parents=True, exist_ok=True)
        write_oxford(target, features.recipe.regions(data.image(i)), features[i])


def load_features(path: str | Path, data: Dataset, suffix: str = "") -> list[np.ndarray]:
    """Return the features of each image of `data`, from an `.npz` file or a folder.

    The entry of `cat/1.jpg` is called `cat/1.jpg`, `cat/1`, or either with a suffix. Where a
    folder holds several kinds of file, `suffix` (such as ".sift") picks one.
    """
    path = Path(path).expanduser()
    if path.is_dir():
        found = {text(file.relative_to(path)): file for file in files(path) if not is_image(file)}
        entries = _matched(path, data, (name for name in found if name.endswith(suffix)))
        arrays = [read_oxford(found[entry])[1] for entry in entries]
    else:
        try:
            with np.load(path, allow_pickle=False) as archive:
                found_in = {text(Path(key.replace("\\", "/"))): key for key in archive.files}
                entries = _matched(path, data, found_in)
                arrays = [archive[found_in[entry]] for entry in entries]
        except LifError:
            raise
        except (ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise LifError(f"{path}: not an .npz file of plain arrays") from error
    width = next((array.shape[-1] for array in arrays if array.ndim and len(array)), None)
    return [checked(a, f"{path}, {entry}", width) for a, entry in zip(arrays, entries, strict=True)]


def _matched(path: Path, data: Dataset, entries: Iterable[str]) -> list[str]:
    """Return the one entry that belongs to each image."""
    candidates = defaultdict(list)
    for entry in entries:
        for name in {entry, str(PurePosixPath(entry).with_suffix(""))}:
            candidates[name].append(entry)
    matched: dict[str, str] = {}
    for name in data.names:
        options = candidates[name] or candidates[str(PurePosixPath(name).with_suffix(""))]
        if len(options) != 1:
            problem = f"several entries ({', '.join(options)})" if options else "no entry"
            raise LifError(f"{path}: {problem} for the image {name}")
        if matched.setdefault(options[0], name) != name:
            raise LifError(f"{path}: {options[0]} could be for {matched[options[0]]} or {name}")
    return list(matched)
