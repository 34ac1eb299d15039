"""A study's pictures: its windows on the map, and its cells and parts on the photos."""

from collections.abc import Sequence

import cv2
import numpy as np

from core.maps.drawing import (
    INK,
    PALETTE,
    WHITE,
    Board,
    Colour,
    badge,
    borders,
    colour_of,
    frame,
    heart,
)
from core.maps.study import Study
from core.maps.subject import Subject

BOARD_SIDE = 800
# On a fine map a window is drawn larger than its cell, or it could not be made out.
MIN_TILE = 50
_CLOSE_UP_SIDE = 96
BANDS = 12
LAND: tuple[Colour, ...] = (
    (24, 68, 112),
    (44, 140, 150),
    (142, 196, 140),
    (238, 222, 160),
    (186, 124, 84),
    (250, 246, 242),
)
_BAND_COLOURS = cv2.resize(np.array([LAND], np.uint8), (BANDS, 1))[0]
_TINT, _BACKDROP_TINT = 0.5, 0.14


def mosaic(study: Study) -> Board:
    """Each cell's nearest window, with a count where the cell wins several."""
    board = Board.empty(study.placement.lattice.shape, BOARD_SIDE)
    _place_windows(board, study, max(board.cell - 4, MIN_TILE))
    return board


def terrain(study: Study) -> Board:
    """The U-matrix in contour bands, with the windows on it."""
    board = Board.empty(study.placement.lattice.shape, BOARD_SIDE)
    heights = cv2.normalize(study.u_matrix, np.empty(0), 0, BANDS, cv2.NORM_MINMAX)
    smooth = cv2.resize(heights, board.pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    bands = smooth.clip(0, BANDS - 1).astype(np.uint8)
    shades = np.vstack([_BAND_COLOURS, (_BAND_COLOURS * 0.75).astype(np.uint8)])
    board.pixels[:] = shades.take(bands + borders(bands, 1) * np.uint8(BANDS), axis=0)
    _place_windows(board, study, _small_tile(board))
    return board


def clusters(study: Study) -> Board:
    """The map's numbered parts, darker on the U-matrix's ridges, with the windows on them."""
    board = Board.empty(study.placement.lattice.shape, BOARD_SIDE)
    parts, size = study.parts.of_cells, board.pixels.shape[1::-1]
    light = 1 - cv2.normalize(study.u_matrix, np.empty(0), 0, 0.45, cv2.NORM_MINMAX)
    colours = np.take(PALETTE, parts, axis=0, mode="wrap") * light[..., None]
    board.pixels[:] = cv2.resize(colours.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST)
    labels = cv2.resize(parts.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST)
    board.pixels[borders(labels, 3)] = WHITE
    _place_windows(board, study, _small_tile(board))
    for part in range(study.parts.count):
        x, y = ((np.array(heart(parts == part)) + 0.1) * board.cell).astype(int)
        badge(board.pixels, (x, y), part + 1, colour_of(part), 20)
    return board


def parts_on_photos(study: Study) -> list[np.ndarray]:
    """Each subject's photo, tinted and numbered by part."""
    return [
        _tinted(subject, study.parts.of_samples[study.windows_of(owner)])
        for owner, subject in enumerate(study.subjects)
    ]


def windows_on_photos(study: Study, windows: Sequence[int]) -> list[np.ndarray]:
    """Each subject's photo, faded but for these windows."""
    photos = []
    for owner, subject in enumerate(study.subjects):
        pixels = cv2.convertScaleAbs(subject.pixels, alpha=0.5, beta=112)
        boxes = subject.boxes[np.isin(study.windows_of(owner), windows)]
        spots = [np.s_[top:bottom, left:right] for left, top, right, bottom in boxes]
        for spot in spots:
            pixels[spot] = subject.pixels[spot]
        for spot in spots:
            frame(pixels[spot], colour_of(owner), 6)
        photos.append(pixels)
    return photos


def window_tiles(study: Study, windows: Sequence[int]) -> list[np.ndarray]:
    """These windows, each framed in its subject's colour."""
    tiles = [study.window(window, _CLOSE_UP_SIDE) for window in windows]
    for tile, window in zip(tiles, windows, strict=True):
        frame(tile, colour_of(study.owners[window]), 3)
    return tiles


def _small_tile(board: Board) -> int:
    return max(board.cell // 2, MIN_TILE * 4 // 5)


def _place_windows(board: Board, study: Study, side: int) -> None:
    """Where subjects share a cell, it shows a smaller window of each, corner to corner."""
    for cell, windows in study.residents.items():
        square = board.square(cell, side)
        nearest = {study.owners[window]: window for window in reversed(windows)}
        size = len(square) if len(nearest) == 1 else len(square) * 2 // 3
        offsets = np.linspace(0, len(square) - size, len(nearest), dtype=int)
        for offset, (owner, window) in zip(offsets, sorted(nearest.items()), strict=True):
            tile = square[offset : offset + size, offset : offset + size]
            tile[:] = study.window(window, size)
            if len(study.subjects) > 1:
                frame(tile, colour_of(owner), 4)
            else:
                frame(tile, INK, 1)
        if len(windows) > 1 and len(square) >= MIN_TILE:
            badge(square, (len(square), 0), len(windows), INK, min(len(square) // 5, 15))


def _tinted(subject: Subject, parts: np.ndarray) -> np.ndarray:
    """Windows overlap, so a pixel takes the part whose windows are centred most closely on it."""
    height, width = subject.mask.shape
    left, top, right, bottom = subject.boxes.T[..., None]
    down = np.exp(-(((np.arange(height) - (top + bottom) / 2) / (0.35 * (bottom - top))) ** 2))
    across = np.exp(-(((np.arange(width) - (left + right) / 2) / (0.35 * (right - left))) ** 2))
    present = np.unique(parts)
    votes = [down[parts == part].T @ across[parts == part] for part in present]
    labels = present[np.argmax(votes, axis=0)].astype(np.uint8)
    colours = np.take(np.array(PALETTE, np.uint8), labels, axis=0, mode="wrap")
    # The garment's own colour would shift the tints away from those on the map.
    grey = cv2.cvtColor(cv2.cvtColor(subject.pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    tinted = cv2.addWeighted(grey, 1 - _TINT, colours, _TINT, 0)
    tinted[borders(labels, 2)] = WHITE
    backdrop = cv2.addWeighted(grey, 1 - _BACKDROP_TINT, colours, _BACKDROP_TINT, 0)
    pixels = cv2.copyTo(tinted, subject.mask, backdrop)
    for part in present.tolist():
        area = labels == part
        on_garment = area & (subject.mask > 0)
        shown = on_garment if 5 * on_garment.sum() > area.sum() else area
        if shown.any():
            badge(pixels, heart(shown), part + 1, colour_of(part), 20)
    return pixels
