"""Rough costs of a training run, to refuse one that is too large before it begins."""

from core.errors import RackmatchError
from core.som.arrays import Floats
from core.som.batch import epoch_sizes
from core.som.online import MAX_BLOCK
from core.som.settings import Settings
from core.som.spaces import span_is_cheaper
from core.som.training import snapshot_iterations

MAX_BYTES = 4 * 2**30
MAX_SECONDS = 600

# One laptop core, in float32.
_PRODUCT_SECONDS = 4e-11
_VALUE_SECONDS = 5e-9
_STEP_SECONDS = 1.5e-5


def estimated_bytes(settings: Settings, samples: Floats) -> int:
    """The peak memory that the map takes for (n_samples, dim) samples, not counting those."""
    values_per_cell = 5 * samples.shape[1] + 5 * MAX_BLOCK
    return settings.lattice.n_cells * values_per_cell * samples.itemsize


def estimated_seconds(settings: Settings, samples: Floats) -> float:
    """The time to train on (n_samples, dim) samples and place them, within a few times."""
    n_samples, dim = samples.shape
    n_cells = settings.lattice.n_cells
    width = n_samples + 1 if span_is_cheaper(n_samples, dim, n_cells) else dim
    passes, comparisons = len(snapshot_iterations(settings)), 2 * settings.n_iter
    if settings.training == "batch":
        comparisons = int(epoch_sizes(n_samples, settings.lattice, settings.decay().radii).sum())
    comparisons += passes * n_samples
    passes += settings.n_iter if settings.training == "batch" else 0
    products = comparisons * width + n_samples * dim
    values = comparisons + passes * width + dim
    per_cell = (products * _PRODUCT_SECONDS + values * _VALUE_SECONDS) * samples.itemsize / 4
    return n_cells * per_cell + settings.n_iter * _STEP_SECONDS


def check_budget(settings: Settings, samples: Floats) -> None:
    """Refuses a run on (n_samples, dim) samples that needs too much memory or time."""
    n_samples, dim = samples.shape
    subject = f"A {settings.rows}×{settings.cols} map of {n_samples:,} × {dim:,} features"
    if (needed := estimated_bytes(settings, samples)) > MAX_BYTES:
        raise RackmatchError(
            f"{subject} needs about {needed / 2**30:,.1f} GiB of memory, over the limit of "
            f"{MAX_BYTES // 2**30} GiB. Lower rows or cols."
        )
    if (seconds := estimated_seconds(settings, samples)) > MAX_SECONDS:
        length = "epochs" if settings.training == "batch" else "time_scale"
        raise RackmatchError(
            f"{subject} would train for about {seconds / 60:,.0f} minutes, over the limit of "
            f"{MAX_SECONDS // 60}. Lower rows, cols or {length}."
        )
