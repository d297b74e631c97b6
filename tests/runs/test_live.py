import threading
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace

import pytest

from lsp.runs import live
from lsp.runs.live import LiveRun, Plan, SharedBatches, Store


def square(job):
    return {"value": job[0] ** 2}


def plan(work=square, rounds=8, size=5, **more):
    jobs = [[(number, cell) for cell in range(size)] for number in range(rounds)]
    return Plan(work=work, rounds=jobs, **more)


class ByHand:
    """An executor whose work is done only when the test says so."""

    def __init__(self):
        self.queue = []

    def submit(self, function, *arguments):
        self.queue.append((Future(), partial(function, *arguments)))
        return self.queue[-1][0]

    def do(self, count=10**6):
        while self.queue and count:
            future, work = self.queue.pop(0)
            try:
                outcomes = work()
            except Exception as error:
                future.set_exception(error)
            else:
                future.set_result(outcomes)
            count -= 1


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.setattr(live, "n_workers", lambda: 2)
    return ByHand()


def make(pool, its_plan, store=None, wanted=lambda: True):
    return LiveRun(its_plan, store or Store(), wanted, pool)


def test_step_resume_and_reset(pool):
    run = make(pool, plan())
    run.play(2)
    pool.do(3)
    run.reset()
    pool.do()
    assert run.store.done == {}
    run.step()
    pool.do()
    assert list(run.watch()) == run.plan.rounds[0]
    assert not run.running
    run.play()
    pool.do()
    assert run.watch() == {job: square(job) for jobs in run.plan.rounds for job in jobs}


def test_a_part_of_a_round_is_kept_but_not_shown(pool):
    calls = []
    run = make(pool, plan(lambda job: calls.append(job) or {}))
    run.play()
    pool.do(6)
    run.pause()
    pool.do()
    assert (len(run.store.done), len(run.watch()), run.rounds_done()) == (8, 5, 1)
    assert run.interrupted
    run.step()
    pool.do()
    assert len(run.watch()) == len(calls) == 10


def test_runs_on_one_store_do_no_job_twice(pool):
    calls, store = [], Store()
    first, wider = (
        make(pool, plan(lambda job: calls.append(job) or {}, size=size), store) for size in (2, 3)
    )
    first.play()
    pool.do(3)
    wider.play()
    pool.do()
    assert len(wider.watch()) == len(calls) == 24


def test_work_stops_when_nobody_wants_it(pool):
    wanted = [True]
    run = make(pool, plan(), wanted=lambda: wanted[0])
    run.play()
    wanted[0] = False
    pool.do()
    assert len(run.store.done) == 2
    wanted[0] = True
    run.watch()
    pool.do()
    assert len(run.watch()) == 40


def test_two_runs_take_turns():
    gate, order, finished = threading.Event(), [], threading.Semaphore(0)

    def work_of(number):
        return lambda job: order.append(number) or finished.release() or {}

    with ThreadPoolExecutor(1) as one_thread:
        one_thread.submit(gate.wait)
        for number in range(2):
            make(one_thread, plan(work_of(number))).play()
        gate.set()
        assert all(finished.acquire(timeout=60) for _ in range(80))
    assert sum(order[:40]) >= 16


def test_a_failing_job_is_reported_and_stops_the_run(pool):
    run = make(pool, plan(lambda job: {"value": 1 / (job[0] - 3)}))
    run.play()
    pool.do()
    assert "ZeroDivisionError" in run.error
    assert (run.running, run.rounds_done()) == (False, 3)


def test_the_time_left_is_a_guess_until_it_is_measured(pool, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(live, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    assert make(pool, plan()).seconds_left() is None
    run = make(pool, plan(seconds=lambda job: 0.1))
    assert run.seconds_left() == pytest.approx(40 * 0.1 / 2)
    run.play()
    clock[0] = 10
    pool.do(10)
    assert run.seconds_left() == pytest.approx(30)


def test_stores_share_jobs_under_way_and_try_failed_ones_again(pool):
    done, shared = [], SharedBatches()

    def fails_once(job):
        done.append(job)
        if len(done) == 1:
            raise RuntimeError("once")
        return square(job)

    runs = [make(pool, plan(fails_once, rounds=2), Store(shared=shared)) for _ in range(3)]
    for attempt in range(2):
        for run in runs:
            run.play()
        pool.do()
        assert [bool(run.error) for run in runs] == [attempt == 0] * 3
    assert [run.rounds_done() for run in runs] == [2, 2, 2]
    assert len(done) == 1 + 10


def test_the_time_that_its_tab_was_away_does_not_count(pool, monkeypatch):
    clock, is_open = [0.0], [True]
    monkeypatch.setattr(live, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    run = make(pool, plan(), wanted=lambda: is_open[0])
    run.play()
    clock[0], is_open[0] = 2, False
    pool.do()
    clock[0], is_open[0] = 1000, True
    run.watch()
    clock[0] += 2
    pool.do(2)
    assert run.seconds_left() == pytest.approx(36)
