"""Memory over 2,000 searches, and a 48-megapixel photo's time: python -m benchmarks.endurance"""

import io
import statistics

import numpy as np
import psutil
from PIL import Image

from benchmarks.harness import timed
from core import demo_catalogue, search

SEARCHES = 2000

if __name__ == "__main__":
    catalogue = demo_catalogue()
    queries = catalogue.queries(catalogue.query_sets()[0])
    small = catalogue.photo(queries[0].photo)
    # Sensor noise makes the file as large, and as slow to decode, as a phone's.
    noise = np.random.default_rng(0).integers(0, 12, (8000, 6000, 3), np.uint8)
    large = io.BytesIO()
    Image.fromarray(np.minimum(small.pixels(size=(6000, 8000)), 243) + noise).save(
        large, "JPEG", quality=90
    )
    del noise
    for name, data in {"0.3 MP": small.data, "48 MP": large.getvalue()}.items():
        seconds = statistics.median(timed(search, catalogue, data)[1] for _ in range(7))
        print(f"A JPEG of {name}, {len(data) / 1e6:.1f} MB: {seconds:.2f} s", flush=True)
    for done in range(1, SEARCHES + 1):
        query = queries[done % len(queries)]
        search(catalogue, catalogue.photo(query.photo), query.box.grown(done / SEARCHES / 5))
        if done in (100, 1000, SEARCHES):
            print(
                f"After {done} searches: {psutil.Process().memory_info().rss / 1e6:.0f} MB",
                flush=True,
            )
