"""Threads that work beside the caller's own, for training's tasks of unequal length."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self


class Helpers:
    """`n_threads` counts the caller's."""

    def __init__(self, n_threads: int) -> None:
        self._pool = ThreadPoolExecutor(n_threads - 1) if n_threads > 1 else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def start[Result](self, tasks: Sequence[Callable[[], Result]]) -> Iterator[Result]:
        """The results in order. Rather than wait for one, the caller does the tasks that no helper has begun."""
        if not self._pool:
            return (task() for task in tasks)
        return _results(tasks, [self._pool.submit(task) for task in tasks])


def _results[Result](tasks: Sequence[Callable[[], Result]], futures: list[Future[Result]]) -> Iterator[Result]:
    own: dict[int, Result] = {}
    n_tried = 0
    for number, future in enumerate(futures):
        while n_tried < len(tasks) and not future.done():
            if futures[n_tried].cancel():
                own[n_tried] = tasks[n_tried]()
            n_tried += 1
        yield own.pop(number) if number in own else future.result()
