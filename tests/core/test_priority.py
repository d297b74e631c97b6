import threading
from concurrent.futures import ThreadPoolExecutor

from lsp.core import priority
from lsp.core.threads import map_blocks, n_workers


def test_background_blocks_wait_for_urgent_work(monkeypatch):
    monkeypatch.setattr(priority, "LONGEST_WAIT_SECONDS", 60)
    started = threading.Event()

    def later():
        with priority.background():
            return list(map_blocks(lambda item: started.set() or item, range(4)))

    with ThreadPoolExecutor(1) as pool:
        with priority.urgent():
            waiting = pool.submit(later)
            assert not started.wait(0.3)
        assert waiting.result(30) == [0, 1, 2, 3]


def test_urgent_blocks_do_not_queue_behind_background_ones():
    busy, release = threading.Semaphore(0), threading.Event()

    def hold(_):
        busy.release()
        return release.wait(30)

    def later():
        with priority.background():
            return list(map_blocks(hold, range(n_workers() + 1)))

    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(later)
        assert all(busy.acquire(timeout=30) for _ in range(n_workers()))
        with priority.urgent():
            assert list(map_blocks(abs, [-1, -2])) == [1, 2]
        release.set()
        assert all(waiting.result(30))


def test_work_stops_being_urgent_once_it_has_had_its_time(monkeypatch):
    with priority.urgent():
        list(map_blocks(abs, range(4)))
        assert priority.is_anything_urgent()
        monkeypatch.setattr(priority, "URGENT_SECONDS", 0)
        list(map_blocks(sum, [range(10**6)] * 4))
        assert not priority.is_anything_urgent()
