"""What one catalogue keeps loaded: its index, its fitted methods and its trained models."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from core.catalogue import Catalogue, Listing
from core.detection.vocabulary import APPAREL, FinderVocabulary
from core.errors import RackmatchError
from core.features import PRODUCT
from core.files import stamp
from core.index.index import Index
from core.index.keywords import KeywordIndex
from core.index.view import IndexView
from core.jobs import Progress, rough_duration, silent
from core.memo import Memo
from core.methods import history
from core.methods.history import History
from core.methods.method import Cost, Method
from core.searching.keywords import KeywordSearch

M = TypeVar("M", bound=Method)
T = TypeVar("T")

WORDS_SETTING = "finder_words"
METHODS_KEPT, MODELS_KEPT = 6, 16
MAX_BYTES = 4 * 10**9
NOTABLE_SECONDS = 45


class Engine:
    """Each thing is loaded on first use, and again once any process has changed its source."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue, self.index = catalogue, Index(catalogue)
        self._keywords = KeywordIndex(catalogue)
        self.history_path = catalogue.folder / history.FILE
        self.models, self._methods = Memo(MODELS_KEPT), Memo(METHODS_KEPT)

    @classmethod
    def of(cls, catalogue: Catalogue) -> "Engine":
        """The one that all threads and all `Catalogue` objects of this folder share."""
        return catalogue.loaded.get("engine", PRODUCT.identity, lambda: cls(catalogue))

    @property
    def history(self) -> History:
        return self.from_file(self.history_path, History.load)

    @property
    def vocabulary(self) -> FinderVocabulary:
        typed = str(self.catalogue.setting(WORDS_SETTING) or APPAREL)
        return self.models.get(WORDS_SETTING, typed, lambda: FinderVocabulary.parse(typed))

    def update(self, progress: Progress = silent) -> None:
        """Brings the indexes of photos and of words up to date, so that no search has to."""
        self.index.update(progress)
        self._keywords.update(progress)

    def keywords(self, products: Listing, progress: Progress = silent) -> KeywordSearch:
        def search() -> KeywordSearch:
            self._keywords.update(progress)
            return KeywordSearch(self._keywords, products)

        return self.models.get("keywords", products, search)

    def from_file(self, path: Path, load: Callable[[Path], T]) -> T:
        return self.models.get(path, stamp(path), lambda: load(path))

    def main_photos(self, products: Listing, progress: Progress = silent) -> IndexView:
        def view() -> IndexView:
            self.index.update(progress)
            return self.index.over(products, main_only=True)

        return self.models.get("main photos", products.identity, view)

    def cost(self, method: Method, products: Listing | None = None) -> Cost:
        """What `fitted` would still take. Refuses a catalogue that is empty or too heavy."""
        if not (products := self.catalogue.products if products is None else products):
            raise RackmatchError(
                f'The catalogue "{self.catalogue.name}" has no products. Import some photos first.'
            )
        if self._methods.holds(_key(method), products.identity):
            return Cost()
        cost = method.cost(self.catalogue, products)
        if cost.bytes > MAX_BYTES:
            raise RackmatchError(
                f"{method.title} is too heavy for {len(products.photos):,} photos: it would take "
                f"{rough_duration(cost.seconds)} and {cost.bytes / 1e9:.1f} GB of memory, against "
                f"a limit of {MAX_BYTES / 1e9:.0f} GB. Use match, or compare on a sample."
            )
        return cost

    def fitted(self, method: M, products: Listing | None = None, progress: Progress = silent) -> M:
        """A copy of the method, fitted on these of the catalogue's products, or on all."""
        products = self.catalogue.products if products is None else products
        if (seconds := self.cost(method, products).seconds) > NOTABLE_SECONDS:
            progress(f"Fitting {method.title} takes {rough_duration(seconds)} on two cores", 0, 0)
        return self._methods.get(
            _key(method),
            products.identity,
            lambda: replace(method).fit(self.index, products, progress),
        )


def _key(method: Method) -> tuple[str, str]:
    return repr(method), method.query_extractor.identity
