"""ResNet-50, as timm defines it, up to its average pool."""

import keras
from keras import layers, ops

from core.networks.pretrained import Tensor, WeightLookup, folded, loaded

DEPTHS = (3, 4, 6, 3)


def build(published: WeightLookup, side: int) -> keras.Model:
    """Maps normalised photos to (n, 2048). Unlike Keras's own, it strides in the 3×3 layers."""

    def conv(x: Tensor, name: str, norm: str, strides: int = 1) -> Tensor:
        kernel, bias = folded(published, name, norm, 1e-5)
        x = layers.ZeroPadding2D(len(kernel) // 2)(x)
        layer = layers.Conv2D(len(bias), len(kernel), strides, kernel_initializer="zeros")
        return loaded(layer, x, kernel, bias)

    photos = keras.Input((side, side, 3))
    x = layers.ZeroPadding2D(1)(ops.relu(conv(photos, "conv1", "bn1", 2)))
    x = layers.MaxPooling2D(3, strides=2)(x)
    for stage, depth in enumerate(DEPTHS, 1):
        for block in range(depth):
            name, strides = f"layer{stage}.{block}", 2 if stage > 1 and not block else 1
            y = ops.relu(conv(x, f"{name}.conv1", f"{name}.bn1"))
            y = ops.relu(conv(y, f"{name}.conv2", f"{name}.bn2", strides))
            if not block:
                x = conv(x, f"{name}.downsample.0", f"{name}.downsample.1", strides)
            x = ops.relu(x + conv(y, f"{name}.conv3", f"{name}.bn3"))
    return keras.Model(photos, layers.GlobalAveragePooling2D()(x))
