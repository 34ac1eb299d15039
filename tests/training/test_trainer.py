from dataclasses import replace

import numpy as np
import pytest

from core.networks.architectures import ARCHITECTURES, Scaling
from core.training.config import TrainConfig, TrainingSet
from core.training.run_folder import RunFolder

SCALING = Scaling(np.full(3, 1 / 64, np.float32), np.full(3, -2, np.float32))
PAPER = [
    (27, 27, 96),
    (8, 8, 256),
    (6, 6, 384),
    (4, 4, 384),
    (1, 1, 256),
    (4096,),
    (4096,),
    (1000,),
]
KERNELS = [(11, 11, 3, 96), (11, 11, 96, 256), (3, 3, 256, 384), (3, 3, 384, 384), (3, 3, 384, 256)]


def config_of(architecture, side, classes, **more):
    return TrainConfig(
        architecture,
        (side, side, 3),
        "uint8",
        (classes,),
        epochs=8,
        batch_size=8,
        learning_rate=2e-3,
        **more,
    )


@pytest.mark.parametrize(("name", "side"), [("dfcnn", 57), ("dfcnn", 80), ("autoencoder", 20)])
def test_the_merged_weights_give_what_the_trained_form_gives(name, side):
    from core.training.trainable import Trainable

    rng = np.random.default_rng(0)
    network = Trainable(config_of(ARCHITECTURES[name], side, 5), SCALING)
    photos = rng.integers(256, size=(2, side, side, 3), dtype=np.uint8)
    for weight in network.model.weights:
        if len(weight.shape) == 1:
            low, high = (0.05, 0.5) if weight.name == "moving_variance" else (-0.01, 0.01)
            weight.assign(rng.uniform(low, high, weight.shape))
    weights = network.merged()
    outputs = ARCHITECTURES[name].activations(weights, photos)
    hidden = np.asarray(network.encoder(photos))
    assert np.abs(hidden[0] - hidden[1]).max() > 0.01 * hidden.max()
    np.testing.assert_allclose(outputs[-1], hidden, atol=1e-4 * hidden.max())
    if name == "dfcnn":
        assert [output.shape[1:] for output in outputs] == PAPER
        assert [weights.kernel[i].shape for i in range(5)] == KERNELS


def test_at_full_rank_dfcnn_is_the_papers_network_in_keras_too():
    from core.training.trainable import Trainable

    model = Trainable(config_of(ARCHITECTURES["dfcnn"].at_full_rank(), 227, 7), SCALING).model
    weighted = [layer for layer in model.layers if hasattr(layer, "kernel")]
    assert [layer.output.shape[1:] for layer in weighted] == [
        *[(55, 55, 96), (17, 17, 256), (6, 6, 384), (4, 4, 384), (2, 2, 256)],
        *[(4096,), (4096,), (1000,), (7,)],
    ]
    assert [layer.rate for layer in model.layers if getattr(layer, "rate", 0)] == [0.4] * 3


def test_an_autoencoder_learns_from_no_label_and_resumes_exactly(tmp_path):
    from core.training.trainer import Trainer

    rng = np.random.default_rng(0)
    photos = rng.integers(256, size=(16, 1, 1, 3), dtype=np.uint8) * np.ones((16, 16, 1), np.uint8)
    config = config_of(
        ARCHITECTURES["autoencoder"], 16, 2, one_cycle=True, monitored=True, checkpoint_seconds=1e9
    )

    def trainer(name, label, config=config):
        run_folder = RunFolder(tmp_path / name)
        run_folder.write_inputs(photos)
        examples = TrainingSet(np.full((16, 1), label), np.arange(16), np.arange(0), SCALING)
        run_folder.save("examples", examples)
        return Trainer(run_folder, config)

    def stop(done):
        if done > 400:
            raise KeyboardInterrupt

    (unbroken := trainer("unbroken", 0)).train(lambda done: None)
    with pytest.raises(KeyboardInterrupt):
        trainer("broken", 1, replace(config, checkpoint_seconds=0)).train(stop)
    resumed = trainer("broken", 1)
    assert resumed.record["step"] == 7
    resumed.train(lambda done: None)
    first, *_, last = (point["fit"]["reconstruction"] for point in resumed.record["curve"])
    assert last < first
    kernels = [each.network.merged().kernel[3] for each in (unbroken, resumed)]
    np.testing.assert_allclose(*kernels, atol=1e-5)
