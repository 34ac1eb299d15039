"""Records what the publishers' own code gives for one picture, for the tests to compare with.

Run from the repository's root: python -m benchmarks.published_outputs
"""

import numpy as np
import timm
import torch
from safetensors.numpy import save_file
from transformers import SiglipVisionModel

from core.networks.specs import WEIGHTS
from tests.networks.reference import PUBLISHED_OUTPUTS, picture


def normalised(side: int) -> torch.Tensor:
    return torch.from_numpy(picture(side) / np.float32(127.5) - 1).permute(0, 3, 1, 2)


@torch.inference_mode()
def main() -> None:
    siglip = SiglipVisionModel.from_pretrained(WEIGHTS["siglip"].repository)
    seen = siglip(normalised(224), output_hidden_states=True)
    inception = timm.create_model(f"hf_hub:{WEIGHTS['inception'].repository}", pretrained=True)
    outputs = {
        "siglip_pooled": seen.pooler_output[0],
        "siglip_patch_30": seen.hidden_states[10][0, 30],
        "inception_pool": inception.eval().forward_features(normalised(299)).mean((2, 3))[0],
    }
    save_file(
        {name: x.numpy().astype(np.float16) for name, x in outputs.items()}, PUBLISHED_OUTPUTS
    )


if __name__ == "__main__":
    main()
