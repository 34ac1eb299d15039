"""What shops' exports call their columns. All names here are plain, and some are patterns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from core.fields import COLOUR, SIZE

Names = tuple[str, ...]

STATUS = (
    "(?:product|post)?status|visibility(?:incatalog)?"
    "|(?:is)?(?:published|active|enabled|visible)(?:ononlinestore)?"
)
SALE = (
    "g?saleprice",
    "(?:date)?sale(?:price)?(?:starts?|from)(?:date)?",
    "(?:date)?sale(?:price)?(?:ends?|to|until)(?:date)?",
    "g?salepriceeffectivedate",
)
PHOTO = r"(?:main|additional|product|front|back)?(?:photo|image|img|picture)s?"
PHOTO += r"(?:url|link|src|file|filename|path)?s?\d*"
VISION_COLUMNS = (
    *("image-uri", "image-id", "product-set-id", "product-id", "product-category"),
    *("product-display-name", "labels", "bounding-poly"),
)
VISION_CATEGORIES = {
    *("apparel", "apparel-v2", "homegoods", "homegoods-v2", "toys", "toys-v2"),
    *("packagedgoods-v1", "general-v1"),
}


@dataclass(frozen=True)
class Format:
    """A table is in the format if it has a column for each of `required`.

    `roles` and `fields` give the headers that may hold each thing, the best first. With
    `keeps_others`, any other column is a field too.
    """

    title: str
    required: Names
    roles: Mapping[str, Names]
    fields: Mapping[str, Names] = field(default_factory=dict)
    keeps_others: bool = False


SHOPIFY = Format(
    "Shopify",
    ("handle|urlhandle", "imagesrc|productimageurl|option1value|variantimage"),
    {
        "id": ("handle", "urlhandle"),
        "name": ("title",),
        "photo": ("imagesrc", "productimageurl"),
        "price": ("variantprice", "price"),
        "stock": ("variantinventoryqty", "inventoryquantity"),
        "link": ("link", "url", "producturl"),
    },
    {
        "brand": ("vendor",),
        "type": ("type",),
        "category": ("productcategory",),
        "tags": ("tags",),
        "status": ("status",),
        "gender": ("googleshoppinggender",),
        "description": ("bodyhtml", "description"),
        "sku": ("variantsku", "sku"),
        "barcode": ("variantbarcodes?", "barcodes?"),
    },
)
WOOCOMMERCE = Format(
    "WooCommerce",
    ("type", "images", "regularprice|parent|instock|published"),
    {
        "id": ("sku", "id"),
        "name": ("name",),
        "photo": ("images",),
        "price": ("regularprice",),
        "stock": ("stock",),
        "link": ("externalurl", "permalink", "link", "url"),
    },
    {
        "category": ("categories",),
        "tags": ("tags",),
        "brand": ("brands",),
        "description": ("description",),
        "barcode": ("gtin(?:upceanorisbn)?",),
    },
)
MERCHANT = Format(
    "Google Merchant Center",
    ("g?id", "g?imagelink", "g?title|g?itemgroupid"),
    {
        "id": ("id", "gid"),
        "name": ("title", "gtitle"),
        "photo": ("imagelink", "gimagelink", r"g?additionalimagelinks?\d*"),
        "price": ("price", "gprice"),
        "stock": ("availability", "gavailability"),
        "link": ("link", "glink"),
        "style": ("itemgroupid", "gitemgroupid"),
        "colour": ("color", "colour", "gcolor"),
        "size": ("size", "gsize"),
    },
    {"description": ("g?description",), "barcode": ("ggtin",)},
    keeps_others=True,
)
VISION = Format(
    "Google Vision Product Search",
    ("imageuri", "productsetid", "productid"),
    {"id": ("productid",), "name": ("productdisplayname",), "photo": ("imageuri",)},
    {"set": ("productsetid",)},
)
PLAIN = Format(
    "Product table",
    (),
    {
        "id": ("id", "productid", "sku", "itemid", "productcode", "articlenumber", "product"),
        "name": ("name", "title", "productname", "producttitle", "productdisplayname"),
        "photo": ("photo", "image", "images", PHOTO, "file", "filename", "path"),
        "price": ("price", "regularprice", "retailprice", "unitprice", "price(?:usd|eur|gbp)"),
        "stock": ("stock", "quantity", "qty", "inventory", "availability", "instock"),
        "link": ("link", "url", "producturl", "productlink", "shoplink", "permalink"),
        "style": ("style", "styleid", "stylecode", "stylenumber", "itemgroupid", "parentsku"),
        "colour": COLOUR,
        "size": SIZE,
    },
    keeps_others=True,
)
FORMATS = (SHOPIFY, WOOCOMMERCE, MERCHANT, VISION, PLAIN)
ROLES = tuple(PLAIN.roles)
_NAMES = frozenset(name for each in FORMATS for names in each.roles.values() for name in names)
KNOWN = _NAMES - {*COLOUR, *SIZE}
"""What marks a header. "Size" does not, as exports have it in every row, as an option's name."""


def implied_header(cells: Sequence[str]) -> Names:
    """Vision Product Search's files have no header, but name a category of its own in each row."""
    is_vision = len(cells) > 4 and "://" in cells[0] and cells[4].strip() in VISION_CATEGORIES
    return VISION_COLUMNS if is_vision else ()
