"""Gradient descent, for every neural parser."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from arcwise.errors import UsageError
from arcwise.learning import Epoch, Job, Lessons
from arcwise.learning.epochs import S, Trainer
from arcwise.neural.minibatch import Minibatch, deal
from arcwise.neural.network import Network
from arcwise.neural.settings import DescentSettings
from arcwise.system.storage import Component

WARM_UP = 0.04  # the share of training in which the rate rises; it then falls to zero
LARGEST_GRADIENT = 1.0

_TORCH = threading.Lock()  # its random numbers and its thread count belong to the whole process


@contextmanager
def torch_session(settings: DescentSettings, job: Job, threads: int = 1) -> Iterator[torch.device]:
    """Seeds PyTorch, and gives the device. On one thread, the model does not depend on the number of CPUs."""
    device = _choose_device(settings.device)
    job.progress.note(f"training on {device}")
    with _TORCH, torch.random.fork_rng([device] if device.type == "cuda" else []):
        threads_before = torch.get_num_threads()
        torch.set_num_threads(threads)
        torch.manual_seed(job.seed % 2**32)
        try:
            yield device
        except torch.OutOfMemoryError as error:
            raise UsageError(f"{device} ran out of memory; raise the setting `updates`, or use --device cpu") from error
        finally:
            torch.set_num_threads(threads_before)


def _choose_device(name: str) -> torch.device:
    try:
        device = torch.device(("cuda" if torch.cuda.is_available() else "cpu") if name == "auto" else name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:  # PyTorch raises each for some absent device
        raise UsageError(f"PyTorch cannot use the device '{name}' here; try auto, cpu, cuda or cuda:1") from error
    return device


@dataclass
class Descent(Trainer[S]):
    """Lowers the mean `loss` of a minibatch's words. `scorer` holds the weights that are not the network's."""

    network: Network
    scorer: nn.Module
    settings: DescentSettings
    lessons: Lessons
    device: torch.device
    loss: Callable[[Minibatch], Tensor]
    export: Callable[[], S]
    loader: Callable[[Component], S]
    choose_sentences: Callable[[Epoch], NDArray[np.int32]]  # runs before each epoch
    random: np.random.RandomState = field(default_factory=lambda: np.random.RandomState(0))  # if `loss` draws from one

    def __post_init__(self) -> None:
        modules = nn.ModuleList([self.network, self.scorer]).to(self.device).train()
        self.weights = [weight for weight in modules.parameters() if weight.requires_grad]
        in_encoder = set(self.network.encoder.parameters())
        groups = [{"params": [w for w in self.weights if (w in in_encoder) == wanted]} for wanted in (False, True)]
        self.optimiser = torch.optim.AdamW(
            groups, betas=(0.9, 0.95), weight_decay=self.settings.weight_decay, fused=True
        )

    def learn(self, epoch: int) -> None:
        drawn, settings = self.lessons.draw(epoch), self.settings
        minibatches = list(deal(drawn.words, self.choose_sentences(drawn), settings.updates, drawn.seed))
        rates = settings.rate, self.network.encoder.rate or settings.rate
        self.network.encoder.read(drawn.words)
        for number, sentences in enumerate(minibatches):
            done = (epoch - 1 + (number + 0.5) / len(minibatches)) / settings.epochs
            for group, rate in zip(self.optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
            self.optimiser.zero_grad()
            torch.autograd.backward(self.loss(Minibatch(drawn.words, sentences, self.device)))
            nn.utils.clip_grad_norm_(self.weights, LARGEST_GRADIENT)
            self.optimiser.step()
        if not nn.utils.get_total_norm(self.weights) < 1e6:
            raise UsageError("training diverged; lower the setting `rate`")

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
