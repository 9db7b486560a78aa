"""The loop around a model's EM steps."""

from collections.abc import Iterator
from typing import TypeVar

from arcwise.progress import Progress

REPORT_EVERY = 10

Parameters = TypeVar("Parameters")


def run_em(
    task: str, steps: Iterator[tuple[float, Parameters]], n_iterations: int, n_words: int, progress: Progress
) -> Parameters:
    progress.start(task, n_iterations, "iterations")
    for number in range(1, n_iterations + 1):
        objective, parameters = next(steps)
        progress.advance(1)
        if number % REPORT_EVERY == 0 or number == n_iterations:
            progress.epoch(task, number, {"objective": objective / n_words})
    return parameters
