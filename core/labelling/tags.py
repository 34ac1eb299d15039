"""Zero-shot tags: the words whose SigLIP vectors lie nearest to a photo's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.errors import RackmatchError
from core.features import words as text
from core.jobs import Progress, silent
from core.labelling.heads import Head
from core.vectors import softmax

Words = Sequence[str] | Mapping[str, Sequence[str]]
"""One list, for a field called "tag", or a list for each field."""

PROMPT = "a product photo of {}."
MOST_WORDS = 500
DEFAULT_WORDS = {
    "type": "T-shirt,shirt,blouse,sweater,hoodie,jacket,coat,dress,skirt,trousers,jeans,shorts,"
    "leggings,underwear,swimwear,socks,shoes,boots,sandals,bag,wallet,belt,hat,scarf,watch,"
    "sunglasses,jewellery,cosmetics",
    "colour": "black,white,grey,beige,brown,red,pink,orange,yellow,green,blue,purple",
}


@dataclass(frozen=True)
class Vocabulary:
    heads: tuple[Head, ...] = ()

    @classmethod
    def of(cls, words: Words | None) -> "Vocabulary":
        """With None, common kinds of product and colours."""
        if words is None:
            words = {field: listed.split(",") for field, listed in DEFAULT_WORDS.items()}
        lists = words if isinstance(words, Mapping) else {"tag": words}
        heads = []
        for field, listed in lists.items():
            given = listed.split(",") if isinstance(listed, str) else listed
            classes = dict.fromkeys((word,) for word in map(text.checked, given) if word)
            if len(classes) < 2 or not field.strip():
                raise RackmatchError(
                    f'Tags for "{field}" need a field\'s name and two words or more to choose '
                    "from, such as: type=dress,shirt"
                )
            heads.append(Head((field.strip(),), tuple(classes)))
        if not 0 < sum(len(head.classes) for head in heads) <= MOST_WORDS:
            raise RackmatchError(f"Tags take 2 to {MOST_WORDS} words.")
        return cls(tuple(heads))

    def vectors(self, progress: Progress = silent) -> list[np.ndarray]:
        return [text.embed([*map(PROMPT.format, head.titles)], progress) for head in self.heads]

    def best(self, pooled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(n, heads) words, and their shares of a softmax over their list, uncalibrated."""
        classes = np.empty((len(pooled), len(self.heads)), np.int32)
        shares = np.empty(classes.shape, np.float32)
        for i, vectors in enumerate(self.vectors()):
            chances = softmax(text.LOGIT_SCALE * pooled @ vectors.T)
            classes[:, i], shares[:, i] = chances.argmax(axis=1), chances.max(axis=1)
        return classes, shares


def parse(lines: Sequence[str]) -> dict[str, list[str]]:
    """Each line is "field=word,word" or only "word,word"."""
    lists: dict[str, list[str]] = {}
    for line in filter(str.strip, lines):
        field, _, listed = line.rpartition("=")
        lists.setdefault(field.strip() or "tag", []).extend(listed.split(","))
    return lists
