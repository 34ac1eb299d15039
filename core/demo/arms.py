"""Arm poses, which skin and sleeves both follow."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.demo.curves import Points, facing, spline, unit

JOINT = 16.6 + 8.6j
UPPER_ARM = 27.5


@dataclass(frozen=True)
class Arm:
    """Angles are in degrees outwards from straight down; `side` is 1 on the picture's right."""

    side: int
    upper: float
    lower: float
    forearm: float = 24.5

    @property
    def joints(self) -> Points:
        """Shoulder, elbow and wrist."""
        upper = cmath.rect(UPPER_ARM, math.radians(90 - self.upper))
        lower = cmath.rect(self.forearm, math.radians(90 - self.lower))
        return facing(JOINT + np.array([0, upper, upper + lower]), self.side)

    def edges(self, radii: Sequence[float]) -> tuple[Points, Points]:
        """The outer and inner edges of a tube with five radii, from shoulder to wrist."""
        shoulder, elbow, wrist = joints = self.joints
        spine = np.array(
            [shoulder, (shoulder + elbow) / 2, elbow, 0.4 * elbow + 0.6 * wrist, wrist]
        )
        upper, lower = unit(np.diff(joints))
        out = -1j * self.side * unit(np.array([upper, upper, upper + lower, lower, lower])) * radii
        # The crook of a bent elbow lies further in than the tube's radius.
        crook = np.array([1, 1, 2 / abs(upper + lower), 1, 1])
        return spline(spine + out), spline(spine - out * crook)

    def unroll(self, points: Points) -> Points:
        """Body points as (across + down * j) on the sleeve laid flat."""
        shoulder, elbow, _ = joints = self.joints
        upper, lower = (complex(heading) for heading in unit(np.diff(joints)))
        near = points - complex(elbow)
        past = np.clip(0.5 + (near * (upper + lower).conjugate()).real / 10, 0, 1)
        turn = 1j * (upper.conjugate() + past * (lower - upper).conjugate())
        return near * turn + 1j * float(UPPER_ARM + shoulder.imag)

    def at_wrist(self, points: Points) -> Points:
        """Places points given with the wrist at 0, y along the hand and x outwards."""
        _, elbow, wrist = self.joints
        return wrist + facing(points, self.side) * (wrist - elbow) / self.forearm / 1j
