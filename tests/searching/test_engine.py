from core import Catalogue, learn
from core.methods.match import Match
from core.searching.engine import Engine


def test_a_folder_has_one_engine_which_follows_its_changes(catalogue, shared_catalogue, shop):
    engine = Engine.of(catalogue)
    assert Engine.of(Catalogue(catalogue.folder)) is engine is not Engine.of(shared_catalogue)
    method, history = engine.fitted(Match()), engine.history
    assert (engine.fitted(Match()) is method, engine.history is history) == (True, True)

    Catalogue(catalogue.folder).remove("D001")
    assert len(engine.fitted(Match()).products_) == 5
    learn(Catalogue(catalogue.folder), shop / "queries.csv")
    assert len(engine.history.pairs) == 5
