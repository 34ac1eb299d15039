import numpy as np
import pytest
from safetensors.numpy import load_file

from core.jobs import silent
from core.networks import applications
from core.photos.photo import read_photo

# ImageNet's cardigan, gown, hoop skirt, jersey, kimono, skirts, pyjamas, sweatshirt and wool.
CLOTHES = {474, 578, 601, 610, 614, 655, 689, 697, 841, 911}


@pytest.mark.parametrize(("name", "top"), [("resnet50", "fc"), ("densenet121", "classifier")])
def test_under_its_published_classifier_a_network_sees_clothes(name, top, shop):
    path = applications.weights_of(name, None, silent)
    model, normalised = applications.build(name, path, 160)
    photos = [read_photo(p).pixels(size=(160, 160)) for p in sorted(shop.glob("catalogue/*.jpg"))]
    features, weights = np.asarray(model(normalised(np.float32(photos)))), load_file(path)
    guesses = (features @ weights[f"{top}.weight"].T + weights[f"{top}.bias"]).argmax(axis=1)
    assert sum(guess in CLOTHES for guess in guesses) >= 3, guesses


def test_keras_own_weights_are_read_from_a_named_folder(tmp_path):
    import h5py
    import keras
    from keras.src.legacy.saving import legacy_h5_format

    model = keras.applications.Xception(False, None, input_shape=(75, 75, 3), pooling="avg")
    with h5py.File(tmp_path / "xception_weights_tf_dim_ordering_tf_kernels_notop.h5", "w") as file:
        legacy_h5_format.save_weights_to_hdf5_group(file, model)
    photos = np.random.default_rng(0).integers(256, size=(3, 75, 75, 3), dtype=np.uint8)
    path = applications.weights_of("xception", tmp_path, silent)
    found = applications.features("xception", path, photos, lambda done: None)
    expected = np.asarray(model(photos / np.float32(127.5) - 1))
    np.testing.assert_allclose(found.outputs, expected, atol=1e-3 * expected.max())
    assert found.parameters == 20_806_952
