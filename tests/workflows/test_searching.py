import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from core import Box, Catalogue, RackmatchError, cache, choose_item, search
from tests.photos.forms import FORMS, oriented


def test_each_of_many_threads_finds_its_own_product(shared_catalogue, worn):
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(lambda product: search(shared_catalogue, *worn[product])[0].product, worn)
    assert list(found) == list(worn)


def test_the_same_picture_in_any_form_finds_the_same_product(shared_catalogue, worn):
    path, box = worn["D004"]
    found = {search(shared_catalogue, f(Image.open(path)), box)[0].product for f in FORMS.values()}
    assert found == {"D004"}


def test_the_box_picks_the_person(shared_catalogue, worn):
    (left, left_box), (right, box) = worn["D002"], worn["D005"]
    pair = oriented(Image.fromarray(np.hstack([Image.open(left), Image.open(right)])), 8)
    right_box = (box.left + 480, box.top, box.right + 480, box.bottom)
    assert search(shared_catalogue, pair, left_box)[0].product == "D002"
    assert search(shared_catalogue, pair, right_box)[0].product == "D005"


def test_filters_apply_before_the_shortlist(catalogue, worn):
    catalogue.add("D006", fields={"Shelf": "Sale"})
    results = search(catalogue, *worn["D001"], where={"shelf": "sale"}, settings={"shortlist": 1})
    assert [hit.product for hit in results] == ["D006"]
    assert not search(catalogue, *worn["D001"], where={"Shelf": "none"})


def test_products_beyond_the_shortlist_follow_it(catalogue, worn):
    for product in worn:
        choose_item(catalogue, product, "dress")
    results = search(catalogue, *worn["D001"], settings={"shortlist": 2})
    shortlisted = [catalogue.products.products[i].id for i in results.evidence.shortlist.products]
    assert {hit.product for hit in results[:2]} == set(shortlisted)
    assert len(results) == 6


def test_a_query_leaves_nothing_on_disk(catalogue, worn):
    search(catalogue, *worn["D001"])
    before = cache.usage().entries, sorted(catalogue.folder.rglob("*"))
    search(catalogue, worn["D002"][0], Box(1, 2, 300, 400))
    assert (cache.usage().entries, sorted(catalogue.folder.rglob("*"))) == before


def test_searches_stay_right_while_the_command_imports(catalogue, shop, worn):
    catalogue.remove("D002", "D003", "D004", "D005", "D006")
    command = [sys.executable, "-c", "from core.cli.main import main; main()", "import", shop]
    with subprocess.Popen([*command, "--catalogue", catalogue.folder]) as importing:
        while importing.poll() is None:
            assert search(catalogue, *worn["D001"])[0].product == "D001"
    assert search(catalogue, *worn["D005"])[0].product == "D005"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"box": (500, 0, 600, 100)}, "outside the photo, which is 480×640"),
        ({"where": {"size": "M"}}, 'No product has a field "size"'),
        ({"method": "magic"}, 'No method "magic"'),
        ({"settings": {"speed": 1}}, 'no setting "speed"'),
        ({"settings": {"shortlist": "many"}}, "whole number"),
        ({"settings": {"shortlist": 0}}, "from 1 to 2,000"),
        ({"top": 0}, "1 or more"),
    ],
)
def test_bad_options_name_the_cause(options, cause, shared_catalogue, worn):
    with pytest.raises(RackmatchError, match=cause):
        search(shared_catalogue, worn["D001"][0], **options)


def test_an_empty_catalogue_says_so(tmp_path, worn):
    with pytest.raises(RackmatchError, match="has no products"):
        search(Catalogue.create(tmp_path / "empty"), worn["D001"][0])
