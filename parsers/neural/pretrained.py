"""A Hugging Face encoder, as it is fine-tuned."""

import json
from collections import defaultdict
from typing import Any, Self

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from tokenizers import Tokenizer, pre_tokenizers
from torch import Tensor, nn

from arcwise._core.scoring.words import Words
from arcwise.errors import ModelError, UsageError
from arcwise.neural.layers import store_dense
from arcwise.neural.minibatch import Minibatch, low_precision, split_by_size
from arcwise.neural.network import Encoder, assign, to_array
from arcwise.neural.pieces import LONGEST_WINDOW, Cutter, Indices, Windows
from arcwise.neural.smoothing import Ranges, store_smoothed, unsmoothed
from arcwise.neural.tracing import linear_layers, trace
from arcwise.neural.transformer import Transformer
from arcwise.progress import Progress
from arcwise.system.storage import Component
from arcwise.treebank import Batch, word_indices

WORK_PER_THREAD = 300_000_000  # multiplications
SAMPLE_WORDS = 3000  # on which the ranges for int8 are measured
CHECKED_WORDS = 300
MOST_DISTORTION = 0.15  # of the vectors by int8; beyond it, they stay in float
MOST_ERROR = 0.05  # of the graph in float
OPTIONS = {"attn_implementation": "eager", "dtype": "float32", "trust_remote_code": False}

_library: Any = transformers
_library.logging.set_verbosity_error()
_library.logging.disable_progress_bar()


class PretrainedEncoder(Encoder):
    """Its embeddings are frozen and it has no dropout, which costs a CPU more time than it gains in a few epochs."""

    is_bounded = is_small = False

    def __init__(self, model: Any, cutter: Cutter, graph: Component | None = None) -> None:
        super().__init__()
        if getattr(model, "pooler", None):
            model.pooler = None
        model.get_input_embeddings().requires_grad_(False)
        self.model, self.cutter, self.graph, self.is_int8 = model.eval(), cutter, graph, True
        self._batch: Batch | None = None
        self.words_per_thread = max(
            WORK_PER_THREAD // sum(own.numel() for own in model.parameters() if own.requires_grad), 1
        )
        with torch.no_grad():
            self.width = model(input_ids=torch.tensor([[cutter.opening, cutter.closing]])).last_hidden_state.shape[2]

    @classmethod
    def named(cls, name: str) -> Self:
        """Runs no code that comes with a model."""
        try:
            config = _library.AutoConfig.from_pretrained(name, trust_remote_code=False)
            tokenizer = _library.AutoTokenizer.from_pretrained(name, trust_remote_code=False, add_prefix_space=True)
            if not hasattr(tokenizer, "backend_tokenizer"):
                raise UsageError(
                    f"the tokenizer of the encoder {name} is Python code ({type(tokenizer).__name__}), which a model "
                    "cannot store; choose another encoder, such as FacebookAI/xlm-roberta-base"
                )
            model = _model_class(config).from_pretrained(name, config=config, **OPTIONS)
            # ModernBERT, for one, magnifies the embeddings' rounding, so training sees them as they are stored.
            table = model.get_input_embeddings().weight.data
            torch.mul(*_in_int8(table), out=table)
            return cls(model, _cutter(tokenizer, config))
        # ImportError comes from a tokenizer that needs a package of its own, and the last two from a model of images.
        except (OSError, ValueError, ImportError, TypeError, NotImplementedError) as error:
            raise UsageError(
                f"cannot load the encoder {name} ({_first_line(error)}); --set encoder= takes a Hugging Face model's "
                "name, or its folder"
            ) from error

    @classmethod
    def stored(cls, component: Component) -> Self:
        try:
            config = _library.AutoConfig.for_model(**_as_data(component.get("config", dict[str, Any])))
            model = _model_class(config).from_config(config, **OPTIONS)
            assign(model.get_input_embeddings().weight, component.arrays["pieces"] * component.arrays["pieces.scale"])
            for name, values in component.part("weights").arrays.items():
                model.get_parameter(name).data.copy_(torch.tensor(values))
            for name, layer in component.part("layers").parts.items():
                for parameter, values in zip(model.get_submodule(name).parameters(), unsmoothed(layer), strict=False):
                    assign(parameter, values)
        except (ValueError, TypeError, AttributeError, RuntimeError) as error:
            raise ModelError(
                f"this release of Transformers cannot rebuild the encoder ({_first_line(error)})"
            ) from error
        return cls(model, Cutter.load(component, len(component.arrays["pieces"])), component.part("graph"))

    def train(self, mode: bool = True) -> Self:
        return self

    def try_out(self, batch: Batch, progress: Progress, name: str, *, wants_int8: bool) -> None:
        """Before any time goes into training: that the encoder can be stored, and whether in int8."""
        self._sample = self.cutter.cut(_spread(batch, SAMPLE_WORDS))
        windows = self.cutter.cut(_spread(batch, CHECKED_WORDS))
        with torch.no_grad():
            rows = self._run(windows, np.arange(len(windows.starts)))
            expected = to_array(rows[torch.from_numpy(windows.owners), torch.from_numpy(windows.places)].mean(dim=1))

        def distortion() -> float:
            errors = Transformer(self.export()).encode_windows(windows) - expected
            return float(np.linalg.norm(errors) / (np.linalg.norm(expected - expected.mean(axis=0)) + 1e-9))

        try:
            if type(self.model.get_input_embeddings()) is not nn.Embedding:
                raise ValueError("its embeddings are more than a table")
            self.graph = self.graph or trace(self.model, self.cutter.unknown, self.cutter.window)
            if wants_int8 and (share := distortion()) <= MOST_DISTORTION:
                return
            self.is_int8 = False
            if not distortion() <= MOST_ERROR:
                raise ValueError("its graph computes something else")
        except (ValueError, ModelError, torch.onnx.errors.OnnxExporterError) as error:
            raise UsageError(f"the encoder {name} cannot be exported ({_first_line(error)}); choose another") from error
        if wants_int8:
            progress.note(f"int8 would distort this encoder's vectors by {share:.0%}, so the model will be in float")

    def read(self, words: Words) -> NDArray[np.integer]:
        assert words.batch is not None
        if self._batch is not words.batch:
            self._batch, self.windows = words.batch, self.cutter.cut(words.batch)
        return np.add.reduceat(self.windows.lengths, self.windows.firsts[:-1])

    def forward(self, batch: Minibatch) -> Tensor:
        windows = self.windows
        chosen = word_indices(windows.firsts, batch.sentences)
        encoded, rows = self._run(windows, chosen), np.zeros(len(windows.starts), np.intp)
        rows[chosen] = np.arange(len(chosen))
        ends = rows[windows.owners[batch.indices]] * encoded.shape[1] + windows.places[batch.indices]
        return encoded.flatten(0, 1)[batch.tensor(ends * batch.is_word[..., None])].mean(dim=2)

    def _run(self, windows: Windows, chosen: Indices) -> Tensor:
        """[window, piece, width]"""
        pieces = self.cutter.padded(windows, chosen)
        is_piece = np.arange(pieces.shape[1]) < windows.lengths[chosen, None] + 2
        ids, mask = (torch.tensor(own, dtype=torch.long, device=self.model.device) for own in (pieces, is_piece))
        encoded: Tensor = self.model(input_ids=ids, attention_mask=mask).last_hidden_state
        return encoded

    def _measure_ranges(self) -> dict[nn.Module, Ranges]:
        seen: dict[nn.Module, list[Tensor]] = defaultdict(list)

        def watch(layer: nn.Module, inputs: tuple[Tensor]) -> None:
            rows = inputs[0].flatten(0, -2).float()
            seen[layer].append(torch.stack([rows.amin(dim=0), rows.amax(dim=0), rows.mean(dim=0)]))

        hooks = [layer.register_forward_pre_hook(watch) for layer in linear_layers(self.model).values()]
        order = np.argsort(self._sample.lengths, kind="stable").astype(np.int32)
        with torch.no_grad(), low_precision(self.model.device):
            for chosen in split_by_size(order, self._sample.lengths[order], 400):
                self._run(self._sample, chosen)
        for hook in hooks:
            hook.remove()
        figures = {layer: to_array(torch.stack(own, dim=1)) for layer, own in seen.items()}
        return {own: Ranges(lows.min(0), highs.max(0), means.mean(0)) for own, (lows, highs, means) in figures.items()}

    def export(self) -> Component:
        assert self.graph is not None
        ranges, linears = self._measure_ranges() if self.is_int8 else {}, linear_layers(self.model)
        layers = {}
        for name, layer in linears.items():
            weight = to_array(layer.weight)
            bias = np.zeros(len(weight), np.float32) if layer.bias is None else to_array(layer.bias)
            layers[name] = (
                store_smoothed(weight, bias, ranges[layer])
                if layer in ranges
                else store_dense(weight, bias, is_exact=True)
            )
        embeddings, scales = _in_int8(self.model.get_input_embeddings().weight.detach())
        elsewhere = {
            self.model.get_input_embeddings().weight,
            *(p for own in linears.values() for p in own.parameters()),
        }
        weights = {name: to_array(own) for name, own in self.model.named_parameters() if own not in elsewhere}
        component = self.cutter.component("transformer")
        component.meta["config"] = _as_data(json.loads(self.model.config.to_json_string(use_diff=False)))
        component.arrays["pieces"] = embeddings.cpu().numpy()
        component.arrays["pieces.scale"] = to_array(scales)
        component.parts = {"graph": self.graph, "weights": Component("weights", arrays=weights)}
        component.parts["layers"] = Component("layers", parts=layers)
        return component


def _in_int8(table: Tensor) -> tuple[Tensor, Tensor]:
    """With each row's scale."""
    scales = table.abs().amax(dim=1, keepdim=True).clamp(min=1e-8) / 127
    return (table / scales).round_().to(torch.int8), scales


def _model_class(config: Any) -> Any:
    """Of a model that has a decoder too, the encoder."""
    return (
        _library.AutoModelForTextEncoding
        if type(config) in _library.MODEL_FOR_TEXT_ENCODING_MAPPING
        else _library.AutoModel
    )


def _as_data(config: dict[str, Any]) -> dict[str, Any]:
    """Without paths, and without what would make Transformers fetch or choose code."""
    return {
        key: _as_data(value) if isinstance(value, dict) else value
        for key, value in config.items()
        if not any(
            part in key for part in ("name_or_path", "implementation", "auto_map", "quantization", "kernel_config")
        )
    }


def _cutter(tokenizer: Any, config: Any) -> Cutter:
    pieces = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    pieces.no_padding()
    pieces.no_truncation()
    if isinstance(pieces.pre_tokenizer, pre_tokenizers.ByteLevel):
        pieces.pre_tokenizer.add_prefix_space = True

    def special(*names: str) -> int:
        ids = (getattr(tokenizer, f"{name}_token_id") for name in (*names, "pad", "eos", "unk"))
        return next((own for own in ids if own is not None), 0)

    # RoBERTa keeps two positions for padding.
    window = min(getattr(config, "max_position_embeddings", LONGEST_WINDOW + 2) - 2, LONGEST_WINDOW)
    return Cutter(pieces, special("cls", "bos"), special("sep", "eos"), special("unk"), window)


def _spread(batch: Batch, n_words: int) -> Batch:
    """Evenly spaced sentences, of about so many words."""
    chosen = np.arange(0, batch.n_sentences, max(batch.n_words // n_words, 1))
    return batch.select(chosen[: np.diff(batch.starts)[chosen].cumsum().searchsorted(2 * n_words) + 1])


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]
