"""InceptionV3 window features against TensorFlow in float32: python -m benchmarks.windows PHOTO...

Both run the same Keras network on the paper's windows; TensorFlow takes them in batches of 64.
"""

import os
import sys
from pathlib import Path

from benchmarks.harness import timed
from core.features.extraction import Region
from core.features.windowed import InceptionWindows
from core.photos.photo import read_photo

CONTENDERS = {
    "TensorFlow, float32, batched": ("tensorflow", False),
    "OpenVINO, unquantised": ("openvino", False),
    "OpenVINO, 8 bits (the default)": ("openvino", True),
}

if __name__ == "__main__":
    regions = [Region.of(read_photo(Path(name))) for name in sys.argv[1:]]
    baseline = None
    for title, (runtime, quantised) in CONTENDERS.items():
        os.environ["RACKMATCH_RUNTIME"] = runtime
        extractor = InceptionWindows(quantised=quantised)
        extractor.extract(regions[:1])
        found, seconds = timed(extractor.extract, regions)
        baseline = baseline or seconds
        each = 1000 * seconds / sum(len(features.boxes) for features in found)
        print(f"| {title} | {each:.1f} ms a window | {baseline / seconds:.1f}× |")
