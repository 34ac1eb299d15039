import json


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


VERDICT = {"match", "confidence", "other_colour"}


def test_a_table_gives_one_line_a_query_in_order(rackmatch, shared_catalogue, shop, worn):
    result = rackmatch(
        "search", shop / "queries.csv", "--catalogue", shared_catalogue.folder, "--top", 2, "--json"
    )
    assert result.exit_code == 0
    assert [line["results"][0]["product"] for line in lines(result)] == list(worn)
    first = lines(result)[0]
    assert first.keys() == {"photo", "box", "garments", "results", "total"} | VERDICT
    assert (first["box"], len(first["results"])) == (list(worn["D001"][1]), 2)
    assert str(shared_catalogue.folder) in result.stderr


def test_a_bad_photo_fails_the_command_but_not_the_other_queries(
    rackmatch, shared_catalogue, worn, tmp_path, monkeypatch
):
    monkeypatch.setenv("RACKMATCH_CATALOGUE", str(shared_catalogue.folder))
    (tmp_path / "notes.jpg").write_text("no picture")
    path, box = worn["D003"]
    result = rackmatch("search", tmp_path / "notes.jpg", path, "--box", box, "--json")
    assert result.exit_code == 1
    assert "notes.jpg is not a photo" in result.stderr
    assert [line["results"][0]["product"] for line in lines(result)] == ["D003"]


def test_names_reach_the_terminal_without_escapes(rackmatch, catalogue, worn):
    catalogue.add("D001", name="Tea \x1b]0;dress", fields={"shelf": "a=b"})
    result = rackmatch(
        "search", worn["D001"][0], "--catalogue", catalogue.folder, "--where", "shelf=a=b"
    )
    assert result.stdout.splitlines()[-1].endswith("D001  Tea  ]0;dress")


def test_a_missing_catalogue_is_named_and_not_made(rackmatch, worn, tmp_path):
    result = rackmatch("search", worn["D001"][0], "--catalogue", tmp_path / "typo")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "No catalogue at" in result.stderr
    assert not (tmp_path / "typo").exists()


def test_search_and_similar_take_conditions_facets_and_an_offset(rackmatch, catalogue, worn):
    for number, product in enumerate(catalogue.products):
        catalogue.add(product.id, fields={"price": number, "size": "S, M" if number % 2 else "L"})
    options = ["--where", "size=m", "--where", "price>1", "--facet", "size"]
    options += ["--catalogue", catalogue.folder]
    (line,) = lines(rackmatch("search", worn["D004"][0], *options, "--offset", 1, "--json"))
    assert [hit["product"] for hit in line["results"]] == ["D006"]
    assert (line["total"], line["facets"]) == (2, {"size": {"M": 2, "S": 2}})
    printed = rackmatch("similar", "--product", "D004", *options).stdout
    assert ("D006" in printed, "D002" in printed, "size: M (1), S (1)" in printed) == (1, 0, 1)
