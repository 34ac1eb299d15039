"""Zero-shot tags: the words whose SigLIP vectors lie nearest to a photo's."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.errors import RackmatchError
from core.features import words as text
from core.jobs import Progress, silent
from core.labelling.heads import Head
from core.labelling.predictor import Predictions
from core.networks.backbone import BACKBONE
from core.vectors import softmax

Words = Sequence[str] | Mapping[str, Sequence[str]]
"""One list, for a field called "tag", or a list for each field."""

PROMPT = "a product photo of {}."
MAX_WORDS = 500
DEFAULT_WORDS = {
    "type": "T-shirt,shirt,blouse,sweater,hoodie,jacket,coat,dress,skirt,trousers,jeans,shorts,"
    "leggings,underwear,swimwear,socks,shoes,boots,sandals,bag,wallet,belt,hat,scarf,watch,"
    "sunglasses,jewellery,cosmetics",
    "colour": "black,white,grey,beige,brown,red,pink,orange,yellow,green,blue,purple",
}


def heads_of(words: Words | None) -> tuple[Head, ...]:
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
    if not 0 < sum(len(head.classes) for head in heads) <= MAX_WORDS:
        raise RackmatchError(f"Tags take 2 to {MAX_WORDS} words.")
    return tuple(heads)


def vectors(heads: Sequence[Head], progress: Progress = silent) -> list[np.ndarray]:
    return [text.embed([*map(PROMPT.format, head.titles)], progress) for head in heads]


def predict(heads: Sequence[Head], pooled: np.ndarray, progress: Progress = silent) -> Predictions:
    """A word's confidence is its share of a softmax over its list, and is not calibrated."""
    classes = np.empty((len(pooled), len(heads)), np.int32)
    shares = np.empty(classes.shape, np.float32)
    for i, words in enumerate(vectors(heads, progress)):
        chances = softmax(BACKBONE.logit_scale * pooled @ words.T)
        classes[:, i], shares[:, i] = chances.argmax(axis=1), chances.max(axis=1)
    return Predictions(classes, shares, pooled)


def parse(lines: Sequence[str]) -> dict[str, list[str]]:
    """Each line is "field=word,word" or only "word,word"."""
    lists: dict[str, list[str]] = {}
    for line in filter(str.strip, lines):
        field, _, listed = line.rpartition("=")
        lists.setdefault(field.strip() or "tag", []).extend(listed.split(","))
    return lists
