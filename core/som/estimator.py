"""The self-organizing map, as a scikit-learn estimator."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from core.som.arrays import Floats, Integers
from core.som.budget import check_budget
from core.som.features import checked_features
from core.som.placement import Placement, place
from core.som.settings import Settings, Start, Topology, Training
from core.som.training import TrainingFrame, train


@dataclass(eq=False, repr=False)
class SelfOrganizingMap(BaseEstimator):  # type: ignore[misc]
    """A grid of cells that learns to put similar samples near each other.

    At step t, online training draws a sample D and moves every weight W by
    L(t) exp(-δ² / 2σ(t)²) (D - W), where δ is the cell's distance on the grid from the winner,
    the cell nearest to D. Float32 features train in float32, and all others in float64.

    Args:
        rows, cols: The size of the grid.
        learning_rate: L0 in L(t) = L0 exp(-t / λ), at most 2. Online training only.
        time_scale: λ. Online training only.
        radius: σ0 in σ(t) = σ0 exp(-t / λ), in cells. Half the grid's side is usual.
        seed: Seeds NumPy's default generator, which draws the start and then the samples.
        stop_radius: Training ends when σ falls below this.
        start: "uniform" on [0, 1), or over each feature's range for batch training; "gaussian"
            with each feature's mean and deviation; "sample" for copies of samples; or "pca" for
            the plane of greatest variance.
        topology: "toroidal" joins opposite borders.
        training: "batch" sets each cell to a weighted mean of the samples once an epoch. It suits
            large sets, of which online training would draw only a part.
        epochs: How many times batch training does so, as σ falls from radius to stop_radius.
        snapshots: Whether to record the training. The weights are the same either way.

    Attributes:
        weights_: The (rows, cols, dim) weights.
        n_iter_: The number of online steps or batch epochs.
        decay_: The learning rate and radius of each iteration.
        snapshots_: Up to 40 frames from the start to the end, or none.
        lattice_: The grid's geometry.
    """

    rows: int = 50
    cols: int = 50
    learning_rate: float = 1.0
    time_scale: float = 200
    radius: float = 24
    seed: int = 0
    _: KW_ONLY
    stop_radius: float = 0.5
    start: Start = "uniform"
    topology: Topology = "planar"
    training: Training = "online"
    epochs: int = 20
    snapshots: bool = False

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Trains on (n_samples, dim) features."""
        settings = Settings(**self.get_params())
        samples = checked_features(self, X, fitting=True)
        check_budget(settings, samples)
        weights, self.snapshots_ = train(settings, samples)
        self.weights_ = weights.reshape(self.rows, self.cols, -1)
        self.lattice_ = settings.lattice
        self.n_iter_ = settings.n_iter
        self.decay_ = settings.decay()
        if self.snapshots_:
            # Rounding decides between equal cells, and a replay must end on the winners shown.
            self.snapshots_[-1] = TrainingFrame(self.n_iter_, self.u_matrix(), self.place(X))
        return self

    def place(self, X: ArrayLike) -> Placement:
        """The winners, hit counts and both errors of (n_samples, dim) features, in one pass."""
        weights = self._cell_weights()
        samples = checked_features(self, X, fitting=False)
        centre = weights.mean(axis=0)
        return place(weights - centre, samples - centre, self.lattice_)

    def predict(self, X: ArrayLike) -> Integers:
        """Maps (n_samples, dim) features to (n_samples,) winning cells, numbered row by row."""
        return self.place(X).cells

    def winners(self, X: ArrayLike) -> Integers:
        """Maps (n_samples, dim) features to the (n_samples, 2) row and column of each winner."""
        return self.place(X).winners

    def hit_counts(self, X: ArrayLike) -> Integers:
        """How many of (n_samples, dim) features each of (rows, cols) cells wins."""
        return self.place(X).hit_counts

    def quantization_error(self, X: ArrayLike) -> float:
        """The mean distance from (n_samples, dim) features to their winners."""
        return self.place(X).quantization_error

    def topographic_error(self, X: ArrayLike) -> float:
        """The share of (n_samples, dim) features whose two nearest cells do not touch."""
        return self.place(X).topographic_error

    def score(self, X: ArrayLike, y: object = None) -> float:
        """Minus the quantization error, since model selection takes higher for better."""
        return -self.quantization_error(X)

    def squared_gaps(self) -> Floats:
        """The (n_edges,) squared distances between the weights across `lattice_.edges`."""
        weights = self._cell_weights()
        return self.lattice_.squared_gaps(weights)

    def u_matrix(self) -> Floats:
        """For each of (rows, cols) cells, the sum of its distances to its four neighbours."""
        squared_gaps = self.squared_gaps()
        return self.lattice_.u_matrix(squared_gaps)

    def _cell_weights(self) -> Floats:
        check_is_fitted(self, "weights_")
        return self.weights_.reshape(self.lattice_.n_cells, -1)
