import json

import pytest

from tests.labelling.shapes import MISLABELLED, TWINS, UNLABELLED, drawn, trained_shapes


@pytest.fixture
def shapes(tmp_path, monkeypatch):
    catalogue = trained_shapes(tmp_path)
    monkeypatch.setenv("RACKMATCH_CATALOGUE", str(catalogue.folder))
    return catalogue


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_folder_is_labelled_past_a_bad_photo(rackmatch, shapes, tmp_path):
    (folder := tmp_path / "new").mkdir()
    (folder / "a.jpg").write_text("no picture")
    (folder / "b.jpg").write_bytes(drawn("ring", "red", 500).data)
    result = rackmatch("label", folder, "--json", "--csv", tmp_path / "out.csv")
    assert (result.exit_code, "a.jpg is not a photo" in result.stderr) == (1, True)
    (line,) = lines(result)
    assert line["photo"] == str(folder / "b.jpg")
    assert line["labels"]["shape"] == {"value": "ring", "probability": pytest.approx(0.8, abs=0.2)}
    assert '"ring"' in (tmp_path / "out.csv").read_text()
    assert "exists" in rackmatch("label", folder, "--csv", tmp_path / "out.csv").stderr


def test_labels_are_reviewed_filled_and_corrected(rackmatch, shapes):
    listed = lines(rackmatch("label", "--review", "--json"))
    assert {line["product"] for line in listed} == {MISLABELLED, UNLABELLED}
    assert "filled: 1." in rackmatch("label", "--fill", 0.5).stderr
    assert shapes.products[MISLABELLED].fields["shape"] == "ball"
    rackmatch("label", "--correct", MISLABELLED, "shape", "cube")
    assert [shapes.products[p].fields["shape"] for p in (MISLABELLED, UNLABELLED)] == [
        "cube",
        "ring",
    ]


def test_similar_answers_under_each_model(rackmatch, shapes):
    options = ("--model", "heads", "--model", "pretrained", "--top", 2, "--json")
    answers = lines(rackmatch("similar", "--product", TWINS[0], *options))
    assert [(a["model"], a["results"][0]["product"]) for a in answers] == [
        ("heads", TWINS[1]),
        ("pretrained", TWINS[1]),
    ]
    assert lines(rackmatch("similar", "--duplicates", "--json"))[0]["second"] == TWINS[1]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["label"], "Give one of"),
        (["label", "--review", "--model", "dfcnn"], "rackmatch train --model dfcnn"),
        (["similar", "--product", "gone"], 'no product "gone"'),
        (["similar", "--product", "P1", "--model", "../x"], "The models:"),
        (["train", "--field", "shop"], 'only the value "ours"'),
        (["transfer", "--sample", 10**6], "A sample holds"),
    ],
)
def test_a_bad_request_is_explained(rackmatch, shapes, args, message):
    result = rackmatch(*args)
    assert (result.exit_code != 0, result.stdout) == (True, "")
    assert message in result.stderr
