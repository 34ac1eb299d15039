"""What shops' exports say of sale, stock, options and photos."""

import csv
import io
import random

import openpyxl
import pytest

from core import RackmatchError
from core.sources.source import Source

SHOPIFY = (
    "URL handle,Status,Published on online store,Option1 name,Option1 value,Option2 name,"
    "Option2 value,Barcode,Inventory tracker,Inventory quantity,Continue selling when out of stock,"
    "Product image URL,Image alt text,Variant image URL\n"
)
WOO_COLUMNS = {
    "ID": ("Identificación", "識別子"),
    "Type": ("Tipo", "タイプ"),
    "SKU": ("Referencia", "品番"),
    "GTIN, UPC, EAN, or ISBN": ("GTIN, UPC, EAN o ISBN", "GTIN、UPC、EAN、ISBN"),
    "Name": ("Nombre", "名前"),
    "Published": ("Publicado", "公開済み"),
    "Is featured?": ("¿Está destacado?", "注目ですか ?"),
    "Visibility in catalog": ("Visibilidad en el catálogo", "カタログでの表示"),
    "Short description": ("Descripción corta", "簡単な説明"),
    "Description": ("Descripción", "説明"),
    "Date sale price starts": ("Día en que empieza el precio rebajado", "セール開始日"),
    "Date sale price ends": ("Día en que termina el precio rebajado", "セール終了日"),
    "Tax status": ("Estado del impuesto", "課税ステータス"),
    "Tax class": ("Clase de impuesto", "税区分"),
    "In stock?": ("¿En inventario?", "在庫あり ?"),
    "Stock": ("Inventario", "在庫"),
    "Low stock amount": ("Cantidad de bajo inventario", "在庫僅少数"),
    "Backorders allowed?": ("¿Permitir reservas?", "取り寄せを許可 ?"),
    "Sold individually?": ("¿Vendido individualmente?", "個別販売 ?"),
    "Weight (kg)": ("Peso (kg)", "重量 (kg)"),
    "Length (cm)": ("Longitud (cm)", "長さ (cm)"),
    "Allow customer reviews?": ("¿Permitir valoraciones?", "レビューを許可 ?"),
    "Purchase note": ("Nota de compra", "購入メモ"),
    "Sale price": ("Precio rebajado", "セール価格"),
    "Regular price": ("Precio normal", "標準価格"),
    "Categories": ("Categorías", "カテゴリー"),
    "Tags": ("Etiquetas", "タグ"),
    "Shipping class": ("Clase de envío", "配送クラス"),
    "Images": ("Imágenes", "画像"),
    "Download limit": ("Límite de descargas", "ダウンロード制限"),
    "Parent": ("Superior", "親"),
    "Upsells": ("Ventas dirigidas", "アップセル"),
    "Position": ("Posición", "位置"),
    "Brands": ("Marcas", "ブランド"),
    "Attribute 1 name": ("Nombre del atributo 1", "属性 1 の名前"),
    "Attribute 1 value(s)": ("Valor(es) del atributo 1", "属性 1 の値"),
    "Attribute 1 visible": ("Atributo visible 1", "属性 1 の表示"),
    "Meta: _edit_2": ("Meta: _edit_2", "メタ: _edit_2"),
}
WOO_USUAL = {"Published": 1, "Is featured?": 0, "Visibility in catalog": "visible", "In stock?": 1}
WOO_USUAL |= {"Tax status": "taxable", "Backorders allowed?": 0, "Sold individually?": 0}
WOO_USUAL |= {"Allow customer reviews?": 1, "Position": 0, "Type": "simple", "Weight (kg)": ".5"}
WOO_NEEDED = {"Type", "SKU", "Name", "Images", "Parent", "Regular price", "Categories", "In stock?"}
WOO_NEEDED |= {
    "Attribute 1 name",
    "Attribute 1 value(s)",
    "Date sale price starts",
    "Date sale price ends",
}
WOO_SIZE = {"Type": "variation", "Parent": "vest", "Attribute 1 name": "Talla", "Images": ""}
WOO_ROWS = [
    {"SKU": "draft", "Published": -1, "Tags": "new, sale", "Brands": "Acme", "Categories": "A > B"},
    {"SKU": "secret", "Visibility in catalog": "hidden", "Description": "<p>Soft</p>\\nwool"},
    {"SKU": "soon", "Sale price": 10, "Date sale price starts": "2090-11-27 0:00:00"},
    {"SKU": "now", "Sale price": 10, "Date sale price ends": "2090-11-30 23:59:59"},
    {"SKU": "back", "In stock?": "backorder", "Stock": "'-2", "Backorders allowed?": "notify"},
    {"SKU": "none", "In stock?": 0, "Stock": 0, "Images": "https://a.example/w\\,h/1.jpg, 2.jpg"},
    {"SKU": "vest", "Type": "variable", "Stock": 12, "Regular price": ""},
    WOO_SIZE | {"Stock": "parent", "Attribute 1 value(s)": "S"},
    WOO_SIZE | {"Stock": "parent", "Attribute 1 value(s)": "M"},
    WOO_SIZE | {"Published": 0, "Attribute 1 value(s)": "L"},
]


def woocommerce(language=None, columns=WOO_COLUMNS):
    writer = csv.writer(text := io.StringIO())
    writer.writerow(c if language is None else WOO_COLUMNS[c][language] for c in columns)
    for number, row in enumerate(WOO_ROWS, 10):
        own = {"ID": number, "Name": f"Item {number}", "Regular price": 20}
        row = WOO_USUAL | own | {"Images": f"https://a.example/{number}.jpg"} | row
        writer.writerow(row.get(column, "") for column in columns)
    return text.getvalue()


def photos(contents):
    return {
        entry.id: [photo.url or photo.name for photo in entry.photos] for entry in contents.entries
    }


def states(contents):
    return {e.id: "hidden" if e.selling == "hidden" else e.product.offer for e in contents.entries}


def test_shopify_drafts_and_stock(read):
    text = SHOPIFY + "".join(
        f"{handle},{status},Title,Default Title,,,'0123,{stock},{handle}.jpg,,\n"
        for handle, status, stock in [
            ("draft", "draft,TRUE", "shopify,3,deny"),
            ("offline", "active,FALSE", "shopify,3,deny"),
            ("untracked", "active,TRUE", ",0,deny"),
            ("preorder", "active,TRUE", "shopify,-1,continue"),
            ("spent", "active,TRUE", "shopify,0,deny"),
        ]
    )
    contents = read(text)
    assert [*states(contents).values()] == [
        *("hidden", "hidden", "in stock", "on back order", "out of stock")
    ]
    assert [e.product.available for e in contents.entries[2:]] == [True, True, False]
    assert contents.entries[0].product.variants[0].barcode == "0123"


@pytest.mark.parametrize("own", ["1.jpg", ""])
def test_alt_text_gives_a_gallery_photo_its_colourway(read, own):
    text = f"{SHOPIFY}red-tee,,,Color,Red,,,,,,,1.jpg,Red tee in red,{own}\n"
    text += "red-tee,,,,Navy Blue,,,,,,,2.jpg,Red tee: navy blue,\nred-tee,,,,,,,,,,,3.jpg,RED,\n"
    contents = read(text, "1.jpg", "2.jpg", "3.jpg")
    assert photos(contents) == {"red-tee-red": ["1.jpg", "3.jpg"], "red-tee-navy-blue": ["2.jpg"]}


@pytest.mark.parametrize("sizes", [("S", "M"), ("Liten", "Stor")])
@pytest.mark.parametrize(
    "names", [("Färg", "Storlek"), ("カラー", "サイズ"), ("Colors", "Shoe size"), ("Ton", "Größe")]
)
@pytest.mark.parametrize("order", [1, -1])
def test_the_option_that_changes_the_photo_is_the_colour(read, names, sizes, order):
    text = SHOPIFY
    for handle, colours in {"a": ("Röd", "Blå"), "b": ("Grön",)}.items():
        for colour, size in ((colour, size) for colour in colours for size in sizes):
            options = [f"{names[0]},{colour}", f"{names[1]},{size}"][::order]
            text += f"{handle},,,{','.join(options)},,,,,,,{colour}.jpg\n"
    assert [(e.id, *map(e.product.fields.get, ("colour", "size"))) for e in read(text).entries] == [
        (each, colour, ", ".join(sizes))
        for each, colour in {"a-röd": "Röd", "a-blå": "Blå", "b": "Grön"}.items()
    ]


def test_an_option_called_style_links_nothing(read):
    text = SHOPIFY + "a,,,Style,Slim,,,,,,,a.jpg,,\nb,,,Style,Slim,,,,,,,b.jpg,,\n"
    assert [entry.product.style for entry in read(text).entries] == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "styles"),
    [
        ('gs://b/a,,s,A,apparel,,"style=women",\ngs://b/b,,s,B,apparel,,"style=women",\n', "AB"),
        ("id,name,style\nA,Red shoes,casual\nB,Red dress,casual\n", "AB"),
        ("id,name,style\nA,Red dress,x\nB,Blue dress,x\n", "xx"),
    ],
)
def test_a_style_that_is_a_word_links_no_colourways(read, text, styles):
    assert "".join(entry.product.style for entry in read(text).entries) == styles


def test_woocommerce_status_stock_and_sales(read):
    contents = read(woocommerce())
    assert states(contents) == {
        "draft": "hidden",
        "secret": "hidden",
        "soon": "Price 20 · in stock",
        "now": "Price 10 · in stock",
        "back": "Price 20 · on back order",
        "none": "Price 20 · out of stock",
        "vest": "Price 20 · 12 in stock",
    }
    assert photos(contents)["none"] == ["https://a.example/w,h/1.jpg", "2.jpg"]
    vest = contents.entries[-1].product
    assert [(each.size, each.fields["stock"]) for each in vest.variants] == [
        ("S", "12"),
        ("M", "12"),
    ]
    assert contents.entries[1].product.description == "Soft\nwool"


@pytest.mark.parametrize("language", [0, 1])
@pytest.mark.parametrize("seed", range(12))
def test_woocommerce_in_any_language_and_with_any_of_its_columns(read, language, seed):
    optional = [column for column in WOO_COLUMNS if column not in WOO_NEEDED]
    dropped = random.Random(seed).sample(optional, min(2 * seed, len(optional)))
    columns = [column for column in WOO_COLUMNS if column not in dropped]
    english, translated = (read(woocommerce(each, columns)).entries for each in (None, language))
    assert [(e.selling, e.photos, e.product) for e in translated] == [
        (e.selling, e.photos, e.product) for e in english
    ]


@pytest.mark.parametrize(
    ("period", "price", "fault"),
    [
        ("2020-02-24T13:00-0800/2020-02-29T15:30-0800", "20 USD", ""),
        ("2020-02-24T13:00Z / 2090-02-28", "10 USD", ""),
        ("", "10 USD", ""),
        ("24.02.2020/01.02.2021", "20 USD", ""),
        ("until May", "20 USD", "are not START/END"),
        ("2020-02-30/2090-01-01", "20 USD", "is not a date"),
        ("01-02-2020/2090-01-01", "20 USD", "the day or with the month"),
    ],
)
def test_a_feeds_sale_dates(read, period, price, fault):
    header = "id\ttitle\timage link\tprice\tsale price\tsale price effective date\n"
    contents = read(f'{header}A\t"Luna" tee\ta.jpg\t20 USD\t10 USD\t{period}\n')
    (product,) = (entry.product for entry in contents.entries)
    assert (product.name, product.fields["price"]) == ('"Luna" tee', price)
    assert [fault in each.reason for each in contents.skipped] == [True] * bool(fault)


def test_a_feed_with_a_row_of_comments_and_a_status(read):
    text = "# Required,# Required | A title,# Optional,# Optional\nid,title,image_link,status\n"
    assert states(read(text + "A,Tee,a.jpg,archived\nB,Top,b.jpg,\n")) == {"A": "hidden", "B": ""}


ITEM = """<g:id>A</g:id><title>Tee &amp; top</title><g:price>9 EUR</g:price>
<g:shipping><g:price>1 EUR</g:price></g:shipping><g:image_link>https://a.example/1</g:image_link>
<g:additional_image_link>https://a.example/2</g:additional_image_link>
<g:additional_image_link><![CDATA[https://a.example/3?a&b]]></g:additional_image_link>"""
GOOGLE = 'xmlns:g="http://base.google.com/ns/1.0"'
RSS = f"""<rss {GOOGLE}><channel><title>Shop</title><item>{ITEM}<link>https://a.example/t</link>
<description>&lt;b&gt;Süß&lt;/b&gt;</description></item></channel></rss>"""
ATOM = f"""<feed xmlns="http://www.w3.org/2005/Atom" {GOOGLE}><entry><id>urn:1</id>{ITEM}
<link rel="self" href="x"/><link href="https://a.example/t"/><summary>Süß</summary></entry></feed>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
@pytest.mark.parametrize("text", [RSS, ATOM])
def test_merchant_center_xml(files, text, encoding):
    folder = files("sitemap.xml")
    (folder / "feed.xml").write_text(f'<?xml version="1.0" encoding="{encoding}"?>{text}', encoding)
    contents = Source(folder).read()
    assert photos(contents) == {"A": [f"https://a.example/{end}" for end in ("1", "2", "3?a&b")]}
    product = contents.entries[0].product
    assert (product.name, product.offer, product.description) == ("Tee & top", "9 EUR", "Süß")
    assert product.link == "https://a.example/t"


@pytest.mark.parametrize("text", [RSS[:-30], "<a/>", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'])
def test_xml_that_is_cut_off_or_is_no_feed_is_refused(tmp_path, text):
    (tmp_path / "feed.xml").write_text(text, "utf-8")
    with pytest.raises(RackmatchError, match=r"feed\.xml (is cut off|has no RSS)"):
        Source(tmp_path / "feed.xml").read()


def test_addresses_without_a_scheme(read):
    text = 'id,image\nA,"//cdn.example/a,//cdn.example:8080/b"\nB,www.shop.example/c.jpg\n'
    assert photos(read(text)) == {
        "A": ["https://cdn.example/a", "http://cdn.example:8080/b"],
        "B": ["https://www.shop.example/c.jpg"],
    }


def test_a_spreadsheets_links_and_pictures(tmp_path):
    sheet = (book := openpyxl.Workbook()).active
    sheet.append(["id", "name", "link", "image"])
    sheet.append(
        [
            "A",
            "Tee",
            '=HYPERLINK("https://a.example/t","Shop")',
            '=_xlfn.IMAGE("https://a.example/1",1)',
        ]
    )
    sheet.append(["B", "Top", "Shop", "View"])
    sheet.append(["C", "Cap", "", "#VALUE!"])
    for cell in ("B3", "C3", "D3"):
        sheet[cell].hyperlink = f"https://a.example/{cell}"
    book.save(tmp_path / "t.xlsx")
    contents = Source(tmp_path / "t.xlsx").read()
    assert [(e.name, e.product.link, e.photos[0].url) for e in contents.entries[:2]] == [
        ("Tee", "https://a.example/t", "https://a.example/1"),
        ("Top", "https://a.example/C3", "https://a.example/D3"),
    ]
    assert ["a picture placed in it" in each.reason for each in contents.faults] == [True]


def test_a_status_given_once_counts_for_all_of_a_products_rows(read):
    text = "id,size,photo,status\nA,S,a.jpg,draft\nA,M,,\nB,S,b.jpg,\nB,M,b.jpg,draft\n"
    assert [(e.selling, e.product.fields["size"]) for e in read(text).entries] == [
        ("hidden", "S, M"),
        ("on sale", "S"),
    ]
