"""A transformer's dense layers in 8 bits, as a rewrite of its OpenVINO graph.

Three things set it apart from NNCF's recipe, which is neither faster nor right on a CPU without
VNNI. Each token gets its own scale at run time, because a few tokens are a thousand times larger
than the rest. The products run as 1×1 convolutions, the only fast 8-bit kernel on AVX2. And the
weights are scaled so that this kernel's 16-bit sums of two products cannot overflow.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from core.networks.quiet import import_openvino

openvino = import_openvino()
ops = openvino.opset13
Node = Any


def quantise_dense_layers(model: Any, photos: Sequence[np.ndarray]) -> None:
    """The photos only even out the channels. No range comes from them, so nothing is clipped."""
    sharing_an_input = defaultdict(list)
    for node in model.get_ordered_ops():
        if _is_large_dense(node):
            sharing_an_input[node.input_value(0).get_node().get_name()].append(node)
    # The first embeds the pixels, and is worth its full precision.
    _, *groups = sharing_an_input.values()
    probe = openvino.Model([nodes[0].input_value(0) for nodes in groups], model.get_parameters())
    run = openvino.Core().compile_model(probe, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    seen = zip(*(run(photo).to_tuple() for photo in photos), strict=True)
    for nodes, inputs in zip(groups, seen, strict=True):
        _rewrite(nodes, np.concatenate(inputs, axis=1)[0])


def _is_large_dense(node: Node) -> bool:
    return (
        node.get_type_name() == "MatMul"
        and node.input_value(1).get_node().get_type_name() == "Constant"
        and len(node.output(0).shape) == 3
        and min(_kernel(node).shape) >= 256
    )


def _kernel(node: Node) -> np.ndarray:
    return node.input_value(1).get_node().get_data()


def _rewrite(nodes: list[Node], inputs: np.ndarray) -> None:
    """Replaces x W by t (Q q) + mean W, where q ≈ (x - mean) / (evening t) and Q ≈ evening W."""
    tokens = nodes[0].output(0).shape[1]
    mean, evening = inputs.mean(axis=0), _evening(inputs, np.hstack([*map(_kernel, nodes)]))
    x = (nodes[0].input_value(0).get_node() - _floats(mean)) * _floats(1 / evening)
    token_scales = ops.reduce_max(ops.abs(x), [-1], True) * _floats(1 / 127) + _floats(1e-12)
    levels = ops.fake_quantize(x / token_scales, *map(_floats, (-128, 127, 0, 255)), 256)
    image = ops.transpose(ops.reshape(levels, [1, tokens, 1, -1], False), [0, 3, 1, 2])
    for node in nodes:
        whole, scales = _in_8_bits(_kernel(node).T * evening)
        filters = ops.convert(ops.constant(whole[..., None, None]), "f32")
        y = ops.convolution(
            image, filters * _floats(scales[:, None, None, None]), [1, 1], [0, 0], [0, 0], [1, 1]
        )
        y += _floats((-128 * scales * whole.sum(axis=1))[None, :, None, None])
        y = ops.reshape(ops.transpose(y, [0, 2, 3, 1]), [1, tokens, -1], False)
        node.output(0).replace((y * token_scales + _floats(mean @ _kernel(node))).output(0))


def _evening(inputs: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """A scale a channel, which shares its range between activations and weights (SmoothQuant)."""
    weights = np.sqrt(np.mean(kernel**2, axis=1)) + 1e-6
    if len(kernel) > kernel.shape[1]:
        # After the GELU most channels are silent in any few photos, so their spread says nothing.
        return 1 / weights
    spread = inputs.std(axis=0)
    return np.sqrt(np.maximum(spread, np.median(spread)) / weights)


def _in_8_bits(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers and a scale a row. No two neighbours of one sign sum to more than 128."""
    pairs = rows.reshape(len(rows), -1, 2)
    scales = np.maximum(np.abs(pairs.sum(axis=2)).max(axis=1), np.abs(rows).max(axis=1)) / 127
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


def _floats(values: Any) -> Node:
    return ops.constant(np.asarray(values, np.float32))
