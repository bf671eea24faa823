import io
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image

import lif

pillow_heif.register_heif_opener()  # for writing


@pytest.fixture
def photo(pixels):
    return Image.fromarray(pixels()).resize((160, 110), Image.Resampling.BICUBIC)


def encoded(picture, form, **options):
    picture.save(buffer := io.BytesIO(), form, **options)
    return buffer.getvalue()


def read(content, folder):
    (path := folder / "größe [1].JPG").write_bytes(content)
    return lif.read_image(path).astype(int)


@pytest.mark.parametrize(
    "mode, form",
    [("RGB", form) for form in ("PNG", "JPEG", "WEBP", "HEIF", "AVIF", "BMP", "TIFF")]
    + [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("RGBA", "PNG"), ("P", "PNG"), ("P", "GIF")],
)
def test_forms_and_modes(photo, mode, form, tmp_path):
    stored = photo.quantize() if mode == "P" else photo.convert(mode)
    options = {} if form == "TIFF" else {"quality": 98}
    assert (
        np.abs(read(encoded(stored, form, **options), tmp_path) - stored.convert("RGB")).mean() < 3
    )


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF"])
@pytest.mark.parametrize("zoom", [1, 5])
def test_a_turned_photograph_is_set_upright(photo, form, zoom, tmp_path):
    photo = photo.resize((zoom * photo.width, zoom * photo.height))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    turned = encoded(
        photo.transpose(Image.Transpose.ROTATE_90),
        form,
        exif=exif.tobytes() if form == "HEIF" else exif,
    )
    found, clean = read(turned, tmp_path), read(encoded(photo, "PNG"), tmp_path)
    assert found.shape == clean.shape == ((110, 160, 3) if zoom == 1 else (440, 640, 3))
    assert np.abs(found - clean).mean() < 4


@pytest.mark.parametrize(
    "scale, kind", [(1, np.uint8), (16, np.uint16), (256, np.uint16), (1 / 255, "f")]
)
def test_grey_of_any_depth(photo, scale, kind, tmp_path):
    grey = np.asarray(photo.convert("L"))
    stored = Image.fromarray((grey.astype(float) * scale).astype(kind))
    assert np.abs(read(encoded(stored, "TIFF"), tmp_path) - grey[..., None]).max() <= 1


def test_what_transparency_hides_stays_hidden(photo, tmp_path):
    pixels = np.array(photo.convert("RGBA"))
    pixels[:50, :, 3] = 0
    found = read(encoded(Image.fromarray(pixels), "PNG"), tmp_path)
    assert (found[:50] == 128).all()
    assert (found[50:] == pixels[50:, :, :3]).all()


@pytest.mark.parametrize("form", ["JPEG", "PNG", "BMP", "WEBP", "HEIF"])
@pytest.mark.parametrize("kept", [0, 0.6])
def test_a_cut_file_is_refused_by_name(photo, form, kept, tmp_path):
    content = encoded(photo, form)
    with pytest.raises(lif.LifError, match="größe"):
        read(content[: int(kept * len(content))], tmp_path)


@pytest.mark.parametrize("side", [12_500, 60_000])
def test_too_many_pixels_are_refused_from_the_header(photo, side, tmp_path):
    content = bytearray(encoded(photo, "PNG"))
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    with pytest.raises(lif.LifError, match="150 megapixels"):
        read(content, tmp_path)
