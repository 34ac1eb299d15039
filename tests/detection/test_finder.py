import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import Box, RackmatchError, search, search_outfit
from core.detection import vocabulary
from core.detection.garment import Garment, titles
from core.detection.naming import NOUN_VECTORS, STRANGERS
from core.detection.vocabulary import FinderVocabulary
from core.features import words
from core.kinds import NOUNS
from core.photos.corruptions import corrupt
from core.photos.photo import read_photo
from core.vectors import unit
from core.workflows.searching import finder_words


def test_a_worn_garment_is_found_without_a_box(shared_catalogue, worn):
    for product, (path, box) in worn.items():
        results = search(shared_catalogue, path)
        assert results[0].product == product
        assert results.garments[0].box.iou(box) > 0.4


def test_a_packshot_is_used_whole(shared_catalogue, shop):
    results = search(shared_catalogue, next(shop.glob("catalogue/D003*")))
    assert (results[0].product, results.box, results.match) == ("D003", None, True)


def test_a_small_person_in_a_busy_scene_is_found(shared_catalogue, worn):
    path, box = worn["D002"]
    photo, box = corrupt(read_photo(path), box, "clutter")
    results = search(shared_catalogue, photo)
    assert results[0].product == "D002"
    assert results.box.iou(box) > 0.3


def test_two_people_are_offered_and_searched_one_by_one(shared_catalogue, worn):
    pair = np.hstack([read_photo(worn[product][0]).pixels() for product in ("D002", "D004")])
    outfit = search_outfit(shared_catalogue, pair)
    on_the_right = {r[0].product: r.box.left > pair.shape[1] / 2 - 20 for r in reversed(outfit)}
    assert (on_the_right["D002"], on_the_right["D004"]) == (False, True)
    assert [r.garments[0] for r in outfit] == list(search(shared_catalogue, pair).garments)


def test_a_given_box_is_not_second_guessed(shared_catalogue, worn):
    results = search(shared_catalogue, worn["D001"][0], (0, 0, 90, 90))
    assert (results.box, results.garments) == (Box(0, 0, 90, 90), ())


@pytest.mark.parametrize("shape", [(8, 8), (9, 900), (40, 30)])
def test_a_tiny_or_thin_photo_is_still_searched(shared_catalogue, worn, shape):
    assert len(search(shared_catalogue, read_photo(worn["D001"][0]).pixels(None, shape))) == 6


def test_the_words_are_the_catalogues_setting(catalogue, worn):
    path, garment = worn["D001"]
    assert finder_words(catalogue, " Face / hair ;") == "face/hair"
    (head, *_) = search(catalogue, path).garments
    assert head.name == "face"
    assert head.box.bottom < (garment.top + garment.bottom) / 2
    finder_words(catalogue, "face/hair, trousers/jeans")
    assert {each.name for each in search(catalogue, worn["D002"][0]).garments} == {
        "face",
        "trousers",
    }
    assert finder_words(catalogue, "") == vocabulary.APPAREL


def test_the_shipped_directions_are_what_the_text_tower_gives():
    fresh = vocabulary.directions(["wall"])["wall"]
    assert unit(fresh) @ unit(vocabulary.shipped()["wall"]) == pytest.approx(1, 0.01)
    nouns = vocabulary.shipped()[NOUN_VECTORS].astype(np.float32)
    assert len(nouns) == len(NOUNS) + len(STRANGERS)
    assert (nouns @ words.embed(["scarf"])[0]).argmax() == [*NOUNS].index("scarf")


@settings(derandomize=True, max_examples=100)
@given(st.text("ab ,/;\n", max_size=30))
def test_any_typed_list_is_refused_or_reads_back_the_same(typed):
    if not set(typed) & set("ab"):
        with pytest.raises(RackmatchError, match="1 to 60 words"):
            FinderVocabulary.parse(typed)
    else:
        assert FinderVocabulary.parse(str(FinderVocabulary.parse(typed))) == FinderVocabulary.parse(
            typed
        )


def test_too_many_or_too_long_words_are_refused():
    with pytest.raises(RackmatchError, match="not 61"):
        FinderVocabulary.parse(",".join(map(str, range(61))))
    with pytest.raises(RackmatchError, match="301 characters"):
        words.checked("a" * 301)


def test_namesakes_are_numbered_from_the_left():
    found = [("top", 50), ("hat", 20), ("top", 10)]
    garments = [Garment(name, Box(left, 0, 99, 9), 1, None) for name, left in found]
    assert titles(garments) == ["Top 2", "Hat", "Top 1"]
