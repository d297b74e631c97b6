import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from lsp.runs.sharing import SharedCache, clear_all


def test_callers_follow_the_one_that_does_the_work():
    cache, made, followed = SharedCache(keep=2), [], threading.Barrier(4, timeout=30)

    def make(progress):
        made.append(object())
        progress(0.5, "halfway")
        return made[-1]

    def get(_):
        heard = []

        def progress(share, step):
            if step == "halfway" and not heard:
                heard.append(share)
                followed.wait()

        return cache.get("key", make, progress)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(get, range(4))) == made * 4


def test_a_follower_takes_over_from_a_caller_that_is_cancelled():
    cache, begun, followed = SharedCache(keep=2), threading.Event(), threading.Event()

    def cancelled(progress):
        begun.set()
        followed.wait(30)
        raise KeyboardInterrupt

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(cache.get, "key", cancelled)
        begun.wait(30)
        assert cache.get("key", lambda _: 7, lambda *_: followed.set()) == 7
        with pytest.raises(KeyboardInterrupt):
            first.result()


def test_only_the_last_used_results_are_kept():
    cache = SharedCache(keep=2)
    for key in "abac":
        cache.get(key, lambda _, key=key: key.upper())
    assert [cache.peek(key) for key in "abc"] == ["A", None, "C"]
    clear_all()
    assert cache.peek("a") is None
