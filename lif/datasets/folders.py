"""Anyone's images, in folders."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lif.datasets import layouts, selection
from lif.datasets.copies import grouped
from lif.datasets.dataset import Dataset
from lif.datasets.images import starts_as_image
from lif.datasets.layouts import Place
from lif.datasets.listing import NO_IMAGE, is_image, printable, text, walk
from lif.datasets.selection import Globs, Paths
from lif.errors import LifError


def folder(
    path: str | Path,
    *,
    pattern: str | None = None,
    exclude: Globs = None,
    per_class: int | None = None,
    white: float | None = None,
    without: Paths = (),
) -> Dataset:
    """List the images under a folder, check that all decode, and group their copies.

    Parameters
    ----------
    path : str or Path
        Holds `class/image` or `class/object/image`, perhaps in train, validation and test folders.
    pattern : str, optional
        A regular expression that finds the class in a file's name: its first group, or the one
        named `class`. A group named `object` gives the object.
    exclude : str or sequence of str, optional
        Globs for the files and folders to leave out, at any depth.
    per_class : int, optional
        Use a sample of at most this many images per class, and open no others.
    white : float, optional
        The value that is white in images of more than 8 bits. By default it comes from them all.
    without : sequence of str or Path
        Files and folders that are no part of the dataset, such as images to be classified.

    Returns
    -------
    Dataset
        Its `unused` gives the reason for each file that is left out.
    """
    root = Path(path).expanduser().absolute()
    if not root.is_dir():
        raise LifError(f"{path}: no such folder")
    found, reasons = {}, {}
    for file, reason in walk(root):
        name = text(file.relative_to(root))
        if name in found:
            raise LifError(f"{path}: two files are named {name}, with accents stored in two ways")
        found[name] = file
        if reason or not is_image(file):
            reasons[name] = reason or NO_IMAGE
    images = {name: file for name, file in found.items() if name not in reasons}
    reasons |= selection.unwanted(root, images, exclude, without)
    places = layouts.places((name for name in images if name not in reasons), pattern) | reasons
    data = selection.assembled(text(Path(root.resolve().name)), found, places)
    selection.require_images(
        data,
        f"{path}: found no images as class/image or class/object/image. For classes in the files' "
        "names, give a pattern; for classes in a table, give that file."
        if pattern is None
        else f"{path}: found no images whose names match the pattern {pattern}",
    )
    data = selection.without_masks(data, per_class)
    data = replace(data, has_objects=bool(any(data.groups != data.names)))  # masks/ was no object
    return grouped(selection.checked(data, white))


def loose(places: Sequence[str | Path], white: float | None = None) -> Dataset:
    """List unlabelled images, and check that all decode.

    Parameters
    ----------
    places : sequence of str or Path
        Files, and folders to search at every depth.
    white : float, optional
        The white level of the dataset that they are to be compared with, if it has one.

    Returns
    -------
    Dataset
        Its labels are empty, and its names are the paths as given.
    """
    given = [Path(place).expanduser() for place in selection.several(places)]
    found: dict[str, Path] = {}
    uses: dict[str, Place | str] = {}
    for place in given:
        for file, reason in walk(place) if place.is_dir() else [(place, "")]:
            if not (reason or file == place or is_image(file) or starts_as_image(file)):
                reason = NO_IMAGE
            found[printable(file)] = file.absolute()
            uses[printable(file)] = reason or Place("")
    data = selection.assembled("queries", found, uses)
    selection.require_images(data, f"found no images in {', '.join(map(str, given))}")
    if any(place.is_dir() for place in given):
        data = selection.without_masks(data)
    return selection.checked(data, white)
