"""What a file's path says: its class, and perhaps its object and its subset."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from lif.errors import LifError, listed

SUBSETS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation", "validate", "dev", "eval"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}
SUBSET = re.compile(  # as in "Training", "test_set", "val2017" and "seg_train"
    rf"(.*[-_. ])?({'|'.join(SUBSETS)})[-_. ]?(set|data|dataset|images|imgs|split)?[-_. ]?\d*"
)
IMAGE_FOLDERS = {"image", "images", "img", "imgs", "jpegimages", "photos", "pictures", "data"}
MASK_FOLDERS = {"mask", "masks", "labels", "annotations", "gt", "ground_truth"}

Folders = dict[str, list[str]]  # by a file's name, the folders above it that are not yet explained


class Place(NamedTuple):
    """Where an image belongs. What is not known is ""."""

    label: str
    object: str = ""
    subset: str = ""


def subset(word: str) -> str:
    """Return "train", "validation" or "test" for any usual spelling of one, and else ""."""
    match = SUBSET.fullmatch(word.lower())
    return SUBSETS[match[2]] if match else ""


def places(names: Iterable[str], pattern: str | None) -> dict[str, Place | str]:
    """Return the place of each image of a folder, or the reason why it has none."""
    folders = {name: name.split("/")[:-1] for name in names}
    # The files that `_unwrapped` drops keep this reason.
    found: dict[str, Place | str] = dict.fromkeys(folders, "in a folder of masks")
    folders, subsets = _unwrapped(folders, 0), {}
    if (level := _divided_at(folders, need_classes=pattern is None)) is not None:
        subsets = {name: subset(_at(parts, level)) for name, parts in folders.items()}
        found |= {name: "outside the subsets' folders" for name in folders if not subsets[name]}
        folders = {name: _without(parts, level) for name, parts in folders.items() if subsets[name]}
    for name, parts in _unwrapped(_unwrapped(folders, 0), 1).items():
        place = Place(_at(parts, 0), _at(parts, 1), subsets.get(name, ""))
        if pattern is not None:
            found[name] = matched(pattern, name, place._replace(object=""))
        elif not parts:
            found[name] = "in no class's folder"
        else:
            found[name] = place if len(parts) <= 2 else "deeper than class/object/"
    return found


def matched(pattern: str, name: str, place: Place) -> Place | str:
    """Return `place` with the class, and any object, that a pattern finds in a file's name."""
    try:
        match = re.search(pattern, name if "/" in pattern else name.rpartition("/")[2])
    except re.error as error:
        raise LifError(f"pattern {pattern} is no regular expression: {error}") from error
    if match:
        named = match.groupdict("")
        others = [
            n for n in range(1, match.re.groups + 1) if n != match.re.groupindex.get("object")
        ]
        if label := named.get("class", match[others[0] if others else 0]):
            return Place(label, named.get("object", place.object), place.subset)
    return "does not match the pattern"


def _at(parts: list[str], level: int) -> str:
    return parts[level] if level < len(parts) else ""


def _without(parts: list[str], level: int) -> list[str]:
    return parts[:level] + parts[level + 1 :]


def _unwrapped(folders: Folders, level: int) -> Folders:
    """Skip a level that only says "images", and drop the folders of masks at that level."""
    words = {_at(parts, level).lower() for parts in folders.values()} - {""}
    if not words & IMAGE_FOLDERS or not words <= IMAGE_FOLDERS | MASK_FOLDERS:
        return folders
    if level == 0 and (len(words & IMAGE_FOLDERS) > 1 or max(map(len, folders.values())) < 2):
        return folders  # they are classes
    return {
        name: _without(parts, level)
        for name, parts in folders.items()
        if _at(parts, level).lower() not in MASK_FOLDERS
    }


def _divided_at(folders: Folders, need_classes: bool) -> int | None:
    """Return the level of folders, if any, that names the subsets: above or below the classes."""
    for level in (0, 1):
        words = {_at(parts, level).lower() for parts in folders.values()} - {""}
        matches = [match for word in words if (match := SUBSET.fullmatch(word))]
        kinds, prefixes = {SUBSETS[match[2]] for match in matches}, {match[1] for match in matches}
        has_others = len(matches) < len(words)
        if len(kinds) < 2:  # "train" among other folders is a class, and so is "freight_train"
            is_divided = len(words) == 1 and words <= set(SUBSETS)
        else:
            is_divided = len(prefixes) == 1 and not (level and has_others)
        if not is_divided:
            continue
        depth = max(len(parts) for parts in folders.values() if subset(_at(parts, level)))
        if depth > 1 or not need_classes:
            return level
        if len(kinds) > 1 and not has_others:
            raise LifError(
                f"{listed(sorted(words))} hold no folders of classes; "
                "give a pattern that finds the class in a file's name, or a table"
            )
    return None
