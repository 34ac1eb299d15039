import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms

from core import Box, RackmatchError
from core.photos.photo import MAX_BYTES, Photo, read_photo
from tests.photos.forms import FORMS, STORED_AS, oriented, saved, sixteen_bit

COLOURS = np.array([[(200, 30, 30), (30, 200, 30)], [(30, 30, 200), (220, 220, 30)]], np.uint8)
QUADRANTS = Image.fromarray(COLOURS).resize((64, 96), Image.Resampling.NEAREST)


def assert_quadrants(photo):
    assert photo.size == (64, 96)
    np.testing.assert_allclose(photo.pixels()[24::48, 16::32], COLOURS, atol=8)
    np.testing.assert_allclose(
        photo.pixels(Box(40, 8, 56, 40), (2, 2))[0, 0], COLOURS[0, 1], atol=8
    )


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_same_picture(form):
    photo = Photo(FORMS[form](QUADRANTS))
    assert_quadrants(photo)
    assert_quadrants(photo.for_storage())


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF"])
@pytest.mark.parametrize("orientation", STORED_AS)
def test_every_orientation_reads_upright(orientation, form):
    data = oriented(QUADRANTS, orientation, form)
    assert_quadrants(Photo(data))
    assert_quadrants(read_photo(Image.open(io.BytesIO(data))))


@pytest.mark.parametrize("tag", [0x011A, 0x0128, 0x0213])
def test_a_tag_of_the_wrong_type_does_not_matter(tag):
    entries = struct.pack("<HHII", 0x0112, 3, 1, 6) + struct.pack("<HHI4s", tag, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + entries + bytes(4)
    data = saved(QUADRANTS.transpose(STORED_AS[6]), "JPEG", exif=exif, quality=95)
    assert_quadrants(Photo(data).for_storage())
    assert_quadrants(read_photo(Image.open(io.BytesIO(data))))


def test_a_turned_heic_is_turned_once():
    assert_quadrants(read_photo(Path(__file__).with_name("quadrants_turned.heic")))


def test_a_wrong_extension_and_any_script_do_not_matter(tmp_path):
    (tmp_path / "ワンピース.JPG").write_bytes(saved(QUADRANTS, "PNG"))
    assert_quadrants(read_photo(tmp_path / "ワンピース.JPG"))


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_is_white(mode):
    options = {"transparency": 0} if mode == "P" else {}
    assert (Photo(saved(Image.new(mode, (16, 16)), "PNG", **options)).pixels() == 255).all()


def test_sixteen_bit_grey_is_not_clipped():
    assert (Photo(sixteen_bit(Image.new("L", (16, 16), 100))).pixels() == 100).all()


def test_a_colour_profile_is_applied():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    blue_first = Image.fromarray(np.asarray(QUADRANTS)[..., ::-1])
    assert_quadrants(Photo(saved(blue_first, "PNG", icc_profile=swapped)))
    assert_quadrants(Photo(saved(QUADRANTS, "PNG", icc_profile=b"not a profile")))


def test_reduced_decoding_agrees_with_a_full_one():
    smooth = Image.fromarray(np.random.default_rng(0).integers(0, 256, (12, 9, 3), np.uint8))
    large = smooth.resize((1803, 2405), Image.Resampling.BICUBIC)
    plain = large.crop((301, 500, 1500, 2405)).resize((100, 100), Image.Resampling.BILINEAR)
    fast = Photo(oriented(large, 8)).pixels(Box(301, 500, 1500, 2405), (100, 100))
    assert np.abs(fast - np.asarray(plain, int)).mean() < 2


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP"])
def test_a_stored_photo_loses_its_location(form):
    exif = Image.Exif()
    exif[0x8825] = {18: "secret datum"}
    data = saved(QUADRANTS, form, exif=exif)
    stored = Photo(data).for_storage()
    assert b"secret" in data
    assert b"secret" not in stored.data
    assert stored.for_storage().data == stored.data


def test_metadata_that_pillow_does_not_know_is_not_stored_either():
    plain = saved(QUADRANTS, "JPEG")
    assert Photo(plain).for_storage().data == plain
    for data in (plain[:2] + b"\xff\xeb\x00\x08secret" + plain[2:], plain + b"secret"):
        assert b"secret" not in Photo(data).for_storage().data


@pytest.mark.parametrize("side", [12_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    png = saved(QUADRANTS, "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    with pytest.raises(RackmatchError, match="120 megapixels"):
        Photo(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


def test_too_many_bytes_are_refused(tmp_path):
    with (tmp_path / "film.jpg").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(RackmatchError, match="over 100 MB"):
        read_photo(tmp_path / "film.jpg")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is not a photo"),
        (b"%PDF-1.7", "is not a photo"),
        (saved(QUADRANTS, "JPEG")[:-60], "damaged or incomplete"),
        (saved(Image.new("RGB", (1, 1)), "GIF"), "too small"),
    ],
)
def test_a_bad_file_names_itself_and_the_cause(data, cause):
    with pytest.raises(RackmatchError, match=f"bad.jpg.* {cause}"):
        Photo(data, "bad.jpg").for_storage()


@pytest.mark.filterwarnings("ignore")
@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.sampled_from([form(QUADRANTS) for form in FORMS.values()]), st.randoms())
def test_a_garbled_file_is_read_or_refused(data, random):
    garbled = bytearray(data)
    for _ in range(3):
        garbled[random.randrange(min(len(data), 400))] = random.randrange(256)
    try:
        assert Photo(bytes(garbled)).pixels(size=(8, 8)).shape == (8, 8, 3)
    except RackmatchError as error:
        assert str(error).startswith("photo")
