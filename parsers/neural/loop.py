"""The training loop of every neural parser.

with torch_session(settings, job) as device:
    encoder = BiLstmEncoder(settings.network, lexicon, job)
    network = Network(encoder, {"slots": Projection(encoder.width, 256)}, settings.network.dropout)
    return fit(network, other_layers, settings, lexicon, job, device, loss, export)

`loss` calls `network(minibatch)`, and `export` makes a parser around `Runtime(network.export(), lexicon, ["slots"])`.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from arcwise.errors import UsageError
from arcwise.features.lexicon import Lexicon
from arcwise.learning.epochs import Epoch, Job, P, train_epochs
from arcwise.neural.minibatch import Minibatch, deal
from arcwise.neural.network import Network
from arcwise.neural.settings import DescentSettings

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


def fit(
    network: Network,
    scorer: nn.Module,
    settings: DescentSettings,
    lexicon: Lexicon,
    job: Job,
    device: torch.device,
    loss: Callable[[Minibatch], Tensor],
    export: Callable[[], P],
    lesson: Callable[[Epoch], NDArray[np.int32]] = lambda epoch: epoch.order,
) -> P:
    """Trains `network` and `scorer`, which holds any other weights, to lower the mean `loss` of a minibatch's words.

    `export` makes a parser of the present weights. `lesson` runs before each epoch, and chooses its sentences.
    """
    modules = nn.ModuleList([network, scorer]).to(device).train()
    weights = [weight for weight in modules.parameters() if weight.requires_grad]
    encoder_weights = set(network.encoder.parameters())
    rates = settings.rate, network.encoder.rate or settings.rate
    groups = [{"params": [w for w in weights if (w in encoder_weights) == wanted]} for wanted in (False, True)]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.95), weight_decay=settings.weight_decay, fused=True)

    def learn(epoch: Epoch) -> None:
        minibatches = list(deal(epoch.words, lesson(epoch), settings.updates, epoch.seed))
        network.encoder.read(epoch.words)
        for number, sentences in enumerate(minibatches):
            done = (epoch.number - 1 + (number + 0.5) / len(minibatches)) / settings.epochs
            for group, rate in zip(optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
            optimiser.zero_grad()
            torch.autograd.backward(loss(Minibatch(epoch.words, sentences, device)))
            nn.utils.clip_grad_norm_(weights, LARGEST_GRADIENT)
            optimiser.step()
        if not nn.utils.get_total_norm(weights) < 1e6:
            raise UsageError("training diverged; lower the setting `rate`")

    return train_epochs(settings, lexicon, job, learn, export)
