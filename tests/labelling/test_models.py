import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest
import safetensors.numpy
from filelock import FileLock
from safetensors import safe_open

from core import RackmatchError, cache, export_catalogue, import_products, label, similar, train
from core.labelling import model as models
from core.labelling import review, training
from core.labelling.duplicates import tell_apart
from core.labelling.training import run_folder_of, unfinished
from core.labelling.transfer import TransferComparison
from core.workflows.labelling import TrainingReport, labeller_for
from core.workflows.reviewing import near_duplicates, suggest
from tests.labelling.shapes import COUNT, MISLABELLED, TWINS, UNLABELLED, drawn

RING = drawn("ring", "blue", 999)


def test_an_outside_photo_is_labelled_and_leaves_no_trace(shapes):
    similar(shapes, product="P1")
    entries, files = cache.usage().entries, set(shapes.folder.rglob("*"))
    labels = label(shapes, RING)
    assert {field: each.value for field, each in labels.items()} == {
        "shape": "ring",
        "family": "round",
        "colour": "blue",
        "colour+family": "blue + round",
    }
    assert similar(shapes, RING, top=5).agreement == dict.fromkeys(labels, 1.0)
    assert (cache.usage().entries, set(shapes.folder.rglob("*"))) == (entries, files)


def test_scores_count_the_test_part_and_name_the_gaps(shapes):
    shape, *_ = TrainingReport(models.load(shapes, "heads")).scores
    result = json.loads(json.dumps(shape.as_json(), allow_nan=False))
    assert result["tested"] == shape.confusion.sum() == pytest.approx(COUNT / 5, abs=2)
    assert min(result[name] for name in ("accuracy", "f1", "auc", "neighbours5")) > 0.9
    assert sum(row["photos"] for row in result["classes"]) == COUNT + 1
    assert "neither learned nor scored: 1." in result["notes"][0]
    in_cell = shape.in_cell(shapes.products, 2, 2)
    assert [p.fields["shape"] for p, _ in in_cell] == ["ring"] * shape.confusion[2, 2] != []


def test_the_ranking_reads_no_stored_label(shapes):
    before = similar(shapes, product="P1", top=5)
    assert (before.agreement["shape"], len(before)) == (1, 5)
    assert "P1" not in [each.product for each in similar(shapes, product="P1", top=1000)]
    review.decide(shapes, "shape", {each.product: "ball" for each in before})
    after = similar(shapes, product="P1", top=5)
    assert [each.product for each in after] == [each.product for each in before]
    assert after.agreement["shape"] == 0


def test_a_prediction_fills_only_labels_that_are_still_empty(shapes):
    found = suggest(shapes, labeller_for(shapes), "shape")
    assert {(s.product.id, s.current, s.value) for s in found} == {
        (MISLABELLED, "ball", "<b>box</b>"),
        (UNLABELLED, "", "ring"),
    }
    shapes.add(UNLABELLED, fields={"shape": "hoop"})
    assert review.fill(shapes, found) == 0
    shapes.add(UNLABELLED, fields={"shape": ""})
    assert review.fill(shapes, found) == 1
    assert [shapes.products[p].fields["shape"] for p in (MISLABELLED, UNLABELLED)] == [
        "ball",
        "ring",
    ]
    review.decide(shapes, "shape", {MISLABELLED: "ball"})
    assert suggest(shapes, labeller_for(shapes), "shape") == []


def test_twins_are_listed_until_they_are_told_apart(shapes):
    (twins,) = [pair for pair in near_duplicates(shapes) if pair.same_photo]
    assert (twins.first.id, twins.second.id) == TWINS
    tell_apart(shapes, twins)
    assert twins not in near_duplicates(shapes)


def test_a_catalogue_with_no_labels_gets_tags_from_words(shop, tmp_path, monkeypatch):
    monkeypatch.setattr("core.labelling.tags.DEFAULT_WORDS", {"colour": "red,blue"})
    bare = import_products(shop / "catalogue" / "D001.jpg", tmp_path / "bare").catalogue
    assert label(bare, RING)["colour"].value == "blue"
    tags = label(bare, RING, words=["a red square", "a blue ring", "a dress"])
    assert (tags.model, tags["tag"].value) == ("pretrained", "a blue ring")
    review.fill(bare, suggest(bare, labeller_for(bare, words={"kind": ["a bicycle", "clothing"]})))
    assert bare.products["D001"].fields["kind"] == "clothing"
    with pytest.raises(RackmatchError, match="two words or more"):
        label(bare, RING, words=["dress", " dress "])


def test_a_request_imports_no_training_library(shapes):
    code = (
        "import sys; from core import Catalogue, label, similar; c = Catalogue(sys.argv[1]);"
        "p = c.photo(c.products.photos[0]); label(c, p); similar(c, p);"
        "print({'tensorflow', 'keras', 'sklearn'} & sys.modules.keys())"
    )
    environment = os.environ | {"RACKMATCH_RUNTIME": "openvino"}
    command = [sys.executable, "-c", code, shapes.folder]
    assert subprocess.check_output(command, text=True, env=environment) == "set()\n"


def test_a_stopped_run_goes_on_from_its_checkpoint(shapes, monkeypatch):
    config_for = training.config_for
    monkeypatch.setattr(
        training, "config_for", lambda *a: replace(config_for(*a), checkpoint_seconds=0)
    )

    def stop(stage, done, total):
        if stage.startswith("Training") and done > 300:
            raise KeyboardInterrupt

    settings = {"model": "cnn", "epochs": 10, "side": 24}
    with pytest.raises(KeyboardInterrupt):
        train(shapes, ["colour"], progress=stop, **settings)
    names, so_far = unfinished(shapes, "cnn")
    assert (names, models.trained(shapes)) == (["colour"], ["heads"])
    monkeypatch.setattr(training, "SECONDS_WORTH_KEEPING", 0)
    with pytest.raises(RackmatchError, match="--restart"):
        train(shapes, ["shape"], **settings)
    steps = []
    report = train(shapes, "colour", progress=lambda *step: steps.append(step), **settings)
    assert min(done for stage, done, _ in steps if stage == "Resuming CNN" and done) > 300
    assert report.model.curves.epochs.tolist() == list(range(1, 11))
    assert report.model.curves.loss[:3].tolist() == so_far.loss[:3].tolist()
    assert label(shapes, RING, model="cnn")["colour"].value == "blue"
    assert similar(shapes, RING, model="cnn", top=3).agreement == {"colour": 1}
    assert unfinished(shapes, "cnn") is None


def test_one_model_is_not_trained_twice_at_once(shapes):
    with (
        FileLock(f"{run_folder_of(shapes, 'heads').folder}.lock"),
        pytest.raises(RackmatchError, match="being trained"),
    ):
        train(shapes)


def rewritten(path, about=None, **changes):
    with safe_open(path, "numpy") as file:
        metadata = {"about": json.dumps(json.loads(file.metadata()["about"]) | (about or {}))}
    arrays = safetensors.numpy.load(path.read_bytes())
    arrays |= {key: change(arrays[key]) for key, change in changes.items()}
    return safetensors.numpy.save(arrays, metadata)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.read_bytes()[:1000],
        lambda path: rewritten(path, {"version": 2}),
        lambda path: rewritten(path, {"heads": 3}),
        lambda path: rewritten(path, **{"rows.predicted": lambda a: a + 99}),
        lambda path: rewritten(path, **{"rows.embeddings": lambda a: a[1:]}),
        lambda path: rewritten(path, **{"weights.kernel0": lambda a: a[1:]}),
    ],
)
def test_a_damaged_model_is_named_with_the_way_out(shapes, damage):
    path = models.path_of(shapes, "heads")
    path.write_bytes(damage(path))
    with pytest.raises(RackmatchError, match="Train it again"):
        label(shapes, RING)


def test_an_export_carries_finished_models_and_nothing_else(shapes, tmp_path):
    shapes.remove(*(f"P{i}" for i in range(2, COUNT)))
    run_folder_of(shapes, "cnn").save("checkpoint", {})
    (shapes.folder / "trained" / "link.json").symlink_to(shapes.folder / "catalogue.sqlite")
    path = export_catalogue(shapes, tmp_path / "shapes.zip")
    with zipfile.ZipFile(path, "a") as archive:
        assert [n for n in archive.namelist() if "trained" in n] == [
            "trained/labels-heads.safetensors"
        ]
        archive.writestr("trained/bad.safetensors", b"\x80\x04not tensors")
        archive.writestr("trained/run.py", b"print(1)")
    report = import_products(path, tmp_path / "restored")
    assert [each.source for each in report.skipped] == ["trained/bad.safetensors"]
    assert [p.name for p in (report.folder / "trained").iterdir()] == ["labels-heads.safetensors"]
    assert label(report.catalogue, RING) == label(shapes, RING)
    (own := models.path_of(report.catalogue, "heads")).write_bytes(b"newer")
    assert "keeps it" in import_products(path, report.folder).skipped[-1].reason
    assert own.read_bytes() == b"newer"


def test_the_transfer_table_scores_a_network_and_lists_one_without_weights(shapes):
    comparison = TransferComparison(shapes, ["colour"], sample=50)
    siglip, xception = comparison.run(["siglip", "xception"])
    assert (siglip.accuracy, round(siglip.parameters / 1e6)) == ({"colour": 1}, 93)
    assert xception.row()["Starts from"].startswith("Not run. No weights")
    assert comparison.known() == [siglip]
