import pytest

from core import Catalogue, RackmatchError
from core.maps import tuning
from core.maps.tuning import DEFAULT, PRESETS


def test_text_becomes_the_type_of_its_setting():
    changed = DEFAULT.changed({"rows": "12", "radius": "2.5", "topology": "toroidal"})
    assert (changed.rows, changed.cols, changed.radius) == (12, 8, 2.5)
    assert changed.estimator().topology == "toroidal"


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("rows", "1.5", "a whole number"),
        ("radius", "wide", "a number"),
        ("start", "zero", "uniform, gaussian"),
        ("colour", "red", "no setting"),
        ("rows", "100000", "2 to 64"),
        ("time_scale", "inf", "off its slider"),
        ("radius", "nan", "off its slider"),
    ],
)
def test_a_value_that_no_slider_gives_is_refused(name, value, message):
    with pytest.raises(RackmatchError, match=message):
        DEFAULT.changed({name: value}).on_sliders()


def test_saved_settings_come_back_by_name(tmp_path):
    catalogue = Catalogue.create(tmp_path / "shop")
    wide = PRESETS["ESOM"].changed({"cols": 60, "parts": 4})
    tuning.save(catalogue, " wide ", wide)
    assert tuning.named(catalogue, "wide") == wide
    with pytest.raises(RackmatchError, match="SOM, ESOM, wide"):
        tuning.named(catalogue, "narrow")


@pytest.mark.parametrize("name", [" ", "esom", "x" * 41])
def test_a_name_that_could_not_be_asked_for_is_refused(tmp_path, name):
    with pytest.raises(RackmatchError, match="Cannot save"):
        tuning.save(Catalogue.create(tmp_path / "shop"), name, DEFAULT)
