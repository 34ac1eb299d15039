"""How well each product's own words fit those of a search."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from core.catalogue import Listing
from core.catalogue.keys import KeyFinder, Positions
from core.catalogue.texts import SearchText
from core.features.words import is_common_word
from core.index import keywords
from core.index.keywords import MAX_LABEL_WORDS, Column, KeywordIndex
from core.index.view import Allowed
from core.memo import Memo

WEIGHTS: dict[Column, float] = {"whole": 1.0, "name": 0.8, "labels": 0.75, "description": 0.7}
TYPO_WEIGHT = 0.8
SHARPNESS = 4
"""So that having all the words is decisive, while having some counts no more than the photo."""
EXACT_NAME, EXACT_CODE = 1.0, 4.0
"""Added to a score, which is otherwise at most 1."""
MIN_COVERAGE = 0.7
"""A product fits the words if it has this share of them, weighted by their rarity."""
MAX_CORRECTIONS, MAX_COMPARED_CODES = 4, 100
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
        labels = [self._whole_labels(terms, i) for i in range(len(terms))]
        forms = [[form for form in _forms(term) if self._is_known(form)] for term in terms]
        known = sum(map(bool, forms))
        scores, coverage = np.zeros(count, np.float32), np.zeros(count, np.float32)
        spellings, rarities, unknown = [], [], []
        for term, its_forms, its_labels in zip(terms, forms, labels, strict=True):
            is_typo = not (its_forms or its_labels)
            spellings.append(self._corrections(term, known) if is_typo else its_forms)
            if term in _FILLERS and not _FILLERS.issuperset(terms):
                continue
            weights = self._weights(spellings[-1], its_labels)
            if not (holders := int(np.count_nonzero(weights))):
                unknown.append(term)
            rarities.append(np.float32(np.log1p(count / max(holders, 1))))
            scores += weights * np.float32(TYPO_WEIGHT if is_typo else 1)
            coverage += rarities[-1] * (weights > 0)
        scores /= max(len(rarities), 1)
        scores **= SHARPNESS
        fit = coverage > MIN_COVERAGE * sum(rarities)
        named, coded = self._named(terms, spellings), self._coded(text)
        scores[named] += EXACT_NAME
        scores[list(coded)] += EXACT_CODE * np.array(list(coded.values()))
        fit[named] = fit[list(coded)] = True
        is_code = bool(coded and re.search(r"\d", text))
        return KeywordScores(scores, fit, is_code, " ".join(unknown) if known else "")

    def _weights(self, spellings: Sequence[str], whole_labels: Sequence[Positions]) -> np.ndarray:
        """A term's weight in each product: that of the best place where it stands."""
        weights = np.zeros(len(self._products), np.float32)
        for column, weight in reversed(WEIGHTS.items()):
            for word in spellings:
                token = keywords.label_token(word) if column == "whole" else word
                weights[self._holding(column, token)] = weight
        for found in whole_labels:
            weights[found] = WEIGHTS["whole"]
        return weights

    def _named(self, terms: Sequence[str], spellings: Sequence[Sequence[str]]) -> Positions:
        """The products whose name is the terms, or else the terms with one spelled otherwise."""
        others = (
            [*terms[:i], word, *terms[i + 1 :]] for i, each in enumerate(spellings) for word in each
        )
        for words in (terms, *others) if terms else ():
            if len(found := self._holding("whole", keywords.name_token("".join(words)))):
                return found
        return np.zeros(0, np.intp)

    def _coded(self, text: str) -> dict[int, int]:
        """The positions of the products with this code, each with how exactly it is theirs."""
        products, found = self._products, {}
        if any(map(str.isalnum, text)):
            positions = self._holding("whole", keywords.code_token(text)).tolist()
            found = dict.fromkeys(positions, 1)
        for position in list(found)[:MAX_COMPARED_CODES]:
            codes = [code.casefold() for code in SearchText.of(products.products[position]).codes]
            found[position] += (text.casefold() in codes) + (text.casefold() == codes[0])
        return found | ({products.positions[text]: 4} if text in products else {})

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


def _forms(term: str) -> list[str]:
    """The term, and the other words that may be its singular or its plural."""
    if len(term) < 3 or not term.isalpha():
        return [term]
    stem = keywords.singular(term)
    candidates = (stem + end for end in ("", "s", "es"))
    others = (stem[:-1] + end for end in ("ie", "ies", "ves"))
    words = dict.fromkeys([term, *candidates, *others])
    return [word for word in words if keywords.singular(word) == stem]
