"""Hits, merges and time of the search for copies.

    python -m benchmarks.copies FOLDER ... [--pattern "*.jpg"] [--sheets DIR]

Every image under a folder is taken, whatever the layout. The folder is searched as it is, which
gives the merges and the time, and then with planted copies, which gives the hits. A merge need
not be false, since public datasets hold copies: `--sheets` draws a sample of them to look at.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageEnhance, ImageOps

from lif.datasets import Dataset
from lif.datasets.copies import grouped
from lif.datasets.images import SUFFIXES


def brightened(image, random):
    return ImageEnhance.Brightness(image).enhance(random.uniform(1.1, 1.3))


def turned(image, random):
    return image.rotate(random.uniform(2, 12) * random.choice([-1, 1]), Image.Resampling.BICUBIC)


def cropped(image, random):
    size = random.uniform(0.8, 0.95, 2) * image.size
    corner = random.uniform(0, image.size - size)
    return image.crop(tuple(np.round([*corner, *(corner + size)])))


EDITS = {  # the edit, and the JPEG quality that the copy is saved with
    "saved": (lambda image, _: image, 60),
    "halved": (lambda image, _: image.reduce(2), 70),
    "brightened": (brightened, 85),
    "mirrored": (lambda image, _: ImageOps.mirror(image), 85),
    "turned": (turned, 85),
    "cropped": (cropped, 85),
}


def dataset(paths):
    """Return images as one class, so that only their pixels can join them."""
    names = np.array([str(path) for path in paths])
    return Dataset("images", paths, names, np.full(len(paths), "all"), names)


def merges(data):
    """Return the families of a dataset as it is, and what they took."""
    start = time.process_time()
    for picture in data.pictures:
        picture.key()
        picture.read()
    decoded = time.process_time()
    families = grouped(data).families
    searched = time.process_time()
    grouped(data)
    pace = 1000 / len(data)
    sizes = pd.Series(families).value_counts()
    folders = pd.Series([path.parent for path in data.paths]).groupby(families).nunique()
    return families, {
        "images": len(data),
        "merged": len(data) - len(sizes),
        "largest family": sizes.max(),
        "families across folders": (folders > 1).sum(),
        "ms per image, beside decoding": round((searched - decoded - (decoded - start)) * pace, 1),
        "ms per image, cached": round((time.process_time() - searched) * pace, 2),
    }


def hits(data, count, scratch):
    """Plant `count` copies of each kind, each of another image, and return the per cent found."""
    random = np.random.default_rng(0)
    sources = random.permutation(len(data))[: count * len(EDITS)]
    kinds, paths = np.resize(list(EDITS), len(sources)), []
    for source, kind in zip(sources, kinds, strict=True):
        edit, quality = EDITS[kind]
        paths.append(scratch / f"{source}.jpg")
        edit(Image.fromarray(data.image(source)), random).save(paths[-1], quality=quality)
    families = grouped(dataset(data.paths + paths)).families
    found = families[sources] == families[len(data) :]
    return {kind: round(100 * found[kinds == kind].mean()) for kind in EDITS}


def sheet(data, families, path, most=40, side=128):
    """Draw a random sample of the merged images, each beside the first of its family."""
    merged = np.random.default_rng(0).permutation(np.flatnonzero(families != data.names))[:most]
    page = Image.new("RGB", (5 * (2 * side + 8), (len(merged) // 5 + 1) * (side + 8)), "white")
    for place, index in enumerate(merged):
        row, column = divmod(place, 5)
        for half, shown in enumerate([data.names.tolist().index(families[index]), index]):
            picture = Image.fromarray(data.image(shown)).resize((side, side))
            page.paste(picture, (column * (2 * side + 8) + half * side, row * (side + 8)))
    path.parent.mkdir(parents=True, exist_ok=True)
    page.save(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--pattern", default="*", help="the file names to take")
    parser.add_argument("--planted", default=50, type=int, help="copies of each kind")
    parser.add_argument("--sheets", type=Path, help="a folder for pictures of merged pairs")
    options, results = parser.parse_args(), {}
    for folder in options.folders:
        paths = sorted(folder.absolute().rglob(options.pattern))
        data = dataset([path for path in paths if path.suffix.lower() in SUFFIXES])
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["LIF_CACHE"] = scratch
            families, results[folder] = merges(data)
            if options.planted:
                results[folder] |= hits(data, options.planted, Path(scratch))
            if options.sheets:
                sheet(data, families, options.sheets / f"{folder.name}.png")
    print(pd.DataFrame(results).to_string(float_format="{:g}".format))


if __name__ == "__main__":
    main()
