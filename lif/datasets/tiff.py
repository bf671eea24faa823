"""TIFF files, as cameras, microscopes and satellites' software write them."""

from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import Image
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from lif.datasets.levels import Deep, bands
from lif.errors import LifError

# Pillow's mode and the number of bands, for the colour spaces that it converts to RGB.
SPACES = {
    PHOTOMETRIC.SEPARATED: ("CMYK", 4),
    PHOTOMETRIC.YCBCR: ("YCbCr", 3),
    PHOTOMETRIC.CIELAB: ("LAB", 3),
}
GREYS = PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE
ORIENTATION, PROFILE = 274, 34675  # tags
ADVICE = "save one plane of one to three bands"


def read_tiff(path: Path, max_pixels: int) -> tuple[Image.Image | Deep, Any]:
    """Return a file's picture, and its orientation tag."""
    with tifffile.TiffFile(path, _multifile=False) as file:
        if not file.pages:
            raise LifError("holds no picture; it may be cut short")
        first = file.pages.first
        if first.imagewidth * first.imagelength > max_pixels:
            raise Image.DecompressionBombError
        if first.samplesperpixel > 5 or first.imagedepth > 1 or str(first.dtype).startswith("comp"):
            raise _refusal(first)
        values = np.concatenate([_samples(page) for page in _planes(file)], axis=2)
        return _picture(values, first), first.tags.valueof(ORIENTATION)


def _refusal(page: Any) -> LifError:
    space = getattr(page.photometric, "name", page.photometric)
    count = page.samplesperpixel * page.imagedepth
    return LifError(f"{bands(count, page.dtype)} ({space}), which is no picture; {ADVICE}")


def _planes(file: Any) -> list[Any]:
    """Return the pages that make the picture: one, or its channels. Previews do not count."""
    first = file.pages.first
    pages = [page for page in file.pages if page.shape == first.shape]
    count = len(pages)
    if count == 1 and not file.is_imagej:  # ImageJ may hold a whole stack behind one page
        return pages
    series = file.series[0]
    count = max(count, series.size // first.size)
    axes = set(series.axes) - set("YXS")
    if count == 1 or (axes == {"C"} and count == len(pages) and count * first.samplesperpixel <= 3):
        return pages
    if first.samplesperpixel >= 3 and not axes & set("CTZ"):  # colour pages, as in a document
        return pages[:1]
    raise LifError(
        f"{count} pages with {bands(first.samplesperpixel, first.dtype)} each (axes "
        f"{series.axes}), which is no single picture; {ADVICE}, or tag the pages as channels"
    )


def _samples(page: Any) -> np.ndarray:
    """Return a page as (h, w, bands), however it is stored."""
    ends = (start + size for start, size in zip(page.dataoffsets, page.databytecounts, strict=True))
    if max(ends) > page.parent.filehandle.size:
        raise LifError("the file is cut short")
    values = page.asarray(squeeze=False, maxworkers=1)  # (planes, depth, h, w, samples)
    return np.concatenate(values[:, 0], axis=2)


def _picture(values: np.ndarray, page: Any) -> Image.Image | Deep:
    space = page.photometric
    if space == PHOTOMETRIC.YCBCR and page.compression in (6, 7):  # JPEG decodes to RGB
        space = PHOTOMETRIC.RGB
    full = 1.0 if values.dtype.kind == "f" else 2 ** int(np.max(page.bitspersample)) - 1
    alpha = None
    if page.extrasamples and page.extrasamples[-1] != EXTRASAMPLE.UNSPECIFIED:
        values, alpha = values[..., :-1], _bytes(values[..., -1], full)
        if page.extrasamples[-1] == EXTRASAMPLE.ASSOCALPHA:  # the colours are multiplied by it
            values = (values * 255.0 / alpha.clip(1)[..., None]).clip(0, full).astype(values.dtype)
    count = values.shape[2]
    if space in SPACES and SPACES[space][1] == count:
        size = values.shape[1::-1]
        image = Image.frombytes(SPACES[space][0], size, _bytes(values, full).tobytes())
        image.info["icc_profile"] = page.tags.valueof(PROFILE)
        return image
    if space == PHOTOMETRIC.PALETTE and count == 1:
        palette = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
        values, full = palette.astype(np.uint8)[values[..., 0].astype(int)], 255
    elif space == PHOTOMETRIC.RGB and count in (3, 4):
        values = values[..., :3]
    elif space not in GREYS or count > 3:
        raise _refusal(page)
    elif space == PHOTOMETRIC.MINISWHITE:
        values = ~values if values.dtype == bool else full - values
    if values.shape[2] == 2:  # two channels show as red and green
        values = np.pad(values, [(0, 0), (0, 0), (0, 1)])
    picture = Deep(values, alpha)
    return picture.scaled(full) if values.dtype in (bool, np.uint8) else picture


def _bytes(values: np.ndarray, full: float) -> np.ndarray:
    return (values * np.float32(255 / full)).round().clip(0, 255).astype(np.uint8)
