"""InceptionV3, as torchvision defines it, up to its average pool."""

import keras
from keras import layers, ops

from core.networks.pretrained import Tensor, WeightLookup, folded, loaded


def build(published: WeightLookup, side: int) -> keras.Model:
    """Maps photos to the average pools of its three stages: (n, 288), (n, 768) and (n, 2048)."""
    net = _Blocks(published)
    photos = keras.Input((side, side, 3), dtype="uint8")
    early = first_stage(published, photos)
    x = net.reduce_6(early, "Mixed_6a")
    for name in ("Mixed_6b", "Mixed_6c", "Mixed_6d", "Mixed_6e"):
        x = net.mixed_6(x, name)
    middle, x = x, net.reduce_7(x, "Mixed_7a")
    for name in ("Mixed_7b", "Mixed_7c"):
        x = net.mixed_7(x, name)
    return keras.Model(photos, [layers.GlobalAveragePooling2D()(s) for s in (early, middle, x)])


def first_stage(published: WeightLookup, photos: Tensor) -> Tensor:
    """The 288 feature maps after the stem and the first three blocks."""
    net = _Blocks(published)
    x = layers.Rescaling(1 / 127.5, offset=-1)(photos)
    x = net.stem(ops.transpose(x, (0, 3, 1, 2)) if channels_first() else x)
    for name in ("Mixed_5b", "Mixed_5c", "Mixed_5d"):
        x = net.mixed_5(x, name)
    return x


class _Blocks:
    def __init__(self, published: WeightLookup) -> None:
        self.published = published

    def stem(self, x: Tensor) -> Tensor:
        x = self.conv(self.conv(x, "Conv2d_1a_3x3", "valid", 2), "Conv2d_2a_3x3", "valid")
        x = _halved(self.conv(x, "Conv2d_2b_3x3"))
        return _halved(self.conv(self.conv(x, "Conv2d_3b_1x1"), "Conv2d_4a_3x3", "valid"))

    def mixed_5(self, x: Tensor, name: str) -> Tensor:
        fives = self.chain(x, f"{name}.branch5x5", 2)
        return self.beside_1x1_and_pool(x, name, fives, self.chain(x, f"{name}.branch3x3dbl", 3))

    def mixed_6(self, x: Tensor, name: str) -> Tensor:
        sevens = self.chain(x, f"{name}.branch7x7", 3)
        return self.beside_1x1_and_pool(x, name, sevens, self.chain(x, f"{name}.branch7x7dbl", 5))

    def mixed_7(self, x: Tensor, name: str) -> Tensor:
        forks = []
        for branch, depth in ((f"{name}.branch3x3", 1), (f"{name}.branch3x3dbl", 2)):
            trunk = self.chain(x, branch, depth)
            forks += [self.conv(trunk, f"{branch}_{depth + 1}{fork}") for fork in "ab"]
        return self.beside_1x1_and_pool(x, name, *forks)

    def reduce_6(self, x: Tensor, name: str) -> Tensor:
        single = self.conv(x, f"{name}.branch3x3", "valid", 2)
        return _joined(single, self.strided(x, f"{name}.branch3x3dbl", 3), _halved(x))

    def reduce_7(self, x: Tensor, name: str) -> Tensor:
        threes = self.strided(x, f"{name}.branch3x3", 2)
        return _joined(threes, self.strided(x, f"{name}.branch7x7x3", 4), _halved(x))

    def beside_1x1_and_pool(self, x: Tensor, name: str, *branches: Tensor) -> Tensor:
        # torchvision's average counts the zeros of the padding, and Keras's "same" does not.
        pooled = layers.AveragePooling2D(3, strides=1)(layers.ZeroPadding2D(1)(x))
        last = self.conv(pooled, f"{name}.branch_pool")
        return _joined(self.conv(x, f"{name}.branch1x1"), *branches, last)

    def chain(self, x: Tensor, branch: str, depth: int) -> Tensor:
        for i in range(1, depth + 1):
            x = self.conv(x, f"{branch}_{i}")
        return x

    def strided(self, x: Tensor, branch: str, depth: int) -> Tensor:
        return self.conv(self.chain(x, branch, depth - 1), f"{branch}_{depth}", "valid", 2)

    def conv(self, x: Tensor, name: str, padding: str = "same", strides: int = 1) -> Tensor:
        """Convolution and ReLU, with the batch normalisation folded into the weights."""
        kernel, bias = folded(self.published, f"{name}.conv", f"{name}.bn", 1e-3)
        layer = layers.Conv2D(
            len(bias),
            kernel.shape[:2],
            strides,
            padding,
            activation="relu",
            kernel_initializer="zeros",
        )
        return loaded(layer, x, kernel, bias)


def _halved(x: Tensor) -> Tensor:
    return layers.MaxPooling2D(3, strides=2)(x)


def _joined(*branches: Tensor) -> Tensor:
    return ops.concatenate(branches, axis=1 if channels_first() else -1)


def channels_first() -> bool:
    return keras.config.image_data_format() == "channels_first"
