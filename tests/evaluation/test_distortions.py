import json

from core.evaluation import eval_sets
from core.methods.registry import make_method
from core.photos.corruptions import corrupt
from core.photos.photo import read_photo
from core.workflows.evaluating import by_distortion, seconds_left


def test_a_distorted_query_is_the_snapshot_and_its_box(shared_catalogue):
    eval_set = eval_sets.default(shared_catalogue).distorted("clutter")
    query = eval_set.queries[0]
    copy, box = corrupt(read_photo(eval_set.path(query)), query.box, "clutter")
    boxed, whole = (eval_set.region(query, make_method(name)) for name in ("match", "bow"))
    assert (boxed.read().data, boxed.box) == (copy.data, box)
    assert (whole.digest, whole.box) == (boxed.digest, None)
    assert boxed.digest != query.photo


def test_each_kind_is_its_own_trial_of_the_same_sample(shared_catalogue):
    everything = eval_sets.default(shared_catalogue)
    sets = by_distortion(everything.with_queries(2))
    assert len({eval_set.identity for eval_set in sets}) == 9
    assert {len(eval_set.queries) for eval_set in sets} == {2}
    assert everything.with_queries(6).identity == everything.identity
    method = make_method("takeall")
    one_more = seconds_left(sets[1:3], [method]) - seconds_left(sets[1:2], [method])
    assert round(one_more, 6) == round(2 * method.query_extractor.seconds_per_photo, 6)


def test_the_command_says_that_it_simulates_and_stores_no_copy(rackmatch, catalogue):
    options = "--catalogue", catalogue.folder, "--method", "bow", "--json", "--distortion"
    before = sorted(catalogue.folder.rglob("*.jpg"))
    result = rackmatch("evaluate", *options, "phone")
    assert json.loads(result.stdout)["distortion"] == "phone"
    assert 'simulated distortion "phone"' in result.stderr
    assert sorted(catalogue.folder.rglob("*.jpg")) == before != []
    assert "The distortions: tilt" in rackmatch("evaluate", *options, "fog").stderr
