import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import RackmatchError
from core.catalogue.records import Product
from core.sources.photo_cells import split_photos

SHOPIFY = """\
Handle,Title,Body (HTML),Vendor,Option1 Name,Option1 Value,Option2 Name,Option2 Value,\
Variant Inventory Qty,Variant Price,Image Src,Variant Image
tee,Tee,"<p>Soft,
light</p>",Acme,Color,Red,Size,S,2,9.00,1.jpg,1.jpg
tee,,,,,Red,,M,3,11.00,2.jpg,
tee,,,,,Navy Blue,,S,0,9.00,tee-navy-blue-back.jpg,2.jpg
tee,,,,,,,,,,detail.jpg,
cap,Cap,,Acme,Title,Default Title,,,1,5.00,cap.jpg,
sock,Sock,,Acme,Color,Red,,,1,2.00,sock.jpg,
sock,,,,,Blue,,,1,2.00,,
"""
WOOCOMMERCE = """\
ID,Type,SKU,Name,In stock?,Stock,Sale price,Regular price,Categories,Images,Parent,\
Attribute 1 name,Attribute 1 value(s),Attribute 2 name,Attribute 2 value(s)
1,variable,hood,Hoodie,1,,,,Tops,"r.jpg, g.jpg",,Color,"Red, Green",Size,"S, M"
2,variation,hood-r-s,Hoodie - Red,0,,,45,,r.jpg,hood,Color,Red,Size,S
3,variation,,Hoodie - Red,1,,,45,,r.jpg,id:1,Color,Red,Size,M
4,variation,hood-g,Hoodie - Green,1,4,40,45,,g.jpg,hood,Color,Green,Size,S
5,simple,,Belt,0,,,20,Belts,"a.jpg, b.jpg",,,,,
"""
MERCHANT = """\
id\ttitle\tdescription\tlink\timage link\tadditional image link\tavailability\tprice\t\
item group id\tcolor\tsize
1\tTee\tSoft\thttps://shop.example/r\tr.jpg\tr2.jpg,r3.jpg\tout_of_stock\t9 EUR\tT\tRed\tS
2\tTee\tSoft\thttps://shop.example/r\tr.jpg\t\tin_stock\t9 EUR\tT\tRed\tM
3\tTee\tSoft\thttps://shop.example/b\tb.jpg\t\tin_stock\t9 EUR\tT\tBlue\tS
4\tCap\t\t\tc.jpg\t\tin_stock\t5 EUR\t\t\t
"""
VISION = """\
gs://bucket/img/a.jpg,i1,set,007,apparel-v2,Dress,"style=women,color=red,color=blue","1,2,30,40"
gs://bucket/img/b.jpg,i2,set,007,apparel-v2,,,
"""


def photos(contents):
    return {entry.id: [photo.name for photo in entry.photos] for entry in contents.entries}


def test_shopify(read):
    contents = read(SHOPIFY)
    assert photos(contents) == {
        "tee-red": ["1.jpg"],
        "tee-navy-blue": ["2.jpg", "tee-navy-blue-back.jpg"],
        "cap": ["cap.jpg"],
        "sock": ["sock.jpg"],
    }
    red, _, cap, sock = (entry.product for entry in contents.entries)
    assert red.name == "Tee"
    assert red.fields == {
        "price": "9.00 – 11.00",
        "stock": "5",
        "colour": "Red",
        "size": "S, M",
        "brand": "Acme",
        "style": "tee",
        "description": "Soft,\nlight",
    }
    assert cap.fields == {"price": "5.00", "stock": "1", "brand": "Acme"}
    assert sock.fields["colour"] == "Red, Blue"
    assert [(v.size, v.price, v.available) for v in red.variants] == [
        ("S", "9.00", True),
        ("M", "11.00", True),
    ]
    assert [photo.name for photo in contents.entries[0].gallery] == ["detail.jpg"]


def test_stock_adds_up_however_whole_numbers_are_written(read):
    stocks = "id,stock\n1,2.0\n1,3.0000\n1,-1\n2,1.200\n2,5\n"
    assert [entry.product.fields["stock"] for entry in read(stocks).entries] == ["5", "1.200 / 5"]


def test_a_colour_without_its_own_photo_takes_the_gallery(read):
    text = "URL handle,Option1 name,Option1 value,Product image URL,Variant image URL\n"
    text += "tee,Farbe,Rot,1.jpg,\ntee,,Blau,2.jpg,2.jpg\n"
    assert photos(read(text)) == {"tee-rot": ["1.jpg"], "tee-blau": ["2.jpg"]}


def test_woocommerce(read):
    contents = read(WOOCOMMERCE)
    assert photos(contents) == {
        "hood-red": ["r.jpg"],
        "hood-green": ["g.jpg"],
        "5": ["a.jpg", "b.jpg"],
    }
    keys = ("price", "stock", "colour", "size", "style", "category")
    assert [(e.name, *map(e.product.fields.get, keys)) for e in contents.entries] == [
        ("Hoodie", "45", "in stock", "Red", "S, M", "hood", "Tops"),
        ("Hoodie", "40", "4", "Green", "S", "hood", "Tops"),
        ("Belt", "20", "out of stock", None, None, None, "Belts"),
    ]


@pytest.mark.parametrize("text", [MERCHANT, MERCHANT.replace(" link", "_link")])
def test_merchant_center(read, text):
    contents = read(text)
    assert photos(contents) == {
        "T-red": ["r.jpg", "r2.jpg", "r3.jpg"],
        "T-blue": ["b.jpg"],
        "4": ["c.jpg"],
    }
    assert contents.entries[0].product.fields == {
        "sku": "1, 2",
        "description": "Soft",
        "price": "9 EUR",
        "stock": "in_stock",
        "link": "https://shop.example/r",
        "style": "T",
        "colour": "Red",
        "size": "S, M",
    }


def test_vision_product_search(read):
    (entry,) = read(VISION, "a.jpg").entries
    assert (entry.id, entry.name, entry.fields["color"]) == ("007", "Dress", "red, blue")
    local, remote = entry.photos
    assert (local.path.name, local.outline) == ("a.jpg", "1,2,30,40")
    assert remote.url == "https://storage.googleapis.com/bucket/img/b.jpg"


def test_no_row_of_a_headerless_file_is_taken_for_a_title(read):
    assert len(read(VISION.replace("apparel-v2", "Apparel", 1)).entries[0].photos) == 2


def test_sizes_with_their_own_ids_merge_but_other_products_do_not(read):
    text = "sku,name,size,qty,photo\n1,Tee S,S,1,t.jpg\n2,Tee M,M,2,t.jpg\n3,Vest,M,4,t.jpg\n"
    assert [(e.id, e.product.fields) for e in read(text).entries] == [
        ("1", {"size": "S, M", "stock": "3", "sku": "1, 2"}),
        ("3", {"size": "M", "stock": "4"}),
    ]


def test_any_table_through_a_mapping(read):
    text = "Lager\nArtikel;Vorne;Hinten;VK;Art\n007;a.jpg;b.jpg;19,90;Kleid\n"
    with pytest.raises(RackmatchError, match=r"--map id=COLUMN\): Artikel, Vorne"):
        read(text)
    mapping = {"id": "artikel", "photo": ["Vorne", "Hinten"], "price": "VK", "kind": "Art"}
    contents = read(text, mapping=mapping)
    assert photos(contents) == {"007": ["a.jpg", "b.jpg"]}
    assert contents.entries[0].product.fields == {"price": "19,90", "kind": "Kleid"}
    with pytest.raises(RackmatchError, match='no column "Nr" to use as id'):
        read(text, mapping={"id": "Nr"})


def test_rows_without_a_usable_id_are_reported(read):
    contents = read("id,photo\n,a.jpg\n4.00638E+12,b.jpg\nNA,c.jpg\n")
    assert photos(contents) == {"NA": ["c.jpg"]}
    assert [each.source for each in contents.skipped] == [f"products.csv, row {n}" for n in (2, 3)]


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(
        st.sampled_from(["red, long.jpg", "b.PNG", "img/a b.webp"])
        | st.sampled_from(["https://cdn.example/w_9,h_9/a?v=1"]),
    ).map(lambda names: sorted(names, key=lambda name: "://" in name)),
    st.sampled_from([",", ", ", ";", " | ", "\n", ",\n"]),
)
def test_a_list_of_photos_splits_only_between_them(names, separator):
    assert split_photos(separator.join(names)) == names


@pytest.mark.parametrize(
    ("fields", "offer", "link"),
    [
        ({"price": "£9", "stock": "3", "link": "https://a.example"}, "£9 · 3 in stock", True),
        ({"stock": "0", "link": "javascript:alert(1)//https://a"}, "out of stock", False),
        ({"price": "9", "stock": "in_stock", "link": "//a.example"}, "Price 9 · in stock", False),
    ],
)
def test_what_a_card_shows(fields, offer, link):
    product = Product("1", "Tee", (), fields)
    assert (product.offer, product.link) == (offer, fields["link"] if link else "")
