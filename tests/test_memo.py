import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from core.memo import Memo


def test_a_value_lasts_until_its_version_changes_or_others_push_it_out():
    memo = Memo(2)
    first = memo.get("a", None, object)
    assert memo.get("a", None, object) is first
    assert memo.get("a", 2, object) is not first
    memo.get("b", 1, object)
    assert [memo.holds(key, 2) for key in "xyza"] == [False, False, False, True]
    memo.get("a", 2, object)
    memo.get("c", 1, object)
    assert (memo.holds("a", 2), memo.holds("b", 1)) == (True, False)


def test_threads_share_one_load_and_a_failed_one_is_tried_again():
    memo = Memo(1)
    with pytest.raises(ZeroDivisionError):
        memo.get("a", 1, lambda: 1 / 0)
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda _: memo.get("a", 1, lambda: time.sleep(0.05) or object()), range(4))
    assert len(set(found)) == 1
