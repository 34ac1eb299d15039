from collections import deque

import pytest

from core import RackmatchError, access, search
from core.methods.registry import make_method


@pytest.mark.parametrize(
    ("address", "headers", "local"),
    [
        ("127.0.0.1", {"Host": "localhost:8501", "Origin": "http://localhost:8501"}, True),
        ("::1", {"Host": "[::1]:8501"}, True),
        ("0.0.0.0", {"Host": "localhost:8501"}, False),
        (None, {"Host": "localhost:8501"}, False),
        ("127.0.0.1", {"Host": "shop.example"}, False),
        ("127.0.0.1", {"Host": "127.0.0.1.shop.example"}, False),
        ("127.0.0.1", {"Host": "localhost", "Origin": "https://shop.example"}, False),
        ("127.0.0.1", {"Host": "localhost", "X-Forwarded-For": "127.0.0.1"}, False),
        ("127.0.0.1", {"Host": "[broken"}, False),
    ],
)
def test_only_a_direct_loopback_request_is_local(address, headers, local):
    assert access.is_local(address, headers) is local


@pytest.fixture(autouse=True)
def no_earlier_guesses(monkeypatch):
    monkeypatch.setattr(access, "_failures", deque(maxlen=access.WRONG_PASSWORDS_PER_MINUTE))


def test_with_no_password_set_nobody_signs_in():
    with pytest.raises(RackmatchError, match="Wrong password"):
        access.check_password("")


def test_guessing_is_limited(monkeypatch):
    monkeypatch.setenv("RACKMATCH_PASSWORD", "sésame")
    access.check_password("sésame")
    for _ in range(access.WRONG_PASSWORDS_PER_MINUTE):
        with pytest.raises(RackmatchError, match="Wrong password"):
            access.check_password("sesame")
    with pytest.raises(RackmatchError, match="Too many"):
        access.check_password("sésame")


def test_visitors_see_only_public_query_sets(catalogue, worn):
    catalogue.save_setting("public_query_sets", ["shop"])
    catalogue.add_query("customers", worn["D001"][0], "D001")
    assert access.visible_query_sets(catalogue, owner=False) == ["shop"]
    assert access.visible_query_sets(catalogue, owner=True) == ["shop", "customers"]


def test_a_visitor_may_use_a_method_once_an_owner_has_fitted_it(catalogue, worn):
    catalogue.remove("D001", "D004", "D006")
    method = make_method("bow", {"words": 31})
    assert access.may_run(make_method("match"), catalogue, owner=False)
    assert [access.may_run(method, catalogue, owner=is_owner) for is_owner in (False, True)] == [
        False,
        True,
    ]
    search(catalogue, worn["D002"][0], method="bow", settings={"words": 31})
    assert access.may_run(method, catalogue, owner=False)
