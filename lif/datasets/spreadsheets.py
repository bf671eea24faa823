"""The rows of a CSV file that lists images, as people and spreadsheets save it."""

import csv
import io
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from lif.datasets.images import SUFFIXES
from lif.datasets.layouts import subset
from lif.errors import LifError, listed

# The names of each column, the likeliest first. An ending such as "name" or "id" may follow.
HEADINGS = {
    "file": ["file", "path", "image", "img", "photo", "picture", "id", "name"],
    "class": ["class", "label", "category", "species", "target"],
    "object": ["object", "group", "specimen", "subject", "patient"],
    "split": ["split", "subset", "set", "partition"],
}
ENDINGS = "", "s", "name", "names", "path", "file", "filename", "label", "id"
DELIMITERS = "\t;|, "  # in a tie, the one that is less likely within a name wins
MAX_BYTES = 200_000_000

Lines = dict[int, list[str]]  # the cells of each line, by its number


class Row(NamedTuple):
    """A line's number, and its cells by meaning. What the table lacks is ""."""

    line: int
    file: str
    label: str
    object: str
    split: str


def read_rows(path: Path, need_class: bool) -> list[Row]:
    """Return the rows below any titles and header."""
    content = _content(path)
    lines = max((_lines(content, delimiter) for delimiter in DELIMITERS), key=_plausibility)
    header, lines = _header(lines)
    if not lines:
        raise LifError(f"{path}: found no rows that name an image and its class")
    width = max(map(len, [header, *lines.values()]))
    header, *rows = (cells + [""] * (width - len(cells)) for cells in [header, *lines.values()])
    cells = list(zip(*rows, strict=True))
    columns = _columns(header, cells)
    if "file" not in columns or (need_class and "class" not in columns):
        raise LifError(
            f"{path}: cannot tell which of the columns {listed(header if any(header) else rows[0])}"
            " hold the files and the classes; head them `file` and `class`"
        )
    chosen = [cells[columns[kind]] if kind in columns else [""] * len(rows) for kind in HEADINGS]
    return _tidied(path, [Row(*row) for row in zip(lines, *chosen, strict=True)])


def _tidied(path: Path, rows: list[Row]) -> list[Row]:
    """Make all spaces in classes and objects plain, and refuse one class spelled in two ways."""
    tidy, spellings = [], dict[str, Row]()
    for row in rows:
        if "\n" in "".join(row[1:]):
            raise LifError(f"{path}: a cell runs over several lines up to line {row.line}")
        row = row._replace(label=" ".join(row.label.split()), object=" ".join(row.object.split()))
        plain = row.label if len(row.label) == 1 else row.label.lower()  # A and a may be letters
        other = spellings.setdefault(plain.removesuffix(".0"), row)
        if other.label != row.label:
            raise LifError(
                f"{path}: line {other.line} has the class {other.label!r} and line {row.line} has "
                f"{row.label!r}; spell them alike, or give them names that differ more"
            )
        tidy.append(row)
    return tidy


def names_image(cell: str) -> bool:
    """Say whether a cell ends as the name of an image does."""
    return cell[cell.rfind(".") :].lower() in SUFFIXES


def _content(path: Path) -> str:
    import charset_normalizer  # slow to import

    try:
        if path.stat().st_size > MAX_BYTES:
            raise LifError(f"{path}: a table may have at most {MAX_BYTES // 10**6} MB")
        content = path.read_bytes()
    except OSError as error:
        raise LifError(f"{path}: {error.strerror}") from error
    encodings = ["utf_8", "utf_16", "cp1252"]
    best = charset_normalizer.from_bytes(content, threshold=99, cp_isolation=encodings).best()
    if best is None or "\0" in str(best):
        raise LifError(f"{path}: not a folder, nor a table in text; save a workbook as CSV UTF-8")
    return unicodedata.normalize("NFC", str(best))


def _lines(content: str, delimiter: str) -> Lines:
    reader = csv.reader(io.StringIO(content, None), delimiter=delimiter, skipinitialspace=True)
    try:
        lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error:  # a cell without end, so this is not the delimiter
        return {}
    return {number: cells for number, cells in lines if any(cells)}


def _plausibility(lines: Lines) -> tuple[int, int]:
    """Count the lines that a delimiter divides: those with an image's name, and all."""
    divided = [cells for cells in lines.values() if len(cells) > 1]
    return sum(any(map(names_image, cells)) for cells in divided), len(divided)


def _heading(cell: str, kind: str) -> int | None:
    """Return how unlikely a heading is for a kind of column, or None if it is not one."""
    usual = [word + ending for word in HEADINGS[kind] for ending in ENDINGS]
    word = re.sub(r"[\W_]", "", cell.lower())
    return usual.index(word) if word in usual else None


def _header(lines: Lines) -> tuple[list[str], Lines]:
    """Return the header, which is empty if there is none, and the lines of data."""
    first = next((n for n, cells in lines.items() if any(map(names_image, cells))), None)
    above = [n for n, cells in lines.items() if n < (first or 50) and sum(map(bool, cells)) > 1]

    def headings(number: int) -> int:
        return sum(any(_heading(c, kind) is not None for c in lines[number]) for kind in HEADINGS)

    number = max(reversed(above), key=headings, default=0)
    if number and (first or headings(number)):
        return lines[number], {n: cells for n, cells in lines.items() if n > number}
    return [], {n: cells for n, cells in lines.items() if first and n >= first}


def _columns(header: list[str], columns: list[tuple[str, ...]]) -> dict[str, int]:
    """Return the index of each kind of column: by its heading, or else by what it holds."""
    found: dict[str, int] = {}
    images = [sum(map(names_image, column)) for column in columns]
    for kind in HEADINGS:
        free = [i for i in range(len(header)) if i not in found.values()]
        if kind == "file" and any(images):
            free = [i for i in free if 2 * images[i] > max(images)]
            found[kind] = free[0]
        ranks = {i: rank for i in free if (rank := _heading(header[i], kind)) is not None}
        if ranks:
            found[kind] = min(ranks, key=ranks.__getitem__)
    rest = [i for i, column in enumerate(columns) if any(column) and i not in found.values()]
    for i in rest:
        kinds = {subset(cell) for cell in columns[i] if cell}
        if "split" not in found and "" not in kinds and ("class" in found or len(rest) > 1):
            found["split"] = i
    rest = [i for i in rest if i not in found.values()]
    if len(rest) > 1:  # row numbers are no classes
        rest = [
            i for i in rest if len(set(columns[i])) < len(columns[i]) or i > found.get("file", 0)
        ]
    if "class" not in found and len(rest) in ([1] if any(header) else [1, 2]):
        found |= zip(["class", "object"], rest, strict=False)
    return found
