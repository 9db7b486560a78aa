"""Gradient descent, for every neural parser."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from arcwise.errors import UsageError
from arcwise.learning import Epoch, Job, Lessons
from arcwise.learning.epochs import Trainer
from arcwise.neural.minibatch import Loss, Minibatch, choose_device, deal, low_precision
from arcwise.neural.settings import DescentSettings
from arcwise.neural.tag_layers import TaggingNetwork
from arcwise.pipeline import Stage
from arcwise.system.storage import Component

WARM_UP = 0.04  # the share of training in which the rate rises; it then falls to zero
LARGEST_GRADIENT = 1.0
SETTLING, TIMED = 2.0, 5.0  # seconds of training before its pace is taken, and for how long

_TORCH = threading.Lock()  # its random numbers and its thread count belong to the whole process


@contextmanager
def torch_session(settings: DescentSettings, job: Job) -> Iterator[torch.device]:
    """Seeds PyTorch, and gives the device."""
    device = choose_device(settings.device)
    job.progress.note(f"training on {device}")
    with _TORCH, torch.random.fork_rng([device] if device.type == "cuda" else []):
        threads_before = torch.get_num_threads()
        torch.set_num_threads(job.threads)
        torch.manual_seed(job.seed % 2**32)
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
    random: np.random.RandomState = field(
        default_factory=lambda: np.random.RandomState(0)
    )  # if the loss draws from one

    def __post_init__(self) -> None:
        modules = nn.ModuleList([self.network, self.scorer]).to(self.device).train()
        self.weights = [weight for weight in modules.parameters() if weight.requires_grad]
        in_encoder = set(self.network.encoder.parameters())
        groups = [{"params": [w for w in self.weights if (w in in_encoder) == wanted]} for wanted in (False, True)]
        self.optimiser = torch.optim.AdamW(
            groups, betas=(0.9, 0.95), weight_decay=self.settings.weight_decay, fused=True
        )
        self.estimate = _Estimate(self.lessons.job)
        self._gradients: dict[Tensor, Tensor] = {}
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
        drawn, rates = lessons.draw(epoch), (settings.rate, encoder.rate or settings.rate)
        order, sizes = self.choose_sentences(drawn), encoder.read(drawn.words)
        minibatches = list(deal(drawn.words, sizes, order, settings.updates, encoder.fewest_words, drawn.seed))
        n_words = int(np.diff(drawn.words.starts)[order].sum()) // max(len(minibatches), 1)
        torch.set_num_threads(min(lessons.job.threads, max(n_words // encoder.words_per_thread, 1)))
        for number, sentences in enumerate(minibatches):
            done = (epoch - 1 + (number + 0.5) / len(minibatches)) / settings.n_epochs
            for group, rate in zip(self.optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
            batch = Minibatch(drawn.words, sentences, self.device)
            self.optimiser.zero_grad()
            with low_precision(self.device):
                vectors = self.network(batch)
                total = torch.stack([loss(vectors, batch) for loss in losses]).sum()
            torch.autograd.backward(total / int(batch.lengths.sum()))
            self._make_gradients_dense()
            norm = nn.utils.get_total_norm([weight.grad for weight in self.weights if weight.grad is not None])
            # The fused optimiser divides by this as it goes, which saves a pass through the gradients.
            self.optimiser.grad_scale = (norm / LARGEST_GRADIENT).clamp(min=1)  # type: ignore[attr-defined]
            self.optimiser.step()
            self.estimate.reached(done)
        if not nn.utils.get_total_norm(self.weights) < 1e6:
            raise UsageError("training diverged; lower the setting `rate`")

    def _make_gradients_dense(self) -> None:
        """In memory that is kept, since the system would have to map and clear a large table's anew in each step."""
        for weight in self.weights:
            if weight.grad is not None and weight.grad.is_sparse:
                if weight not in self._gradients:
                    self._gradients[weight] = torch.empty_like(weight)
                weight.grad = self._gradients[weight].zero_().add_(weight.grad)

    def snapshot(self) -> S:
        return self.export()

    def load(self, component: Component) -> S:
        return self.loader(component)

    def state(self) -> Component:
        parts = {}
        for number, weight in enumerate(self.weights):
            tensors = {"value": weight, **self.optimiser.state[weight]}
            parts[str(number)] = Component(
                "weight", arrays={key: t.detach().cpu().numpy() for key, t in tensors.items()}
            )
        _, keys, position, *_ = self.random.get_state()
        arrays = {"keys": np.asarray(keys), "torch": torch.get_rng_state().numpy()}
        if self.device.type == "cuda":
            arrays["cuda"] = torch.cuda.get_rng_state(self.device).numpy()
        return Component("descent", {"position": position}, arrays, parts)

    def restore(self, state: Component) -> None:
        for weight, saved in zip(self.weights, state.parts.values(), strict=True):
            tensors = {key: torch.tensor(array, device=self.device) for key, array in saved.arrays.items()}
            weight.data.copy_(tensors.pop("value"))
            self.optimiser.state[weight] = tensors
        self.random.set_state(("MT19937", state.arrays["keys"], state.meta["position"], 0, 0.0))
        torch.set_rng_state(torch.tensor(state.arrays["torch"]))
        if self.device.type == "cuda" and "cuda" in state.arrays:
            torch.cuda.set_rng_state(torch.tensor(state.arrays["cuda"]), self.device)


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
