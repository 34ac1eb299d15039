import pytest

from core import Box, RackmatchError
from core.photos.windows import sliding_windows


def test_the_papers_windows_on_a_portrait_photo():
    windows = sliding_windows(Box(0, 0, 576, 768), share=0.25, stride=0.5)
    assert len(windows) == 7 * 10
    assert windows[:2].tolist() == [[0, 0, 144, 144], [72, 0, 216, 144]]
    assert windows[-1].tolist() == [432, 624, 576, 768]


def test_windows_stay_in_their_box():
    assert sliding_windows(Box(10, 20, 50, 70), 1, 0.5).tolist() == [
        [10, 20, 50, 60],
        [10, 30, 50, 70],
    ]


def test_a_very_thin_box_is_refused():
    with pytest.raises(RackmatchError, match="squarer box"):
        sliding_windows(Box(0, 0, 8, 8000), 0.25, 0.5)
