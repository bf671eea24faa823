"""Files of more than 8 bits, TIFF's many forms, and metadata that must not stop a run."""

import struct
import subprocess
import sys

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, PngImagePlugin

import lif
from lif.datasets import folder, loose
from lif.workbench.findings import findings


@pytest.fixture
def tiff(tmp_path):
    def write(values, name="x.tif", **options):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        tifffile.imwrite(tmp_path / name, values, **options)
        return tmp_path / name

    return write


def twelve(values):
    return values.astype(np.uint16) * 16


def test_one_white_level_serves_grey_colour_dark_and_queries(tiff, pixels, tmp_path):
    colour, dark = pixels(), pixels()[..., 0] // 8
    hot = twelve(colour[..., 1])
    hot[::9, ::9] = hot[20:23, 20:23] = 65535
    tiff(twelve(colour), "set/a/colour.tif")
    tiff(twelve(dark), "set/a/dark.tif")
    tiff(hot, "set/a/hot.tif")
    cv2.imwrite(str(tmp_path / "set/a/png.png"), twelve(pixels("png"))[..., ::-1])
    cv2.imwrite(str(tmp_path / "set/a/ppm.ppm"), twelve(pixels("ppm"))[..., ::-1])
    data = folder(tmp_path / "set")
    assert findings(data)[1:] == ["White level of the 5 images of more than 8 bits: 4095"]
    wanted = colour, dark, np.where(hot > 4095, 255, colour[..., 1]), pixels("png"), pixels("ppm")
    for i, image in enumerate(wanted):
        assert (data.image(i) == np.atleast_3d(image)).all()
    query = tiff(twelve(dark))
    assert ((data + loose([query])).image(-1) == dark[..., None]).all()
    assert (loose([query], data.white).image(0) == dark[..., None]).all()


def test_a_set_white_level_changes_only_deep_images(tiff, tree, pixels):
    root = tree("a/plain.png")
    plain = folder(root, white=100)
    assert plain.white is None
    both = plain + loose([tiff(twelve(pixels()), "photos/a/deep.tif")])
    assert (both.image(1) == pixels()).all()
    usual, dim = folder(root), folder(root, white=65535)
    assert (dim.image(0) == pixels() // 16).all()
    assert "1 are nearly black" in findings(dim)[2]
    assert "clipped: a/deep.tif" in findings(folder(root, white=1000))[2]
    assert dim.pictures[0].key() != usual.pictures[0].key()
    assert dim.pictures[1].key() == plain.pictures[0].key()
    with pytest.raises(lif.LifError, match="white must be"):
        folder(root, white=0)


def test_floats_from_0_to_1_keep_their_scale_among_counts(tiff, pixels, tmp_path):
    tiff(twelve(pixels()), "a/counts.tif")
    tiff(np.float32(pixels() / 255), "a/floats.tif", photometric="rgb")
    data = folder(tmp_path)
    assert (data.image(0) == pixels()).all()
    assert (data.image(1) == pixels()).all()


@pytest.mark.parametrize(
    "store, options",
    [
        (np.uint8, {"compression": "lzw"}),
        (np.uint8, {"tile": (16, 16), "bigtiff": True, "compression": "zstd"}),
        (np.uint8, {"description": '<?xml version="1.0"?><OME><broken></OME>', "metadata": None}),
        (twelve, {"byteorder": ">", "compression": "lzw", "predictor": True}),
        (twelve, {"photometric": "minisblack", "planarconfig": "contig"}),
        (np.float64, {"photometric": "rgb"}),
        (lambda p: np.int32(p) * 4, {"photometric": "rgb"}),
        (lambda p: p.transpose(2, 0, 1), {"photometric": "rgb", "planarconfig": "separate"}),
        (lambda p: p.transpose(2, 0, 1), {"imagej": True, "metadata": {"axes": "CYX"}}),
        (
            lambda p: twelve(p).transpose(2, 0, 1),
            {"ome": True, "photometric": "minisblack", "metadata": {"axes": "CYX"}},
        ),
        (lambda p: np.stack([p, 255 - p]), {"photometric": "rgb"}),
        (lambda p: np.dstack([p, p[..., 0]]), {"photometric": "rgb", "extrasamples": [0]}),
    ],
)
def test_tiffs_of_one_picture(store, options, tiff, pixels):
    np.testing.assert_array_equal(lif.read_image(tiff(store(pixels()), **options)), pixels())


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_packed_bits(bits, tiff, pixels):
    values = (twelve(pixels()) * 16).astype(">u2").reshape(-1, 1)
    packed = np.packbits(np.unpackbits(values.view(np.uint8), axis=1)[:, :bits])
    strip = iter([bytes(imagecodecs.lzw_encode(packed))])
    path = tiff(strip, shape=(48, 64, 3), dtype="u2", compression="lzw", rowsperstrip=48)
    with tifffile.TiffFile(path, mode="r+") as file:
        file.pages.first.tags["BitsPerSample"].overwrite((bits,) * 3)
    np.testing.assert_array_equal(lif.read_image(path), pixels())


@pytest.mark.parametrize("mode", ["1", "P", "LA", "YCbCr", "LAB"])
def test_tiff_s_colour_spaces_as_pillow_has_them(mode, pixels, tmp_path):
    stored = Image.fromarray(pixels()).convert(mode)
    stored.save(tmp_path / "x.tif")
    np.testing.assert_array_equal(lif.read_image(tmp_path / "x.tif"), stored.convert("RGB"))


def test_jpeg_inverted_and_premultiplied_tiffs(tiff, pixels):
    colour, grey = pixels(), pixels()[..., :1]
    jpeg = tiff(colour, compression="jpeg", compressionargs={"level": 99})
    assert np.abs(lif.read_image(jpeg).astype(int) - colour).mean() < 6
    assert (lif.read_image(tiff(255 - grey[..., 0], photometric="miniswhite")) == grey).all()
    layer = np.full((8, 8, 4), 255, np.uint8)
    layer[4:] = 100, 0, 0, 100  # pure red, at 100 / 255
    assert lif.read_image(tiff(layer, extrasamples=[1]))[7, 0].tolist() == [178, 78, 78]


@pytest.mark.parametrize(
    "store, options, message",
    [
        (lambda g: np.dstack([twelve(g)] * 13), {"planarconfig": "contig"}, "13 bands of uint16"),
        (lambda g: np.stack([g] * 3), {}, "3 pages with 1 band of uint8"),
        (lambda g: np.stack([g] * 3), {"imagej": True, "metadata": {"axes": "ZYX"}}, "axes ZYX"),
        (lambda g: np.stack([g] * 5), {"imagej": True, "truncate": True}, "5 pages"),
        (lambda g: np.int16(g) * 8 - 1000, {}, "1 band of int16 from -"),
        (np.complex64, {}, "1 band of complex64"),
        (lambda g: np.dstack([g] * 4), {"photometric": "rgb"}, "4 bands of uint8.*infrared"),
        (lambda g: twelve(np.dstack([g] * 4)), {"photometric": "rgb"}, "4 bands of uint16.*alpha"),
    ],
)
def test_what_is_no_picture_is_refused_with_its_bands(store, options, message, tiff, pixels):
    grey = pixels()[..., 0] // 2
    grey[0, 0] = 255
    with pytest.raises(lif.LifError, match=f"x.tif: .*{message}"):
        lif.read_image(tiff(store(grey), **{"photometric": "minisblack", **options}))


@pytest.mark.parametrize("options", [{}, {"compression": "lzw"}, {"compression": "jpeg"}])
def test_a_cut_tiff_is_refused(options, tiff, pixels):
    path = tiff(pixels(), **options)
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(lif.LifError, match="cut short"):
        lif.read_image(path)


@pytest.mark.filterwarnings("ignore:.*EXIF")
@pytest.mark.parametrize("case", ["odd tag", "no exif", "profile", "text", "cmyk"])
def test_metadata_never_stops_a_run(case, pixels, tmp_path):
    tags = struct.pack("<HHII", 274, 3, 1, 3) + struct.pack("<HHI4s", 282, 2, 3, b"72")
    upside_down = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + tags + bytes(4)
    (text := PngImagePlugin.PngInfo()).add_text("notes", "x" * 2_000_000, zip=True)
    image = Image.fromarray(pixels())
    stored, form, options = {
        "odd tag": (image.rotate(180), "JPEG", {"exif": upside_down}),
        "no exif": (image, "PNG", {"exif": b"Exif\0\0nonsense"}),
        "profile": (image, "PNG", {"icc_profile": bytes(1_500_000)}),
        "text": (image, "PNG", {"pnginfo": text}),
        "cmyk": (image.convert("CMYK"), "JPEG", {"icc_profile": b"nonsense"}),
    }[case]
    stored.save(tmp_path / "x", form, quality=98, subsampling=0, **options)
    assert np.abs(lif.read_image(tmp_path / "x").astype(int) - pixels()).mean() < 2


def test_importing_changes_nothing_in_pillow():
    script = (
        "import sys, warnings, lif.datasets; from PIL import Image;"
        "print('HEIF' in Image.OPEN, 'Bomb' in str(warnings.filters), 'tifffile' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"False"] * 3
