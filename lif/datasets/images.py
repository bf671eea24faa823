"""Decoding: any ordinary image file becomes an upright 8-bit RGB array."""

import io
import os
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from lif.datasets.levels import Deep, bands, shared
from lif.errors import LifError

MAX_SIDE = 640  # pixels; the paper's largest image has 566
MAX_PIXELS = 150_000_000
BACKDROP = (128, 128, 128)  # behind transparency: black and white objects both show on it
SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg"}
    | {".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
)
JPEG, PNG, TIFF = b"\xff\xd8\xff", b"\x89PNG\r\n\x1a\n", (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
PNG_CHUNKS = {b"IHDR", b"PLTE", b"tRNS", b"eXIf", b"IDAT", b"IEND"}  # all that a picture needs
UPRIGHT = {  # what undoes each EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def read_image(
    path: str | Path, max_side: int = MAX_SIDE, white: float | None = None
) -> np.ndarray:
    """Return the picture in a file, upright.

    Parameters
    ----------
    path : str or Path
    max_side : int
        A larger picture is shrunk until its longer side has this many pixels.
    white : float, optional
        The value that is white, if the file has more than 8 bits. By default it comes from this
        file alone; `Dataset.image` uses one for the whole dataset.

    Returns
    -------
    (h, w, 3) uint8, RGB
    """
    return decode(Path(path), max_side, white)[0]


def decode(path: Path, max_side: int, white: float | None) -> tuple[np.ndarray, float]:
    """Return `read_image`'s picture, and the file's own white level: 0 if it has 8 bits."""
    try:
        with path.open("rb") as file:
            image, orientation = _open(path, file)
            level, kind = 0.0, "uint8"
            if isinstance(image, Deep):
                level, kind = image.level(), str(image.values.dtype)
                image = image.scaled(shared(white or level, level))
            scale = min(max_side / max(image.size), 1)
            width, height = (max(1, round(side * scale)) for side in image.size)
            image.draft(None, (2 * width, 2 * height))  # JPEG can decode at a smaller size
            image = _rgb(image, kind).resize((width, height), Image.Resampling.LANCZOS)
            if orientation in UPRIGHT:
                image = image.transpose(UPRIGHT[orientation])
            return np.array(image), level
    except Image.DecompressionBombError as error:
        limit = MAX_PIXELS // 10**6
        raise LifError(f"{path}: more than {limit} megapixels; scale it down") from error
    except UnidentifiedImageError as error:
        raise LifError(f"{path}: not an image, or an empty file") from error
    except Exception as error:  # decoders raise many kinds
        raise LifError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def starts_as_image(path: Path) -> bool:
    """Say whether a file's first bytes are those of a photograph's format, whatever its name."""
    if not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        start = file.read(16)
    if start.startswith(TIFF):
        return not path.suffix  # with another name, it is a camera's raw file
    brands = b"WEBP", b"avif", b"heic", b"heix", b"mif1"
    return start.startswith((JPEG, PNG, b"GIF87a", b"GIF89a")) or start[8:12] in brands


def _open(path: Path, file: IO[bytes]) -> tuple[Image.Image | Deep, Any]:
    """Return the picture as it is stored, and its orientation tag."""
    start = file.read(32)
    file.seek(0)
    if start.startswith(TIFF):
        from lif.datasets.tiff import read_tiff  # slow to import

        return read_tiff(path, MAX_PIXELS)
    # `Image.open` would need HEIF registered for the whole process, and warns at 90 megapixels.
    image: Any
    if start.startswith(JPEG):
        image = JpegImageFile(file)
    elif start.startswith(PNG):
        image = PngImageFile(file := _bare_png(file))
    elif pillow_heif.is_supported(start) and b"avi" not in start:  # AVIF is Pillow's
        image = pillow_heif.HeifImageFile(file)
    else:
        image = Image.open(file)
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    deep = _deep(image, file)
    orientation = None
    with suppress(Exception):  # damaged metadata
        orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation)
    return deep or image, orientation


def _bare_png(file: IO[bytes]) -> IO[bytes]:
    """Return a PNG without its profile and texts, which Pillow refuses if large or damaged."""
    chunks = [file.read(len(PNG))]
    while header := file.read(8):
        size, kind = int.from_bytes(header[:4]), header[4:]
        body = file.read(size + 4)
        if kind == b"eXIf":  # Pillow would meet a late one only after decoding
            chunks.insert(2, header + body)
        elif kind in PNG_CHUNKS:
            chunks.append(header + body)
        if kind == b"IEND":
            break
    return io.BytesIO(b"".join(chunks))


def _deep(image: Any, file: IO[bytes]) -> Deep | None:
    """Return the samples if they have more than 8 bits."""
    if image.mode == "F" or image.mode.startswith("I"):
        return Deep(np.atleast_3d(np.asarray(image)))
    is_deep_png = image.format == "PNG" and image.tile[0].args.endswith(";16B")
    is_deep_ppm = image.format == "PPM" and image.tile[0].args[-1] == 65535
    if not is_deep_png and not is_deep_ppm:
        return None
    file.seek(0)  # of colours, Pillow keeps only the high byte
    values = cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    if values is None:
        raise LifError("the file is damaged or cut short")
    alpha = (values[..., 3] >> 8).astype(np.uint8) if values.shape[2] == 4 else None
    return Deep(values[..., 2::-1], alpha)


def _rgb(image: Image.Image, kind: str) -> Image.Image:
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        with suppress(ImageCms.PyCMSError):  # a damaged profile is as good as none
            source, srgb = io.BytesIO(profile), ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(image, source, srgb, outputMode="RGB") or image
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        _require_opacity(layer, bands(len(image.getbands()), kind))
        image = Image.alpha_composite(Image.new("RGBA", image.size, BACKDROP), layer)
    return image if image.mode == "RGB" else image.convert("RGB")


def _require_opacity(image: Image.Image, content: str) -> None:
    """Refuse an "alpha" that is a measurement: one with only a few saturated pixels, or none."""
    histogram = image.getchannel("A").histogram()
    opaque, visible = sum(histogram[250:]), sum(histogram[1:])
    if opaque <= visible / 50:
        raise LifError(
            f"{content}, of which the last is tagged as alpha, but next to no pixel "
            "is opaque; if that band is infrared or another measurement, save the image without it"
        )
