"""One picture, saved in the ways that people save pictures."""

import io

import numpy as np
from PIL import Image

T = Image.Transpose
# What a camera stores for each EXIF orientation, given the upright picture.
STORED_AS = {
    2: T.FLIP_LEFT_RIGHT,
    3: T.ROTATE_180,
    4: T.FLIP_TOP_BOTTOM,
    5: T.TRANSPOSE,
    6: T.ROTATE_90,
    7: T.TRANSVERSE,
    8: T.ROTATE_270,
}


def saved(image, form, **options):
    file = io.BytesIO()
    image.save(file, form, **options)
    return file.getvalue()


def oriented(image, orientation, form="JPEG"):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return saved(image.transpose(STORED_AS[orientation]), form, exif=exif, quality=95)


def sixteen_bit(image):
    return saved(Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) * 257), "PNG")


FORMS = {
    "progressive": lambda image: saved(image, "JPEG", progressive=True, quality=95),
    "cmyk": lambda image: saved(image.convert("CMYK"), "JPEG", quality=95),
    "multi-picture": lambda image: saved(
        image, "MPO", save_all=True, append_images=[image.rotate(180)], quality=95
    ),
    "palette": lambda image: saved(image.quantize(), "PNG"),
    "alpha": lambda image: saved(image.convert("RGBA"), "PNG"),
    "webp": lambda image: saved(image, "WEBP", quality=95),
    "avif": lambda image: saved(image, "AVIF", quality=90, speed=10),
    "animated": lambda image: saved(image, "GIF", save_all=True, append_images=[image.rotate(180)]),
    "tiff": lambda image: saved(image, "TIFF", compression="tiff_lzw"),
    "bmp": lambda image: saved(image, "BMP"),
    "turned": lambda image: oriented(image, 6),
}
