"""The one photo reader: any supported file becomes upright sRGB on white."""

import base64
import hashlib
import io
import math
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
import pi_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from core.errors import RackmatchError
from core.photos.box import MIN_SIDE, Box

pi_heif.register_heif_opener()
# MAX_PIXELS is enforced below, with a message of its own.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)

Pixels = NDArray[np.uint8]

MAX_BYTES = 100_000_000
MAX_PIXELS = 120_000_000
# Naming the formats keeps Pillow from handing files to rarely used or external decoders.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF", "TIFF", "BMP")
SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".avif", ".heic", ".heif", ".gif"}
    | {".tif", ".tiff", ".bmp"}
)
WORKING_SIDE = 2048
JPEG_REDUCTION = 8
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
QUARTER_TURNS = (5, 6, 7, 8)
HARMLESS_SEGMENTS = (b"JFIF", b"ICC_PROFILE", b"Adobe")
END_OF_JPEG = b"\xff\xd9"


class Photo:
    """An encoded photo, decoded on demand at no more than the size that is needed."""

    def __init__(self, data: bytes, name: str = "photo") -> None:
        self.data = data
        self.name = name
        _check_bytes(len(data), name)
        with self._opened() as image:
            width, height = image.size
            if width * height > MAX_PIXELS:
                raise self._too_many_pixels()
            self._is_jpeg = image.format in ("JPEG", "MPO")
            # Pillow's TIFF reader already gives the upright size.
            turned = image.format != "TIFF" and _orientation(image) in QUARTER_TURNS
        if min(width, height) < MIN_SIDE:
            raise RackmatchError(f"{name}: {width}×{height} pixels is too small to show a product.")
        self.size = (height, width) if turned else (width, height)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def region(self, box: "BoxLike | None" = None) -> Box:
        """The part of `box` that lies on the photo, or all of the photo."""
        try:
            return Box(0, 0, *self.size) if box is None else Box.parse(box).inside(self.size)
        except RackmatchError as error:
            raise RackmatchError(f"{self.name}: {error}") from None

    def pixels(self, box: Box | None = None, size: tuple[int, int] | None = None) -> Pixels:
        """The region in `box`, resized to (width, height), as (height, width, 3) RGB."""
        box = self.region(box)
        size = size or (box.width, box.height)
        scale = max(size[0] / box.width, size[1] / box.height)
        use_copy = scale <= 1 / self._reduction and (not self._is_jpeg or self._reduction > 1)
        image = self._working_copy if use_copy else self._upright(scale)
        x, y = image.width / self.size[0], image.height / self.size[1]
        right, bottom = min(box.right * x, image.width), min(box.bottom * y, image.height)
        resized = image.resize(
            size, Image.Resampling.BILINEAR, (box.left * x, box.top * y, right, bottom), 3.0
        )
        return np.asarray(_srgb_on_white(resized, image.info.get("icc_profile")))

    def fitted(self, longest: int, box: Box | None = None) -> Pixels:
        """The region in its own proportions, shrunk to at most `longest` pixels a side."""
        box = self.region(box)
        scale = min(longest / max(box.width, box.height), 1)
        return self.pixels(box, (math.ceil(box.width * scale), math.ceil(box.height * scale)))

    def thumbnail(self, longest: int, box: Box | None = None) -> bytes:
        return to_jpeg(self.fitted(longest, box))

    def check(self) -> None:
        """Raises for a file whose header is sound but whose picture was cut short."""
        self.fitted(MIN_SIDE)

    def for_storage(self) -> "Photo":
        """The same picture as a JPEG that says nothing of where, when or by whom it was taken."""
        with self._opened() as image:
            is_bare = _is_bare_jpeg(image) and self.data.endswith(END_OF_JPEG)
        if is_bare:
            self.check()
            return self
        return Photo(to_jpeg(self.pixels(), quality=95), self.name)

    @property
    def _reduction(self) -> int:
        if self._is_jpeg:
            return JPEG_REDUCTION if max(self.size) > WORKING_SIDE else 1
        return math.ceil(max(self.size) / WORKING_SIDE)

    @cached_property
    def _working_copy(self) -> Image.Image:
        """A search reads a photo several times, so one that is slow to decode is kept reduced."""
        if self._is_jpeg:
            return self._upright(1 / JPEG_REDUCTION)
        return self._upright(1).reduce(self._reduction)

    def _upright(self, scale: float) -> Image.Image:
        """At no less than that share of the full size."""
        with self._opened() as image:
            # JPEG decodes at 1/2, 1/4 or 1/8 of its size for much less work.
            image.draft(None, (math.ceil(image.width * scale), math.ceil(image.height * scale)))
            return _resizable(_turned_upright(image))

    @contextmanager
    def _opened(self) -> Iterator[Image.Image]:
        try:
            with Image.open(io.BytesIO(self.data), formats=FORMATS) as image:
                yield image
        except RackmatchError:
            raise
        except Image.DecompressionBombError:
            raise self._too_many_pixels() from None
        except UnidentifiedImageError:
            raise RackmatchError(
                f"{self.name} is not a photo. Use JPEG, PNG, WebP, AVIF, HEIC, GIF, TIFF or BMP."
            ) from None
        except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
            raise RackmatchError(
                f"{self.name} is damaged or incomplete ({error}). Save or copy it again."
            ) from None

    def _too_many_pixels(self) -> RackmatchError:
        return RackmatchError(
            f"{self.name} has over {MAX_PIXELS // 10**6} megapixels. Save a smaller copy."
        )


PhotoLike = Photo | str | os.PathLike[str] | bytes | Image.Image | np.ndarray
BoxLike = Box | str | tuple[float, float, float, float]


def read_photo(source: PhotoLike) -> Photo:
    """Takes a path, a file's bytes, a Pillow image or an RGB array."""
    if isinstance(source, Photo):
        return source
    if isinstance(source, bytes):
        return Photo(source)
    if isinstance(source, np.ndarray):
        source = Image.fromarray(source)
    if isinstance(source, Image.Image):
        encoded = io.BytesIO()
        _turned_upright(source).copy().save(encoded, "TIFF", compression="raw")
        return Photo(encoded.getvalue())
    path = Path(source)
    if not path.is_file():
        raise RackmatchError(f'No photo at "{path}".')
    try:
        _check_bytes(path.stat().st_size, str(path))
        return Photo(path.read_bytes(), str(path))
    except OSError as error:
        raise RackmatchError(f'Cannot read "{path}": {error.strerror}.') from None


def to_jpeg(pixels: Pixels, quality: int = 88) -> bytes:
    encoded = io.BytesIO()
    Image.fromarray(pixels).save(encoded, "JPEG", quality=quality, subsampling=0)
    return encoded.getvalue()


def data_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def _check_bytes(count: int, name: str) -> None:
    if count > MAX_BYTES:
        raise RackmatchError(f"{name} is over {MAX_BYTES // 10**6} MB. Save a smaller copy.")


def _is_bare_jpeg(image: Image.Image) -> bool:
    segments = getattr(image, "applist", ())
    return image.format == "JPEG" and all(
        body.startswith(HARMLESS_SEGMENTS) for _, body in segments
    )


def _orientation(image: Image.Image) -> int:
    return image.getexif().get(ExifTags.Base.Orientation, 1)


def _turned_upright(image: Image.Image) -> Image.Image:
    """Pillow's `exif_transpose` writes all the tags again, and fails on any of the wrong type."""
    image.load()
    turn = TURNS.get(_orientation(image))
    return image if turn is None else image.transpose(turn)


def _resizable(image: Image.Image) -> Image.Image:
    """The image with 8 bits a channel and no palette, so that it can be interpolated."""
    if image.mode.startswith("I"):
        # Pillow's own conversion clips 16-bit grey to white.
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    grey = Image.getmodebase(image.mode) == "L"
    mode = "CMYK" if image.mode == "CMYK" else "L" if grey else "RGB"
    if image.has_transparency_data:
        mode += "A"
    return image if image.mode == mode else image.convert(mode)


def _srgb_on_white(image: Image.Image, profile: bytes | None) -> Image.Image:
    alpha = None
    if image.mode.endswith("A"):
        alpha, image = image.getchannel("A"), image.convert(image.mode[:-1])
    if profile:
        try:
            srgb = ImageCms.createProfile("sRGB")
            source = io.BytesIO(profile)
            image = ImageCms.profileToProfile(image, source, srgb, outputMode="RGB") or image
        except ImageCms.PyCMSError:
            pass  # Browsers, too, show a photo with an unusable profile as sRGB.
    image = image.convert("RGB")
    return Image.composite(image, Image.new("RGB", image.size, "white"), alpha) if alpha else image
