"""A stylised person from the neck down, and what they wear besides the garment."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from core.demo.arms import Arm
from core.demo.canvas import Canvas
from core.demo.colours import GOLD, INK, WHITE, Colour, mix, palette
from core.demo.curves import between, facing, leaf, oval, pair, ribbon, spline, symmetric, trace
from core.demo.shading import Form, paint

SKINS = palette("f2c8aa e9b892 dba47c c48a62 a26a47 80503a")
TROUSERS = palette("3d5878 7593b3 26324a 28272c e4dac6 a98a66 5c6047")
LEATHERS = palette("8d5632 2b2526 c9a273 6b2b2b")

TORSO = "0,-12 4,-12! 4.1,-4 6.4,0.1 11,2 15,3.7! 15.4,20! 12.2,38 15,52! 0,52"
LEG = "0.8,62 16.5,60! 15.4,80 11.8,102 12,116 8,150! 3.4,150! 2.8,116 3,102 1.4,82 0.8,62"
TROUSER_LEG = "0,42 13.4,42! 17.4,58 17,76 15,104 15,150! 2,150! 2,104 1,78 0,68! 0,42"
HAND = (
    "2.1,0.4 2.7,4 2.7,8 1.2,12.4 -0.6,14.6 -1.2,13.6 -0.7,10.4 -1.2,7.4! "
    "-2.4,10.2 -3.1,9.6 -3,5.4 -2,0.4"
)
FINGERS = ("1.7,8.2 1,11 -0.3,13.8", "0.5,8.2 0.1,11 -0.8,13.6")
ARM_RADII = (4.1, 3.9, 3.2, 2.9, 2)


def draw_torso(canvas: Canvas, skin: Colour, bare_arms: Sequence[Arm]) -> None:
    """The neck and chest, in one piece with any bare shoulders so that no seam shows."""
    outlines = [symmetric(trace(TORSO))]
    for arm in bare_arms:
        outer, inner = arm.edges(ARM_RADII)
        neck, top, chest = facing(np.array([11 + 2j, 16.4 + 4.2j, 12 + 15j]), arm.side)
        shoulder = spline([neck, top, outer[2], outer[7]])
        outlines.append(np.concatenate([shoulder, between(outer[8:14], inner[4:14]), [chest]]))
    collarbones = pair(leaf(1.5 + 5.6j, 11 + 4.6j, 0.35, 0.03))
    paint(canvas, Form(outlines, 4, 0, creases=collarbones), skin)
    canvas.fill([oval(-6.2j, 3.6, 3.4)], mix(skin, INK, 0.6), 0.4, blur=0.6)


def draw_legs(canvas: Canvas, skin: Colour, trousers: Colour | None, rng: Generator) -> None:
    for side in (1, -1):
        leg = facing(trace(TROUSER_LEG if trousers else LEG), side)
        # The leg that bears no weight drifts in, which is what makes a pose look relaxed.
        if side * canvas.view.sway < 0:
            leg = leg - side * np.clip(leg.imag - 66, 0, 40) * 0.07
        if trousers is None:
            paint(canvas, Form([leg], 6, 0.15), skin)
            continue
        creases = [
            facing(leaf(1 + y * 1j, 15 + (y - rng.uniform(2, 9)) * 1j, 0.4, 0.06), side)
            for y in (rng.uniform(66, 71), 99, 103)
        ]
        fold = facing(leaf(11 + 66j, 7 + 140j, 1.6), side)
        paint(canvas, Form([leg], 7, 0.1, [oval(52j, 8, 15)], [fold], creases), trousers)


def draw_arm(canvas: Canvas, arm: Arm, skin: Colour) -> None:
    """The arm from where a short sleeve ends, which passes in front of the garment."""
    outer, inner = arm.edges(ARM_RADII)
    outline = np.concatenate([outer[8:], arm.at_wrist(trace(HAND)), inner[:7:-1]])
    paint(canvas, Form([outline], 4, 0, [between(outer, inner)]), skin)
    canvas.stroke([arm.at_wrist(trace(line)) for line in FINGERS], mix(skin, INK, 0.6), 0.3)


def draw_cup(canvas: Canvas, arm: Arm) -> None:
    """A takeaway cup, drawn before the hand that holds it."""
    grip = arm.at_wrist(np.array([10j]))[0]
    cup = grip + symmetric(trace("0,-8 4.2,-8! 3,5! 0,5.4"))
    paint(canvas, Form([cup], 3), mix(LEATHERS[2], WHITE, 0.3))
    paint(canvas, Form([grip + symmetric(trace("0,-9.8 3.8,-9.8! 4.6,-7.6! 0,-7.4"))], 1), WHITE)


def draw_bag(canvas: Canvas, side: int, leather: Colour) -> None:
    """A bag on the hip, on a strap across the chest."""
    strap = facing(trace("-11.5,1.6 -5,16 6,37 13,51"), side)
    bag = trace("6,50 23,49! 24.2,57 22,63 15,64.2 8,63.8 5.6,58 6,50")
    flap = between(trace("6,50 23,49"), trace("5.8,55 9,58 15,58.4 21,57.4 23.8,54"))
    paint(canvas, Form([ribbon(strap, 1.7)], 0.7), leather)
    paint(canvas, Form([facing(bag, side)], 2.5), leather)
    paint(canvas, Form([facing(flap, side)], 1), leather)
    canvas.fill([facing(oval(15 + 57.6j, 1), side)], GOLD)
