import json

from core.evaluation import trial
from core.photos.photo import read_photo
from core.photos.snapshots import snapshot
from core.retrieval.registry import make_method
from core.workflows.evaluating import by_distortion, seconds_left


def test_a_distorted_query_is_the_snapshot_and_its_box(shared_catalogue):
    tried = trial.default(shared_catalogue).distorted("clutter")
    query = tried.queries[0]
    copy, box = snapshot(read_photo(tried.path(query)), query.box, "clutter")
    boxed, whole = (tried.region(query, make_method(name)) for name in ("match", "bow"))
    assert (boxed.read().data, boxed.box) == (copy.data, box)
    assert (whole.digest, whole.box) == (boxed.digest, None)
    assert boxed.digest != query.photo


def test_each_kind_is_its_own_trial_of_the_same_sample(shared_catalogue):
    everything = trial.default(shared_catalogue)
    trials = by_distortion(everything.with_queries(2))
    assert len({tried.identity for tried in trials}) == 9
    assert {len(tried.queries) for tried in trials} == {2}
    assert everything.with_queries(6).identity == everything.identity
    method = make_method("takeall")
    one_more = seconds_left(trials[1:3], [method]) - seconds_left(trials[1:2], [method])
    assert round(one_more, 6) == round(2 * method.query_extractor.seconds_a_photo, 6)


def test_the_command_says_that_it_simulates_and_stores_no_copy(rackmatch, catalogue):
    options = "--catalogue", catalogue.folder, "--method", "bow", "--json", "--distortion"
    before = sorted(catalogue.folder.rglob("*.jpg"))
    result = rackmatch("evaluate", *options, "phone")
    assert json.loads(result.stdout)["distortion"] == "phone"
    assert 'simulated distortion "phone"' in result.stderr
    assert sorted(catalogue.folder.rglob("*.jpg")) == before != []
    assert "Use one of: tilt" in rackmatch("evaluate", *options, "fog").stderr
