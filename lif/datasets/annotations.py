"""Masks that lie beside their photographs: found by name, and confirmed by their pixels."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from lif._runtime import cache
from lif._runtime.keys import key
from lif.datasets.layouts import IMAGE_FOLDERS, MASK_FOLDERS
from lif.datasets.pictures import Picture
from lif.errors import LifError

MARK = re.compile(r"([-_. ](mask|gt|seg|segmentation|label|map)s?)([-_]\d+)?$", re.IGNORECASE)
LOSSLESS = [".tiff", ".tif", ".pgm", ".bmp", ".pbm", ".gif", ".png"]  # the likeliest mask last
MASKS = MASK_FOLDERS | {"maps"}
FLAT = 0.15  # a mask changes at fewer than this share of its pixels


def suspects(paths: Iterable[Path]) -> dict[Path, Path]:
    """Return the files that are named like another's mask, each with that other file."""
    namesakes = defaultdict(list)
    for path in paths:
        is_plain = path.parent.name.lower() in IMAGE_FOLDERS | MASKS
        folder = path.parent.parent if is_plain else path.parent
        namesakes[folder, MARK.sub("", path.stem)].append(path)
    found: dict[Path, Path] = {}
    for group in namesakes.values():
        photograph, *others = sorted(group, key=_suspicion)
        found |= {path: photograph for path in others if _suspicion(path) > _suspicion(photograph)}
    return found


def _suspicion(path: Path) -> tuple[bool, int]:
    is_marked = bool(MARK.search(path.stem)) or path.parent.name.lower() in MASKS
    suffix = path.suffix.lower()
    return is_marked, LOSSLESS.index(suffix) if suffix in LOSSLESS else -1


def is_mask(pair: tuple[Path, Path]) -> bool:
    """Say whether the first file is made of flat areas, and the second much less so."""
    mask, photograph = map(Picture, pair)

    def compare() -> np.ndarray:
        edges = _changes(mask)
        return np.array(edges < FLAT and edges < _changes(photograph) / 2)

    try:
        return bool(cache.cached(f"masks/{key(mask.key(), photograph.key(), FLAT)}", compare))
    except LifError:  # a broken file is reported with the other broken ones
        return False


def _changes(picture: Picture) -> float:
    """Return the share of values that differ from the one above."""
    pixels = picture.read()
    return np.count_nonzero(pixels[1:] != pixels[:-1]) / pixels.size
