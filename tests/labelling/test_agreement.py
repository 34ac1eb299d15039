import numpy as np
import pytest

from core import metrics
from core.labelling.agreement import Decoder, linked
from core.labelling.heads import Head
from core.vectors import softmax


def head(name, count):
    return Head((name,), tuple((str(i),) for i in range(count)))


HEADS = [head("type", 4), head("category", 2), head("colour", 2)]
TARGETS = np.array(
    [[kind, kind // 2, kind % 2 if i % 3 else i % 2] for i in range(30) for kind in range(4)]
)


def test_only_a_field_that_decides_another_is_linked_with_it():
    assert linked(HEADS, TARGETS) == [[0, 1], [2]]


def test_labels_agree_whatever_the_heads_say_and_free_fields_stay_free():
    decoder = Decoder.learned(HEADS, TARGETS, np.zeros((len(TARGETS), 8), np.float32))
    logits = np.random.default_rng(0).normal(0, 4, (1500, 8)).astype(np.float32)
    decision = decoder(logits)
    kinds, categories, colours = decision.classes.T
    assert (logits[:, :4].argmax(axis=1) // 2 != logits[:, 4:6].argmax(axis=1)).any()
    assert (kinds // 2 == categories).all()
    assert (colours == logits[:, 6:].argmax(axis=1)).all()
    joint = softmax(logits[:, :4] + logits[:, [4, 4, 5, 5]] / 2)
    assert decision.probabilities[1][:, 0] == pytest.approx(joint[:, :2].sum(axis=1), abs=1e-5)


def test_a_class_seen_only_beside_an_empty_label_is_still_predicted():
    targets = np.where((TARGETS[:, :1] == 3) & [False, True, False], -1, TARGETS)
    logits = np.tile(np.float32([0, 0, 0, 9, 0, 9, 9, 0]), (len(targets), 1))
    assert Decoder.learned(HEADS, targets, logits)(logits[:1]).classes.tolist() == [[3, 1, 0]]


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    honest = rng.normal(0, 2, (4000, 4)).astype(np.float32)
    true = (honest + rng.gumbel(size=honest.shape)).argmax(axis=1)[:, None]
    decoder = Decoder.learned(HEADS[:1], true, honest).calibrated(true[:2000], 3 * honest[:2000])
    assert decoder.temperatures[0] == pytest.approx(3, rel=0.1)
    decision = decoder(3 * honest[2000:])
    right = (decision.classes == true[2000:])[:, 0]
    assert metrics.calibration_error(decision.confidence[:, 0], right) < 0.04
