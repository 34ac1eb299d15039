import pytest

from core import Catalogue, RackmatchError
from core.maps.atlas import atlas_of
from core.maps.atlas_figure import OTHER, QUERY, atlas_figure
from core.photos.photo import read_photo
from core.workflows.maps import query_vector


def test_a_product_s_own_photo_lands_on_its_cell(shared_catalogue):
    atlas = atlas_of(shared_catalogue, 4)
    for product in shared_catalogue.products:
        vector = query_vector(shared_catalogue.photo(product.photos[0]))
        assert product in atlas.residents[atlas.locate(vector)]


def test_the_map_is_trained_once_until_the_products_change(catalogue):
    stages = []
    atlas_of(catalogue)
    atlas_of(catalogue, progress=lambda stage, *_: stages.append(stage))
    assert not stages
    catalogue.remove("D001", "D002", "D003", "D004", "D005")
    assert list(atlas_of(catalogue).residents.values()) == [[catalogue.products["D006"]]]


def test_a_product_with_two_photos_has_one_place(catalogue, worn):
    packshot = catalogue.photo(catalogue.products["D001"].photos[0])
    catalogue.add("D001", [packshot, read_photo(worn["D001"][0])])
    assert len(atlas_of(catalogue).cells) == 6


def test_names_and_values_stay_text_in_the_figure(catalogue):
    catalogue.add("D001", name="<b>Bold</b>", fields={"note": "<a href='x'>"})
    atlas = atlas_of(catalogue, 8)
    figure = atlas_figure(atlas, "note", {QUERY: 11})
    points, *legend = figure.data
    assert [entry.name for entry in legend] == ["&lt;a href='x'&gt;", OTHER]
    assert any(hint.startswith("&lt;b&gt;Bold") for hint in points.hovertext)
    assert (figure.layout.shapes[0].x0, figure.layout.shapes[0].y0) == (2.5, 0.5)


def test_an_empty_catalogue_and_a_huge_map_are_refused(shared_catalogue, tmp_path):
    with pytest.raises(RackmatchError, match="no products"):
        atlas_of(Catalogue.create(tmp_path / "empty"))
    with pytest.raises(RackmatchError, match="2 to 32"):
        atlas_of(shared_catalogue, 500)
