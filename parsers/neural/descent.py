"""Gradient descent, for every neural parser."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from arcwise.errors import UsageError
from arcwise.learning import Epoch, Job, Lessons
from arcwise.learning.epochs import Trainer
from arcwise.neural.minibatch import Loss, Minibatch, choose_device, deal, low_precision
from arcwise.neural.optimiser import Gradients, Optimiser
from arcwise.neural.settings import DescentSettings
from arcwise.neural.tag_layers import TaggingNetwork
from arcwise.pipeline import Stage
from arcwise.system.helpers import Helpers
from arcwise.system.storage import Component

WARM_UP = 0.04  # the share of training in which the rate rises; it then falls to zero
SETTLING, TIMED = 2.0, 5.0  # seconds of training before its pace is taken, and for how long

_TORCH = threading.Lock()  # its random numbers and its thread count belong to the whole process


@contextmanager
def torch_session(settings: DescentSettings, job: Job) -> Iterator[torch.device]:
    """Seeds PyTorch, and gives the device."""
    device = choose_device(settings.device)
    job.progress.note(f"training on {device}")
    with _TORCH, torch.random.fork_rng([]):
        threads_before = torch.get_num_threads()
        torch.set_num_threads(job.threads)
        torch.default_generator.manual_seed(job.seed % 2**32)  # for the first weights
        try:
            yield device
        except torch.OutOfMemoryError as error:
            raise UsageError(f"{device} ran out of memory; raise the setting `updates`, or use --device cpu") from error
        finally:
            torch.set_num_threads(threads_before)


@dataclass
class Descent[S: Stage](Trainer[S]):
    """Lowers the mean loss of a minibatch's words. `scorer` holds the weights that are not the network's."""

    network: TaggingNetwork
    scorer: nn.Module
    settings: DescentSettings
    lessons: Lessons
    device: torch.device
    loss_on: Callable[[Job], Loss]  # of the parser
    export: Callable[[], S]
    loader: Callable[[Component], S]
    choose_sentences: Callable[[Epoch], NDArray[np.int32]]  # runs before each epoch

    def __post_init__(self) -> None:
        modules = nn.ModuleList([self.network, self.scorer]).to(self.device).train()
        self.weights = [weight for weight in modules.parameters() if weight.requires_grad]
        self.optimiser = Optimiser(self.weights, set(self.network.encoder.parameters()), self.settings.weight_decay)
        self.estimate = _Estimate(self.lessons.job)
        self._prepared: tuple[Lessons, list[Loss]] | None = None

    def _prepare(self, epoch: int) -> tuple[Lessons, list[Loss]]:
        """An epoch takes the treebank, and one part of any model-labelled text."""
        lessons, stream = self.lessons, self.lessons.job.stream
        if self._prepared is None or (stream and stream.n_parts > 1):
            self._prepared = None  # frees the last part first
            if stream:
                lessons = replace(lessons, job=lessons.job.extended(*stream.part(epoch - 1)))
            self._prepared = lessons, [self.loss_on(lessons.job), *self.network.tag_losses(lessons)]
        return self._prepared

    def learn(self, epoch: int) -> None:
        (lessons, losses), settings, encoder = self._prepare(epoch), self.settings, self.network.encoder
        drawn = lessons.draw(epoch)
        order, sizes = self.choose_sentences(drawn), encoder.read(drawn.words)
        minibatches = list(deal(drawn.words, sizes, order, settings.updates, encoder.fewest_words, drawn.seed))
        lengths = np.diff(drawn.words.starts)
        n_words = int(lengths[order].sum()) // max(len(minibatches), 1)
        n_threads = min(lessons.job.threads, max(n_words // encoder.words_per_thread, 1))
        n_shares = n_threads if encoder.is_small and self.device.type == "cpu" else 1
        torch.set_num_threads(1 if encoder.is_small else n_threads)
        with Helpers(n_shares) as helpers:
            for number, sentences in enumerate(minibatches):
                done = (epoch - 1 + (number + 0.5) / len(minibatches)) / settings.n_epochs
                pace = min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
                shares = [
                    Minibatch(drawn.words, sentences[share::n_shares], self.device, (drawn.seed, number, share))
                    for share in range(min(n_shares, len(sentences)))
                ]
                tasks = [partial(self._gradients, losses, own, int(lengths[sentences].sum())) for own in shares]
                rates = pace * settings.rate, pace * (encoder.rate or settings.rate)
                self.optimiser.step(list(helpers.start(tasks)), *rates)
                self.estimate.reached(done)
        if not nn.utils.get_total_norm(self.weights) < 1e6:
            raise UsageError("training diverged; lower the setting `rate`")

    def _gradients(self, losses: list[Loss], batch: Minibatch, n_words: int) -> Gradients:
        with low_precision(self.device):
            vectors = self.network(batch)
            total = torch.stack([loss(vectors, batch) for loss in losses]).sum()
        return torch.autograd.grad(total / n_words, self.weights, allow_unused=True)

    def snapshot(self) -> S:
        return self.export()

    def load(self, component: Component) -> S:
        return self.loader(component)

    def state(self) -> Component:
        return Component("descent", parts=self.optimiser.state())

    def restore(self, state: Component) -> None:
        self.optimiser.restore(state.parts)


class _Estimate:
    """Says once how long the rest will take."""

    def __init__(self, job: Job) -> None:
        self.progress = job.progress
        self.marks: list[tuple[float, float]] = []  # the time, and the share of training that was done

    def reached(self, done: float) -> None:
        now, marks = time.monotonic(), self.marks
        if not marks or (len(marks) < 3 and now - marks[-1][0] >= (SETTLING, TIMED)[len(marks) - 1]):
            marks.append((now, done))
            if len(marks) == 3:
                minutes = (now - marks[1][0]) / (done - marks[1][1]) * (1 - done) / 60
                length = f"{minutes / 60:.1f} hours" if minutes > 100 else f"{max(minutes, 1):.0f} min"
                self.progress.note(f"at this pace, training will take about {length} more")
