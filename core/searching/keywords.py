"""How well each product's own words fit those of a search."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from core.catalogue import Listing
from core.catalogue.keys import KeyFinder, Positions
from core.catalogue.texts import NAME_LENGTHS
from core.features.words import is_common_word
from core.index import keywords
from core.index.keywords import MAX_LABEL_WORDS, Column, KeywordIndex
from core.index.view import Allowed
from core.memo import Memo

WEIGHTS: dict[Column, float] = {"whole": 1.0, "name": 0.8, "labels": 0.7, "description": 0.4}
TYPO_WEIGHT = 0.8
SHARPNESS = 4
"""So that having all the words is decisive, while having some counts no more than the photo."""
EXACT_NAME, EXACT_CODE = 1.0, 4.0
"""Added to a score, which is otherwise at most 1."""
MIN_COVERAGE = 0.7
"""A product fits the words if it has this share of them, weighted by their rarity."""
MAX_CORRECTIONS = 4
POSTINGS_KEPT = 256
_FILLERS = frozenset({"a", "an", "and", "by", "for", "from", "in", "of", "s", "the", "with"})


@dataclass(frozen=True)
class KeywordScores:
    """(n_products,) `scores`, and the products that `fit`. `is_code` means a SKU or an id.

    Where some of the words are the shop's and others are not, `unknown` has the others.
    """

    scores: np.ndarray
    fit: Allowed
    is_code: bool
    unknown: str


class KeywordSearch:
    """Over one listing, whose texts the index holds."""

    def __init__(self, index: KeywordIndex, products: Listing) -> None:
        self._index, self._products = index, products
        self._finder, self._postings = KeyFinder(products.text_keys), Memo(POSTINGS_KEPT)

    def scores(self, text: str) -> KeywordScores:
        terms, count = keywords.tokens(text), len(self._products)
        scores, coverage = np.zeros(count, np.float32), np.zeros(count, np.float32)
        in_name, rarities, unknown = np.zeros(count, np.uint8), [], list[str]()
        for term, (weights, is_in_name) in zip(terms, self._matches(terms), strict=True):
            in_name += is_in_name
            if term not in _FILLERS or _FILLERS.issuperset(terms):
                holders = int(np.count_nonzero(weights))
                rarity = float(np.log1p(count / max(holders, 1)))
                unknown += [term] * (not holders)
                scores += weights
                coverage += np.float32(rarity) * (weights > 0)
                rarities.append(rarity)
        scores /= max(len(rarities), 1)
        scores **= SHARPNESS
        fit = coverage > MIN_COVERAGE * sum(rarities)
        named = np.flatnonzero(in_name == len(terms)) if terms else np.zeros(0, np.intp)
        scores[named[self._products.text_keys[named] % NAME_LENGTHS == len(terms)]] += EXACT_NAME
        coded = self._holding("whole", keywords.code_token(text)) if terms else named
        scores[coded] += EXACT_CODE
        fit[coded] = True
        for spelling in {text, text.upper(), text.lower()}:
            if (position := self._products.positions.get(spelling)) is not None:
                scores[position] += EXACT_CODE * (1 + (spelling == text))
                fit[position] = True
        is_code = len(coded) > 0 and bool(re.search(r"\d", text))
        return KeywordScores(
            scores, fit, is_code, " ".join(unknown) * (len(unknown) < len(rarities))
        )

    def _matches(self, terms: Sequence[str]) -> Iterator[tuple[np.ndarray, Allowed]]:
        """For each term: its weight in each product, and whether it is in the name."""
        labels = [self._whole_labels(terms, i) for i in range(len(terms))]
        forms = [[form for form in _forms(term) if self._is_known(form)] for term in terms]
        known = sum(bool(each) for each in forms)
        for term, its_forms, its_labels in zip(terms, forms, labels, strict=True):
            weights = np.zeros(len(self._products), np.float32)
            is_in_name = np.zeros(len(self._products), bool)
            near = [] if its_forms or its_labels else self._corrections(term, known)
            for column, weight in reversed(WEIGHTS.items()):
                for form in its_forms or near:
                    token = keywords.label_token(form) if column == "whole" else form
                    found = self._holding(column, token)
                    weights[found] = weight * (TYPO_WEIGHT if near else 1)
                    is_in_name[found] |= column == "name"
            for found in its_labels:
                weights[found] = WEIGHTS["whole"]
            yield weights, is_in_name

    def _whole_labels(self, terms: Sequence[str], i: int) -> list[Positions]:
        """The products of which a label is a run of the terms that holds the one at `i`."""
        runs = (
            "".join(terms[start:end])
            for start in range(max(i - MAX_LABEL_WORDS + 1, 0), i + 1)
            for end in range(i + 1, min(start + MAX_LABEL_WORDS, len(terms)) + 1)
        )
        found = (self._holding("whole", keywords.label_token(run)) for run in runs)
        return [each for each in found if len(each)]

    def _is_known(self, term: str) -> bool:
        return any(len(self._holding(column, term)) for column in WEIGHTS if column != "whole")

    def _corrections(self, term: str, known_terms: int) -> list[str]:
        """The shop's nearest words. "Drill" is no typo of "frill", unless much else fits."""
        from rapidfuzz import distance, process

        if term >= "\u2e80":  # These scripts have no spaces, so a word is part of a token.
            return [word for word in self._vocabulary if term in word][:POSTINGS_KEPT]
        is_in_context = known_terms >= 2
        if not term.isalpha() or not (
            is_in_context or (len(term) > 3 and not is_common_word(term))
        ):
            return []
        found = process.extract(
            term,
            self._vocabulary,
            scorer=distance.OSA.distance,
            score_cutoff=1 if len(term) < 9 else 2,
            limit=None,
        )
        nearest = [word for word, edits, _ in found if edits == found[0][1]]
        nearest.sort(key=lambda word: -len(self._holding("name", word)))
        return nearest[:MAX_CORRECTIONS]

    @cached_property
    def _vocabulary(self) -> list[str]:
        return self._index.vocabulary()

    def _holding(self, column: Column, token: str) -> Positions:
        return self._postings.get((column, token), (), partial(self._read, column, token))

    def _read(self, column: Column, token: str) -> Positions:
        positions = self._finder.first(self._index.holding(column, token))
        return positions[positions >= 0]


def _forms(term: str) -> set[str]:
    """With its singular or plural, as most Western languages make them."""
    if len(term) < 3 or not term.isalpha():
        return {term}
    singulars = (term.removesuffix("s"), re.sub(r"(?<=ss|ch|sh)es$", "", term))
    plural = f"{term}es" if term.endswith(("ss", "ch", "sh")) else f"{term}s"
    return {term, plural, *(each for each in singulars if len(each) > 2)}
