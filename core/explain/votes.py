"""Drawing a query's windows over its photo, coloured by the product that each voted for."""

import math

import cv2
import numpy as np

from core.methods.evidence import Votes
from core.methods.results import Results
from core.photos import Photo, to_jpeg

RANK_COLOURS = {
    "Green": (64, 192, 87),
    "Blue": (51, 154, 240),
    "Orange": (255, 146, 43),
    "Purple": (190, 75, 219),
    "Yellow": (255, 212, 59),
}
OTHER_COLOUR = (150, 150, 150)
SIDE = 720


def vote_labels(results: Results, votes: Votes) -> dict[str, str]:
    """For each leading product: its colour in the drawing, and how many windows chose it."""
    choices = votes.choices
    return {
        hit.product: f"{colour}: {np.sum(choices == hit.position)} of {np.sum(choices >= 0)} votes"
        for hit, colour in zip(results, RANK_COLOURS, strict=False)
    }


def draw_votes(photo: Photo, results: Results, votes: Votes) -> bytes:
    """A JPEG. Windows overlap, so each gets a faint outline and a solid mark at its centre."""
    shown = photo.region(results.box and results.box.grown(0.2))
    scale = SIDE / max(shown.width, shown.height)
    size = (math.ceil(shown.width * scale), math.ceil(shown.height * scale))
    pixels = photo.pixels(shown, size).copy()
    outlined = pixels.copy()
    colours = dict(zip((hit.position for hit in results), RANK_COLOURS.values(), strict=False))
    boxes = (votes.boxes - (shown.left, shown.top) * 2) * scale
    choices = votes.choices
    voters = [
        (box.round().astype(int).reshape(2, 2), colours.get(choice, OTHER_COLOUR))
        for box, choice in zip(boxes[choices >= 0], choices[choices >= 0].tolist(), strict=True)
    ]
    for (start, end), colour in voters:
        cv2.rectangle(outlined, start.tolist(), end.tolist(), colour, 2)
    pixels[:] = cv2.addWeighted(outlined, 0.6, pixels, 0.4, 0)
    for corners, colour in voters:
        centre = (corners.sum(axis=0) // 2).tolist()
        cv2.circle(pixels, centre, 8, (255, 255, 255), -1, cv2.LINE_AA)
        cv2.circle(pixels, centre, 6, colour, -1, cv2.LINE_AA)
    return to_jpeg(pixels)
