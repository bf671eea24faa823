"""Features in files that other programs read and write.

An `.npz` file holds one (rows, dimension) array under each image's name. A folder holds one
text file per image, in one of three layouts:

- Oxford's: the dimension, the count, then `x y a b c d1 ... dn` per region, for the ellipse
  a dx^2 + 2 b dx dy + c dy^2 = 1;
- Lowe's: the count and the dimension on one line, then `y x sigma angle d1 ... dn` per keypoint;
- VLFeat's: no header, and a line `x y sigma angle d1 ... d128` per keypoint.
"""

import zipfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path, PurePosixPath

import numpy as np

from lif._runtime.outputs import Output
from lif.datasets import Dataset
from lif.datasets.listing import files, is_image, text
from lif.errors import LifError, listed
from lif.features.fusion import Fusion
from lif.features.regions import Regions
from lif.features.storage import Features
from lif.features.vectors import Arrays, checked

MOST_PER_IMAGE = 100 * 10**6  # bytes, uncompressed
MOST_IN_ALL = 10 * 10**9
UNFINISHED = ".lif-unfinished"  # marks a folder while its files are being replaced
VLFEAT_COLUMNS = 4 + 128


def load_features(path: str | Path, data: Dataset, suffix: str = "") -> list[np.ndarray]:
    """Read the features of each image of a dataset.

    Parameters
    ----------
    path : an `.npz` file, or a folder of text files
        The entry of `cat/1.jpg` is called `cat/1.jpg` or `cat/1`, with any suffixes after that.
        The limits are 100 MB per image and 10 GB in all.
    data : Dataset
    suffix : str
        Such as ".haraff.sift": picks one, where a folder holds several kinds of file.

    Returns
    -------
    list of (rows, d) arrays
    """
    path = Path(path).expanduser()
    if not (path.is_dir() or path.is_file()):
        raise LifError(f"{path}: no such file or folder")
    arrays = _from_folder(path, data, suffix) if path.is_dir() else _from_npz(path, data)
    width = next((a.shape[-1] for a in arrays.values() if a.ndim and len(a)), None)
    return [checked(array, f"{path}, {entry}", width) for entry, array in arrays.items()]


def export_features(features: Arrays, data: Dataset, path: str | Path) -> None:
    """Write features whole or not at all, replacing only what lif wrote and nobody has changed.

    Parameters
    ----------
    features : one (rows, d) array per image
        For a folder, one result of `extract` that has a detector and is not mirrored.
    data : Dataset
    path : an `.npz` file, or else a folder for files in Oxford's format
    """
    path = Path(path).expanduser()
    if isinstance(features, Fusion | Mapping):
        raise LifError(f"{path}: export one kind of features at a time, not a sum or a dict")
    if len(features) != len(data):
        raise LifError(f"{path}: features of {len(features)} images, for {len(data)} images")
    try:
        (_to_npz if path.suffix.lower() == ".npz" else _to_folder)(features, data, path)
    except OSError as error:
        raise LifError(f"cannot write to {path}: {error.strerror or error}") from error


def read_oxford(path: str | Path) -> tuple[Regions, np.ndarray]:
    """Read one image's text file, in Oxford's, Lowe's or VLFeat's layout.

    Returns
    -------
    regions : Regions
        An ellipse becomes the circle of the same area.
    descriptors : (n, d) array
        Bits, if every value is written as `0` or `1`. For a file of regions alone, d is 0.
    """
    path = Path(path).expanduser()
    try:
        _require_small(path, {path.name: path.stat().st_size})
        content = path.read_text("utf-8-sig").strip()
        words = content.split()
        numbers = np.array(words, float)
    except OSError as error:
        raise LifError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise LifError(f"{path}: not a text file of numbers ({error!s:.80})") from error
    if not words:
        raise LifError(f"{path}: the file is empty")
    checked(numbers[None], str(path))
    regions, vectors = _parsed(path, numbers, len(content.partition("\n")[0].split()))

    start = len(words) - vectors.shape[1]  # one row's spelling stands for all
    if vectors.size and set(words[start:]) <= {"0", "1"} and _all_bits(vectors):
        return regions, vectors.astype(bool)
    return regions, vectors


def write_oxford(path: str | Path, regions: Regions, vectors: np.ndarray) -> None:
    """Write one image's n regions and (n, d) descriptors."""
    spelling = "%.17g" if vectors.dtype == np.float64 else "%.9g"
    if vectors.dtype != bool and _all_bits(vectors):
        spelling = "%.1f"  # so that they are not read as bits
    a = regions.radius.astype(float) ** -2
    rows = np.column_stack([regions.xy, a, 0 * a, a, vectors])
    formats = ["%.9g"] * 5 + [spelling] * vectors.shape[1]
    np.savetxt(path, rows, formats, header=f"{vectors.shape[1]}\n{len(regions)}", comments="")


def _all_bits(vectors: np.ndarray) -> bool:
    return bool(((vectors == 0) | (vectors == 1)).all())


def _parsed(path: Path, numbers: np.ndarray, first_line: int) -> tuple[Regions, np.ndarray]:
    """Tell the layout by how many numbers the first line has, and how many follow."""
    if first_line == VLFEAT_COLUMNS and len(numbers) % VLFEAT_COLUMNS == 0:
        rows = numbers.reshape(-1, VLFEAT_COLUMNS)
        return _keypoints(path, rows[:, :2], rows[:, 2], rows[:, 3]), rows[:, 4:]

    header, body = numbers[:2], numbers[2:]
    if len(header) == 2 and (header >= 0).all() and (header % 1 == 0).all():
        first, second = int(header[0]), int(header[1])
        if first_line == 2 and len(body) == first * (4 + second):
            rows = body.reshape(first, 4 + second)
            return _keypoints(path, rows[:, 1::-1], rows[:, 2], -rows[:, 3]), rows[:, 4:]
        dimension = 0 if first == 1 and len(body) == 5 * second else first  # "1.0": regions alone
        if len(body) == second * (5 + dimension):
            rows = body.reshape(second, 5 + dimension)
            return _ellipses(path, rows[:, :5]), rows[:, 5:]
        if first_line <= 2:
            count, columns = (second, 5 + first) if first_line == 1 else (first, 4 + second)
            raise LifError(
                f"{path}: the header promises {count} rows of {columns} numbers, "
                f"but {len(body)} numbers follow"
            )
    raise LifError(
        f"{path}: has neither Oxford's nor Lowe's header, nor VLFeat's {VLFEAT_COLUMNS} numbers "
        f"on every line (the first line has {first_line}, of {len(numbers)} in all)"
    )


def _keypoints(path: Path, xy: np.ndarray, sigma: np.ndarray, angle: np.ndarray) -> Regions:
    if (bad := np.flatnonzero(sigma <= 0)).size:
        raise LifError(f"{path}: the scale of keypoint {bad[0] + 1} is not positive")
    return Regions(xy, 1.5 * sigma, angle)


def _ellipses(path: Path, rows: np.ndarray) -> Regions:
    a, b, c = rows[:, 2:].T
    if (bad := np.flatnonzero((a <= 0) | (a * c <= b * b))).size:
        raise LifError(f"{path}: row {bad[0] + 1} is not an ellipse")
    return Regions(rows[:, :2], (a * c - b * b) ** -0.25)


def _from_folder(folder: Path, data: Dataset, suffix: str) -> dict[str, np.ndarray]:
    if (folder / UNFINISHED).exists():
        raise LifError(f"{folder}: an export was stopped while it replaced the files; run it again")
    found = {text(file.relative_to(folder)): file for file in files(folder) if file.is_file()}
    wanted = [name for name, file in found.items() if name.endswith(suffix) and not is_image(file)]
    first_lines = {name: _first_line(found[name]) for name in wanted}
    # Oxford's detectors leave x.png.haraff beside x.png.haraff.sift.
    described = [name for name in wanted if first_lines[name] != [b"1.0"]]
    entries = _matched(folder, data, described or wanted)
    _require_small(folder, {entry: found[entry].stat().st_size for entry in entries})

    is_vlfeat = any(len(first_lines[entry]) == VLFEAT_COLUMNS for entry in entries)
    arrays = {}
    for entry in entries:
        has_no_keypoints = is_vlfeat and not found[entry].stat().st_size
        array = np.empty((0, 128)) if has_no_keypoints else read_oxford(found[entry])[1]
        if len(array) and not array.size:
            raise LifError(f"{found[entry]}: holds regions alone, without descriptors")
        arrays[entry] = array
    are_bits = all(array.dtype == bool for array in arrays.values() if len(array))
    return {entry: a.astype(bool if are_bits else float, copy=False) for entry, a in arrays.items()}


def _first_line(path: Path) -> list[bytes]:
    try:
        with path.open("rb") as file:
            return file.readline(10_000).split()
    except OSError:  # `read_oxford` says why, if the file is needed
        return []


def _from_npz(path: Path, data: Dataset) -> dict[str, np.ndarray]:
    arrays = {}
    try:
        with zipfile.ZipFile(path) as archive:
            members = {
                text(Path(member.filename.removesuffix(".npy").replace("\\", "/"))): member
                for member in archive.infolist()
                if member.filename.endswith(".npy")
            }
            if not members:
                raise LifError(f"{path}: holds no .npy arrays; unpack text files into a folder")
            entries = _matched(path, data, members)
            _require_small(path, {entry: members[entry].file_size for entry in entries})
            for entry in entries:
                with archive.open(members[entry]) as file:
                    arrays[entry] = np.lib.format.read_array(file, allow_pickle=False)
                    if file.read(1):
                        raise ValueError(f"{entry} is longer than its header says")
    except LifError:
        raise
    except Exception as error:  # zipfile, its decompressors and NumPy each have their own kinds
        problem = f"damaged, or not an .npz file of plain arrays ({error!s:.120})"
        raise LifError(f"{path}: {problem}") from error
    return arrays


def _require_small(path: Path, sizes: dict[str, int]) -> None:
    if large := [entry for entry, size in sizes.items() if size > MOST_PER_IMAGE]:
        limit = f"{MOST_PER_IMAGE / 1e6:g} MB of features per image"
        raise LifError(f"{path}: over the limit of {limit}: {listed(large)}")
    if (total := sum(sizes.values())) > MOST_IN_ALL:
        limit = f"{MOST_IN_ALL / 1e9:g} GB"
        raise LifError(f"{path}: {total / 1e9:.1f} GB of features, over the limit of {limit}")


def _matched(path: Path, data: Dataset, entries: Iterable[str]) -> list[str]:
    """Return the one entry of each image: by its name or else its stem, with one suffix or more."""
    one_suffix, more_suffixes = defaultdict(list), defaultdict(list)
    for entry in entries:
        for name in {entry, _stem(entry)}:
            one_suffix[name].append(entry)
        name = _stem(entry)
        while PurePosixPath(name).suffix[1:2].isalpha():  # 1.5.sift is not for the image 1.jpg
            name = _stem(name)
            more_suffixes[name].append(entry)

    matched: dict[str, str] = {}
    for name in data.names:
        stem = _stem(name)
        options = one_suffix[name] or one_suffix[stem] or more_suffixes[name] or more_suffixes[stem]
        if len(options) != 1:
            problem = f"several entries ({listed(options)})" if options else "no entry"
            raise LifError(f"{path}: {problem} for the image {name}")
        if matched.setdefault(options[0], name) != name:
            raise LifError(f"{path}: {options[0]} could be for {matched[options[0]]} or {name}")
    return list(matched)


def _stem(name: str) -> str:
    return name.removesuffix(PurePosixPath(name).suffix)


def _to_npz(features: Arrays, data: Dataset, path: Path) -> None:
    with Output(path.parent).file(path.name) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, array in zip(data.names, features, strict=True):  # np.savez would hold them all
            with archive.open(f"{name}.npy", "w") as file:
                np.save(file, checked(array, f"features of {name}"), allow_pickle=False)


def _to_folder(features: Arrays, data: Dataset, folder: Path) -> None:
    need, advice = "Oxford's format needs a region for each row", "export to an .npz file"
    if not isinstance(features, Features) or features.recipe.mirror:
        raise LifError(f"{need}: give it one unmirrored result of extract, or {advice}")
    recipe = features.recipe
    if recipe.detector is None:
        raise LifError(f"{need}, and {recipe.name} has no regions; {advice}")

    output, names = Output(folder), [f"{name}.txt" for name in data.names]
    output.check(names)
    with ExitStack() as drafts:  # they move into place only once all are written
        for name, picture, vectors in zip(names, features.pictures, features, strict=True):
            regions = recipe.regions(picture.read())
            if len(regions) != len(vectors):
                counts = f"{len(vectors)} rows for {len(regions)} regions"
                raise LifError(f"{need}, and {recipe.name} on {picture.path} has {counts}")
            write_oxford(drafts.enter_context(output.file(name)), regions, vectors)
        (folder / UNFINISHED).touch()
    (folder / UNFINISHED).unlink()
