"""Decoding: any ordinary image file becomes an upright 8-bit RGB array."""

import io
import warnings
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from lif.errors import LifError

MAX_SIDE = 640  # pixels; the paper's largest image has 566
MAX_PIXELS = 150_000_000
BACKDROP = (128, 128, 128)  # behind transparency: black and white objects both show on it
SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg"}
    | {".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
)
TOO_LARGE = f"more than {MAX_PIXELS // 10**6} megapixels; scale it down"

pillow_heif.register_heif_opener()
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # MAX_PIXELS rules


def read_image(path: str | Path, max_side: int = MAX_SIDE) -> np.ndarray:
    """Return the picture in a file as (h, w, 3) uint8, shrunk to fit within `max_side`."""
    try:
        with Path(path).open("rb") as file, Image.open(file) as image:
            if image.width * image.height > MAX_PIXELS:
                raise LifError(TOO_LARGE)
            scale = max_side / max(image.size)
            size = [max(1, round(side * min(scale, 1))) for side in image.size]
            wide = image.width >= image.height
            image.draft(None, (2 * size[0], 2 * size[1]))  # JPEG can decode at a smaller size
            ImageOps.exif_transpose(image, in_place=True)
            width, height = size if (image.width >= image.height) == wide else size[::-1]
            return np.array(_rgb(image).resize((width, height), Image.Resampling.LANCZOS))
    except Image.DecompressionBombError as error:
        raise LifError(f"{path}: {TOO_LARGE}") from error
    except UnidentifiedImageError as error:
        raise LifError(f"{path}: not an image, or an empty file") from error
    except Exception as error:  # decoders raise many kinds
        raise LifError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def _rgb(image: Image.Image) -> Image.Image:
    if image.mode == "F" or image.mode.startswith("I"):  # Pillow would clip these
        values = np.asarray(image)
        whites = [1] if image.mode == "F" else [255, 4095, 65535]  # cameras store 12 bits in 16
        fits = [white for white in whites if values.min() >= 0 and values.max() <= white]
        if not fits:
            raise LifError(f"its values are not within 0 to {whites[-1]}; save it with 8 bits")
        image = Image.fromarray((values * np.float32(255.999 / fits[0])).astype(np.uint8))
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        srgb = ImageCms.createProfile("sRGB")
        return (
            ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
        )
    if image.has_transparency_data:
        backdrop = Image.new("RGBA", image.size, BACKDROP)
        image = Image.alpha_composite(backdrop, image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
