import io
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

import anyio
import httpx2
import pytest
from fastapi.testclient import TestClient
from PIL import Image

from core import RackmatchError, cache, search, search_outfit
from core.api import gate
from core.api.app import create_app
from core.labelling.results import Label, Labels
from tests.api.launch import running_service

TOKEN = "0123456789abcdef"
SIGNED = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture
def client(catalogue, monkeypatch):
    monkeypatch.setenv("RACKMATCH_TOKEN", TOKEN)
    app = create_app(catalogue, "127.0.0.1", queue=2)
    with TestClient(app, "http://127.0.0.1", raise_server_exceptions=False) as client:
        yield client


@pytest.fixture
def ask(client, worn):
    def ask(product="D001", path="/search", headers=None, **fields):
        photo, box = worn[product]
        data = {"box": str(box)} | fields
        return client.post(path, files={"photo": photo.read_bytes()}, data=data, headers=headers)

    return ask


def found(response):
    return [hit["product"] for hit in response.json()["results"]]


def test_a_search_answers_as_the_library_does(ask, catalogue, worn):
    assert ask("D003", top=2).json() == search(catalogue, *worn["D003"], top=2).as_json()


def test_words_and_outfits_answer_as_the_library_does(client, ask, catalogue, worn):
    words = client.post("/search", data={"text": "a red dress"})
    assert words.json() == search(catalogue, text="a red dress").as_json()
    outfit = search_outfit(catalogue, worn["D001"][0], top=1)
    assert ask(path="/outfit", top=1).json() == {"searches": [each.as_json() for each in outfit]}


def test_a_product_is_added_found_updated_and_removed(client, ask, shop):
    path, photo = "/products/tees/é 1", (shop / "catalogue" / "D002.jpg").read_bytes()
    assert client.delete("/products/D002", headers=SIGNED).json() == {"removed": ["D002"]}
    data = {"name": "Tee", "field": ["shelf=a=b", "price=9"]}
    assert client.put(path, files={"photo": photo}, data=data, headers=SIGNED).is_success
    assert found(ask("D002"))[0] == "tees/é 1"
    assert found(ask("D001", where=["shelf=A=B", "shelf=c"])) == ["tees/é 1"]

    assert client.put(path, data={"field": "price="}, headers=SIGNED).is_success
    expected = {"id": "tees/é 1", "name": "Tee", "photos": 1, "fields": {"shelf": "a=b"}}
    assert client.get(path).json() == expected
    assert [client.delete(path, headers=SIGNED).status_code for _ in range(2)] == [200, 404]
    assert client.get("/health").json() == {"status": "ok", "products": 5}


def test_a_label_request_reaches_the_model_that_it_names(ask, worn, monkeypatch):
    def label(catalogue, photo, model):
        return Labels(model, {"size": Label(str(len(photo.data)), 0.5)})

    assert 'No model "magic"' in ask(path="/label", model="magic").json()["detail"]
    monkeypatch.setattr("core.workflows.labelling.label", label)
    size = {"value": str(worn["D001"][0].stat().st_size), "probability": 0.5}
    assert ask(path="/label", model="cnn").json() == {"model": "cnn", "labels": {"size": size}}


def test_changes_need_the_token_even_at_the_computer_itself(client, catalogue, monkeypatch):
    def statuses(headers):
        requests = (client.request(m, "/products/D001", headers=headers) for m in ("PUT", "DELETE"))
        return {response.status_code for response in requests}

    assert statuses({}) == statuses({"Authorization": f"Bearer {TOKEN}0"}) == {401}
    monkeypatch.setenv("RACKMATCH_TOKEN", "")
    assert statuses({"Authorization": "Bearer "}) == statuses(SIGNED) == {403}
    assert len(catalogue) == 6
    monkeypatch.setenv("RACKMATCH_TOKEN", "short")
    with pytest.raises(RackmatchError, match="16 or more"):
        create_app(catalogue, "127.0.0.1", queue=1)


@pytest.mark.parametrize(
    "headers", [{"Host": "shop.example"}, {"Origin": "https://a.example"}, {"Via": "1.1 proxy"}]
)
def test_a_visitor_can_neither_start_a_fit_nor_learn_a_path(headers, ask, catalogue, monkeypatch):
    def fail(*args, **options):
        raise RackmatchError(f'Cannot read "{catalogue.folder}/file".')

    catalogue.remove("D004", "D006")
    assert ask(method="rfmaj", headers=headers).status_code == 403
    monkeypatch.setattr("core.workflows.searching.search", fail)
    refused = ask(headers=headers)
    assert (refused.status_code, "Cannot read" in refused.text) == (500, False)
    assert "Cannot read" in ask().text
    assert "Cannot read" in ask(headers=headers | SIGNED).text


def test_bad_input_is_told_its_cause(client, ask, catalogue, worn):
    put = {"url": "/products/new", "headers": SIGNED}
    for response, status, cause in [
        (ask(box="1,2"), 400, "not a box"),
        (ask(where="shelf"), 400, "not FIELD=VALUE"),
        (ask(where="shelf=a"), 400, 'No product has a field "shelf"'),
        (ask(method="magic"), 400, 'No method "magic"'),
        (client.post("/search"), 400, "Give a photo"),
        (ask(top=10**6), 422, "top: "),
        (client.post("/search", files={"photo": ("a.jpg", b"text")}), 400, "a.jpg is not a photo"),
        (client.post("/search", data={"photo": str(worn["D001"][0])}), 422, "photo: "),
        (client.put(**put), 400, "needs an id and a photo"),
        (client.put(**put, files={"photo": worn["D001"][0].read_bytes()[:999]}), 400, "damaged"),
    ]:
        assert (response.status_code, cause in response.json()["detail"]) == (status, True)
    assert len(catalogue) == 6


def test_a_large_query_photo_never_touches_the_disk(client, ask, catalogue, worn, monkeypatch):
    Image.open(worn["D005"][0]).resize((960, 1280)).save(large := io.BytesIO(), "BMP")
    ask()
    before = cache.usage().entries, sorted(catalogue.folder.rglob("*"))
    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "rollover", None)
    box = str(worn["D005"][1].scaled(2, 2))
    assert found(client.post("/search", files={"photo": large}, data={"box": box}))[0] == "D005"
    assert (cache.usage().entries, sorted(catalogue.folder.rglob("*"))) == before


def test_a_request_over_the_limit_is_refused_with_or_without_a_length(client, ask, monkeypatch):
    monkeypatch.setattr(gate, "MAX_BYTES", 1000)
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    chunked = client.post("/search", content=iter([b"box=", b"1" * 2000]), headers=form)
    assert (ask().status_code, chunked.status_code) == (413, 413)


def test_a_full_queue_answers_429_and_a_failure_frees_its_place(client, ask, monkeypatch):
    inside, release = threading.Barrier(3), threading.Event()

    def stall(*args, **options):
        inside.wait(60)
        release.wait(60)
        raise KeyError("secret")

    with monkeypatch.context() as patch, ThreadPoolExecutor(2) as pool:
        patch.setattr("core.workflows.searching.search", stall)
        stalled = [pool.submit(ask) for _ in range(2)]
        inside.wait(60)
        refused, health = ask(), client.get("/health")
        release.set()
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    assert health.is_success
    assert {(f.result().status_code, "secret" in f.result().text) for f in stalled} == {
        (500, False)
    }
    assert found(ask())[0] == "D001"


@pytest.mark.anyio
@pytest.mark.parametrize("anyio_backend", ["asyncio"])
async def test_a_stalled_upload_gives_up_its_place(shared_catalogue, anyio_backend, monkeypatch):
    async def body():
        yield b"box="
        await anyio.sleep_forever()

    monkeypatch.setattr(gate, "UPLOAD_SECONDS", 0.01)
    transport = httpx2.ASGITransport(create_app(shared_catalogue, "127.0.0.1", queue=1))
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    async with httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
        for _ in range(2):
            assert (await client.post("/search", content=body(), headers=form)).status_code == 408


def test_the_command_serves_many_clients_and_its_own_docs(shared_catalogue, worn):
    def first(product):
        photo, box = worn[product]
        answer = client.post("/search", files={"photo": photo.read_bytes()}, data={"box": str(box)})
        return found(answer)[0]

    with (
        running_service(shared_catalogue) as (url, _),
        httpx2.Client(base_url=url, timeout=None, trust_env=False) as client,
        ThreadPoolExecutor(6) as pool,
    ):
        assert url.startswith("http://127.0.0.1:")
        assert list(pool.map(first, worn)) == list(worn)
        assert "//" not in client.get("/docs").text.replace("// ", "")
        assert {"/search", "/label", "/health"} < set(client.get("/openapi.json").json()["paths"])


def test_filters_facets_and_pages_for_a_search_and_for_similar_products(client, ask, catalogue):
    for number, product in enumerate(catalogue.products):
        catalogue.add(
            product.id, fields={"price": f"{number}0.00 EUR", "tags": f"all, n{number % 2}"}
        )
    asked = {"where": ["price>=10", "tags=all"], "facet": "tags"}
    whole, page = ask("D002", **asked), ask("D002", top=2, offset=1, **asked)
    assert (found(whole)[0], found(page), page.json()["total"]) == ("D002", found(whole)[1:3], 5)
    assert page.json()["facets"] == {"tags": {"all": 5, "n1": 3, "n0": 2}}

    alike = client.get("/products/D002/similar", params=asked | {"top": 9})
    assert sorted(found(alike)) == ["D003", "D004", "D005", "D006"]
    assert alike.json()["facets"] == {"tags": {"all": 4, "n0": 2, "n1": 2}}
    assert client.get("/products/none/similar").status_code == 404
    assert client.get("/products/D002/similar?where=price<x").status_code == 400
    nothing = client.post("/search", data={"text": "lawnmower"}).json()
    assert (nothing["results"], nothing["message"]) == ([], "No product fits these words")
