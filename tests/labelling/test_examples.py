import numpy as np
import pytest

from core import RackmatchError
from core.catalogue.listing import Listing
from core.catalogue.records import Product
from core.labelling.examples import Examples
from core.labelling.heads import heads_for
from core.labelling.preprocessing import Preprocessing, scaling
from core.labelling.recipes import recipe_for
from core.labelling.split import FIT, TEST, TUNE, Split
from core.photos.photo import read_photo


def listing(**columns):
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return Listing(Product(str(i), "", (f"{i:064x}",), row) for i, row in enumerate(rows))


@pytest.mark.parametrize(
    ("split", "counts"), [("80:20", [720, 80, 200]), ("50:50", [450, 50, 500])]
)
def test_a_split_goes_by_content_alone(split, counts):
    digests = [f"{i:x}" for i in range(1000)]
    parts = Split.parse(split).parts(digests)
    assert np.bincount(parts).tolist() == counts
    with_twins = Split.parse(split).parts(digests[::-1] + digests[:50])
    assert with_twins.tolist() == [*parts[::-1], *parts[:50]]


@pytest.mark.parametrize("text", ["80", "80:30", "0:100", "a:b", "-5:105", ""])
def test_a_bad_split_is_refused(text):
    with pytest.raises(RackmatchError, match="is not a split"):
        Split.parse(text)


def test_only_fields_like_categories_are_learned_unasked():
    products = listing(
        kind="aabb", sku="wxyz", shop="ssss", price="1122", use=["NA", "NA", "x", "x"]
    )
    assert [head.name for head in heads_for(products, [])] == ["kind"]


def test_a_combination_is_empty_where_one_of_its_fields_is():
    products = listing(a=["x", "y", "y", "n/a"], b=["1", "2", "", "1"], **{"c+d": "ppqq"})
    combined, plain = heads_for(products, ["A + b", "c+d"])
    assert (combined.titles, plain.fields) == (["x + 1", "y + 2"], ("c+d",))
    assert combined.targets(list(products)).tolist() == [0, 1, -1, -1]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["shop"], 'only the value "s"'),
        (["use"], "no values"),
        (["gone"], "The fields: shop"),
        ([], "no field"),
    ],
)
def test_a_field_with_nothing_to_learn_is_refused(names, message):
    with pytest.raises(RackmatchError, match=message):
        heads_for(listing(shop="ss", use=["NA", "NA"]), names)


def test_a_class_of_one_photo_is_learned_unless_it_is_tested():
    products = listing(kind=[str(i) for i in range(50)])
    examples = Examples.of(list(products), heads_for(products, ["kind"]), Split())
    assert [len(examples.rows(part)) for part in (FIT, TUNE, TEST)] == [40, 0, 10]


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        ("vgg", {}, "The models: heads"),
        ("heads", {"grey": True}, "reads cached features"),
        ("cnn", {"side": 5000}, "side=5000.*from 16 to 227"),
        ("cnn", {"normalisation": "z"}, "one of: standard"),
        ("cnn", {"epochs": 0}, "epochs=0"),
        ("cnn", {"minutes": float("nan")}, "minutes=nan"),
        ("cnn", {"pace": 1}, 'no setting "pace"'),
    ],
)
def test_a_bad_setting_is_refused(model, settings, message):
    with pytest.raises(RackmatchError, match=message):
        recipe_for(model, **settings)


def test_preprocessing_whitens_the_backdrop_and_greys_the_product():
    pixels = np.full((80, 60, 3), (120, 200, 120), np.uint8)
    pixels[20:60, 15:45] = (200, 0, 0)
    photo, steps = read_photo(pixels), Preprocessing(32, True, True, "unit")
    result = steps.pixels(photo)
    assert (result.shape, result[0, 0].tolist(), result[16, 16].tolist()) == (
        (32, 32, 3),
        [255] * 3,
        [60] * 3,
    )
    captions = [caption for caption, _ in steps.preview(photo)]
    assert captions == ["Resized", "Background removed", "Grey", "Values from 0.235 to 1"]
    values = scaling(pixels).scaled(pixels).reshape(-1, 3).astype(float)
    assert [*values.mean(axis=0), *values.std(axis=0)] == pytest.approx(
        [0, 0, 0, 1, 1, 1], abs=1e-4
    )
