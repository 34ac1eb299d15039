"""The settings that people tune: their ranges on sliders, presets and saved names."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, get_args

from core import validation
from core.catalogue import Catalogue
from core.errors import RackmatchError
from core.som.estimator import SelfOrganizingMap
from core.som.settings import PAPER_ESOM, PAPER_SOM, Start, Topology

SAVED_PREFIX = "som/"
MAX_NAME_LENGTH = 40


@dataclass(frozen=True)
class Slider:
    """A numeric setting's slider, and the values that a sweep tries for it."""

    label: str
    low: Any
    high: Any
    step: Any
    swept: tuple[float, ...] = ()


SLIDERS = {
    "rows": Slider("Rows", 2, 64, 1, (4, 8, 16, 32, 50)),
    "cols": Slider("Columns", 2, 64, 1, (4, 8, 16, 32, 50)),
    "learning_rate": Slider("Learning rate L0", 0.05, 2.0, 0.05, (0.1, 0.5, 1.0, 1.5, 2.0)),
    "time_scale": Slider("Time scale λ", 10.0, 1000.0, 10.0, (25, 50, 100, 200, 400)),
    "radius": Slider("Starting radius σ0", 0.5, 32.0, 0.5, (2, 4, 8, 16, 24)),
    "stop_radius": Slider("Stopping radius", 0.1, 4.0, 0.1, (0.25, 0.5, 1.0, 2.0, 3.0)),
    "seed": Slider("Seed", 0, 99, 1, (0, 1, 2, 3, 4)),
    "parts": Slider("Parts (0 is automatic)", 0, 10, 1),
}
SWEEPABLE = tuple(name for name, slider in SLIDERS.items() if slider.swept)
CHOICES = {"start": get_args(Start), "topology": get_args(Topology)}


@dataclass(frozen=True)
class Tuning:
    """Parameters of `SelfOrganizingMap`, and how many parts to find: 0 lets the map decide."""

    rows: int
    cols: int
    learning_rate: float
    time_scale: float
    radius: float
    stop_radius: float = 0.5
    seed: int = 0
    start: Start = "uniform"
    topology: Topology = "planar"
    parts: int = 0

    def __str__(self) -> str:
        return (
            f"{self.rows}×{self.cols} {self.topology}, L0 {self.learning_rate:g}, "
            f"λ {self.time_scale:g}, σ {self.radius:g} to {self.stop_radius:g}, "
            f"{self.start} start, seed {self.seed}"
        )

    def changed(self, values: Mapping[str, Any]) -> "Tuning":
        """With these settings, which may be given as text."""
        return replace(self, **{name: _parsed(name, value) for name, value in values.items()})

    def on_sliders(self) -> "Tuning":
        """Itself, if the sliders can reach it. That bounds what a link can ask of a server."""
        for name, slider in SLIDERS.items():
            if not slider.low <= (value := getattr(self, name)) <= slider.high:
                raise RackmatchError(
                    f"{name}={value} is off its slider. Use {slider.low:g} to {slider.high:g}."
                )
        return self

    def estimator(self, *, snapshots: bool = False) -> SelfOrganizingMap:
        parameters = {name: value for name, value in asdict(self).items() if name != "parts"}
        return SelfOrganizingMap(**parameters, snapshots=snapshots)


def _parsed(name: str, value: Any) -> Any:
    if name not in (kinds := {field.name: field.type for field in fields(Tuning)}):
        raise RackmatchError(f'A map has no setting "{name}". Its settings: {", ".join(kinds)}.')
    return validation.setting(name, value, kinds[name])


PRESETS = {"SOM": Tuning(**PAPER_SOM), "ESOM": Tuning(**PAPER_ESOM)}
DEFAULT = PRESETS["SOM"]


def saved(catalogue: Catalogue) -> dict[str, Tuning]:
    stored = catalogue.settings(SAVED_PREFIX)
    return {name: DEFAULT.changed(stored[name]) for name in sorted(stored)}


def save(catalogue: Catalogue, name: str, tuning: Tuning) -> None:
    """Keeps the settings in the catalogue, in place of any under the same name."""
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME_LENGTH or name.upper() in PRESETS:
        raise RackmatchError(
            f'Cannot save settings as "{name}". Use a name of 1 to {MAX_NAME_LENGTH} characters, '
            f"other than {' or '.join(PRESETS)}."
        )
    catalogue.save_setting(SAVED_PREFIX + name, asdict(tuning))


def named(catalogue: Catalogue, name: str) -> Tuning:
    """The settings saved under this name."""
    if name not in (tunings := saved(catalogue)):
        raise RackmatchError(
            f'The catalogue has no map settings called "{name}". Save them on the Garment map '
            f"page, or use one of: {', '.join([*PRESETS, *tunings])}."
        )
    return tunings[name]
