"""One map, trained on the windows of one photo or more, and all that is read from it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from core.errors import RackmatchError
from core.jobs import Progress, silent
from core.maps.subject import Subject
from core.maps.tuning import SLIDERS, SWEEPABLE, Tuning
from core.som.arrays import Floats, Integers
from core.som.budget import MAX_SECONDS
from core.som.clusters import Parts, find_parts
from core.som.placement import residents
from core.som.sweep import Axis, Sweep, sweep
from core.som.training import TrainingFrame
from core.threads import single_blas_thread


class Study:
    """Trains when it is made. Windows are numbered subject by subject.

    Attributes:
        owners: For each window, the position of its subject.
    """

    @single_blas_thread()
    def __init__(self, subjects: Sequence[Subject], tuning: Tuning) -> None:
        self.subjects, self.tuning = tuple(subjects), tuning
        self.features = np.concatenate([subject.features for subject in subjects])
        self.owners = np.repeat(np.arange(len(subjects)), [len(subject) for subject in subjects])
        self.som = tuning.estimator().fit(self.features)
        self.placement = self.som.place(self.features)

    @property
    def title(self) -> str:
        return " and ".join(subject.title for subject in self.subjects)

    @property
    def summary(self) -> dict[str, float]:
        return {
            "windows": len(self.features),
            "iterations": self.som.n_iter_,
            "quantization_error": self.placement.quantization_error,
            "topographic_error": self.placement.topographic_error,
        }

    @property
    def description(self) -> str:
        return (
            "Quantization error {quantization_error:.2f}, topographic error "
            "{topographic_error:.0%}; {windows} windows, {iterations:,} iterations"
        ).format_map(self.summary)

    @cached_property
    def u_matrix(self) -> Floats:
        return self.som.u_matrix()

    @cached_property
    def parts(self) -> Parts:
        with single_blas_thread():
            return find_parts(self.som, self.features, self.tuning.parts or None)

    @cached_property
    def snapshots(self) -> list[TrainingFrame]:
        """Recording slows training, so the same run is made again when a replay is wanted."""
        with single_blas_thread():
            return self.tuning.estimator(snapshots=True).fit(self.features).snapshots_

    @cached_property
    def residents(self) -> dict[int, list[int]]:
        """The windows of each cell that wins any, the nearest first."""
        return residents(self.placement.cells, self.placement.distances)

    @property
    def central_window(self) -> int:
        """The window nearest the middle of the first photo, where the garment usually is."""
        boxes = self.subjects[0].boxes
        return int(np.abs(boxes - boxes.mean(axis=0)).sum(axis=1).argmin())

    def cellmates(self, window: int) -> list[int]:
        return self.residents[int(self.placement.cells[window])]

    def windows_of(self, owner: int) -> Integers:
        return np.flatnonzero(self.owners == owner)

    def window(self, number: int, side: int) -> np.ndarray:
        """One window's (side, side, 3) pixels."""
        owner = self.owners[number]
        return self.subjects[owner].window(number - self.windows_of(owner)[0], side)

    @single_blas_thread()
    def sweep(
        self, down: str, across: str, progress: Progress = silent, max_seconds: float = MAX_SECONDS
    ) -> Sweep:
        """Both errors over the usual values of two of `SWEEPABLE`."""
        if unknown := {down, across} - set(SWEEPABLE):
            raise RackmatchError(
                f'Cannot sweep "{unknown.pop()}". Choose from: {", ".join(SWEEPABLE)}.'
            )
        axes = Axis(down, SLIDERS[down].swept), Axis(across, SLIDERS[across].swept)
        return sweep(self.som, self.features, *axes, progress, max_seconds)
