import threading

import pytest

from arcwise.system.helpers import Helpers


@pytest.mark.parametrize("n_threads", [1, 2, 5])
def test_each_task_runs_once_and_results_come_in_order(n_threads):
    done = []
    with Helpers(n_threads) as helpers:
        results = list(helpers.start([lambda n=n: done.append(n) or n for n in range(50)]))
    assert results == sorted(done) == list(range(50))


def test_the_caller_does_what_a_busy_helper_has_not_begun():
    has_begun, may_end = threading.Event(), threading.Event()
    with Helpers(2) as helpers:
        slow = helpers.start([lambda: has_begun.set() or may_end.wait(60)])
        assert has_begun.wait(60)
        assert list(helpers.start([threading.get_ident] * 3)) == [threading.get_ident()] * 3
        may_end.set()
        assert next(slow)


@pytest.mark.parametrize("n_threads", [1, 2])
def test_a_tasks_error_reaches_the_caller(n_threads):
    with Helpers(n_threads) as helpers, pytest.raises(ZeroDivisionError):
        list(helpers.start([lambda: 1, lambda: 1 / 0]))
