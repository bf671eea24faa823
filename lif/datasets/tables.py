"""Anyone's images, listed in a table."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from lif.datasets import layouts, selection
from lif.datasets.copies import grouped
from lif.datasets.dataset import Dataset
from lif.datasets.layouts import Place
from lif.datasets.listing import NO_IMAGE, files, is_image, text, walk
from lif.datasets.selection import Globs, Paths
from lif.datasets.spreadsheets import Row, names_image, read_rows
from lif.errors import LifError, listed

DEPTH = 4  # how far below the table a file is looked for by its name


def table(
    path: str | Path,
    *,
    pattern: str | None = None,
    exclude: Globs = None,
    per_class: int | None = None,
    white: float | None = None,
    without: Paths = (),
) -> Dataset:
    """List the images that a table names, check that all decode, and group their copies.

    Parameters
    ----------
    path : str or Path
        A CSV file, with or without a header. Each row has a file and a class, and optionally an
        object and a split. Files are looked for from the table's folder.
    pattern, exclude, per_class, white, without
        As for `folder`.

    Returns
    -------
    Dataset
    """
    source = Path(path).expanduser().absolute()
    rows = read_rows(source, need_class=pattern is None)
    find = _finder(source)
    paths = {row: find(row) for row in rows}
    home = _common_folder(paths.values()) if any(paths.values()) else source.parent
    root = source.parent if home.is_relative_to(source.parent) else home
    names = {row: text(file.relative_to(root)) if file else row.file for row, file in paths.items()}
    found = {names[row]: file or root / row.file for row, file in paths.items()}
    reasons = selection.unwanted(root, found, exclude, without)
    rows = [row for row in rows if names[row] not in reasons]

    has_suffixes = any(names_image(row.file) for row in rows)
    notes = {row for row in rows if not paths[row] and not _names_file(row, has_suffixes)}
    if missing := [row for row in rows if not paths[row] and row not in notes]:
        listing = listed(f"{row.file} (line {row.line})" for row in missing)
        raise LifError(
            f"{path}: cannot find {len(missing)} of its files in {source.parent}: {listing}"
        )
    reasons |= {f"line {row.line}": "names no image" for row in rows if row in notes}

    places = _places(source, {row: names[row] for row in rows if paths[row]}, pattern) | reasons
    for file, reason in walk(home) if root == source.parent else ():
        if file != source:
            other = reason or ("not in the table" if is_image(file) else NO_IMAGE)
            places.setdefault(text(file.relative_to(root)), other)
    data = selection.assembled(text(Path(source.stem)), found, dict(sorted(places.items())))
    selection.require_images(data, f"{path}: found no images with a class")
    return grouped(selection.checked(selection.sampled(data, per_class), white))


def _names_file(row: Row, has_suffixes: bool) -> bool:
    """Tell a missing file from a total or a note."""
    return names_image(row.file) if has_suffixes else bool(row.file and row.label)


def _common_folder(paths: Iterable[Path | None]) -> Path:
    return Path(os.path.commonpath([path.parent for path in paths if path]))


def _finder(source: Path) -> Callable[[Row], Path | None]:
    """Return what finds a row's file: by its path, or else by the end of it, in any letter case."""

    @cache
    def endings() -> dict[str, list[Path]]:
        found = defaultdict(list)
        for file in filter(is_image, files(source.parent, DEPTH)):
            for name in {file, file.with_suffix("")}:
                parts = text(name.relative_to(source.parent)).lower().split("/")
                for start in range(len(parts)):
                    found["/".join(parts[start:])].append(file)
        return found

    def find(row: Row) -> Path | None:
        name = row.file.replace("\\", "/")
        file = Path(os.path.normpath(source.parent / os.path.expanduser(name)))  # noqa: PTH111
        if os.path.isfile(file):  # noqa: PTH113, which raises for a note too long to be a name
            return file
        candidates = endings().get(text(Path(name)).lower(), [])
        if len(candidates) > 1:
            listing = listed(text(file.relative_to(source.parent)) for file in candidates)
            raise LifError(f"{source}, line {row.line}: {row.file} could be any of {listing}")
        return candidates[0] if candidates else None

    return find


def _places(source: Path, names: dict[Row, str], pattern: str | None) -> dict[str, Place | str]:
    """Return each file's place, or the reason why it has none."""
    is_divided = any(layouts.subset(row.split) for row in names)
    places: dict[str, Place | str] = {}
    lines: dict[str, int] = {}
    for row, name in names.items():
        where = f"{source}, line {row.line}"
        place = Place(row.label, row.object, layouts.subset(row.split))
        if row.label and not place.subset and (row.split or is_divided):
            raise LifError(
                f"{where}: the split must be train, validation or test, not {row.split!r}"
            )
        if pattern is not None:
            use = layouts.matched(pattern, name, place)
        else:
            use = place if row.label else "has no class in the table"
        if places.setdefault(name, use) != use:
            raise LifError(f"{where} contradicts line {lines[name]} about {name}")
        lines[name] = row.line
    return places
