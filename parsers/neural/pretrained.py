"""A Hugging Face encoder of the BERT family, as it is fine-tuned."""

from typing import Any

import numpy as np
import transformers
from tokenizers import Tokenizer
from torch import Tensor

from arcwise._core.scoring.words import Words
from arcwise.errors import UsageError
from arcwise.neural.minibatch import Minibatch
from arcwise.neural.network import Encoder, to_array
from arcwise.neural.onnx_graph import Arrays, quantise
from arcwise.neural.pieces import Cutter
from arcwise.neural.transformer import LONGEST_WINDOW
from arcwise.system.storage import Component
from arcwise.treebank import word_indices

ARCHITECTURES = ("bert", "camembert", "roberta", "xlm-roberta")  # which all compute what `Transformer` does


class PretrainedEncoder(Encoder):
    is_bounded = False

    def __init__(self, name: str, rate: float) -> None:
        super().__init__()
        self.model, tokenizer = _load(name)
        config = self.model.config
        self.rate, self.width = rate, config.hidden_size
        self.first_position = 0 if config.model_type == "bert" else config.pad_token_id + 1
        pieces = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        pieces.no_padding()
        pieces.no_truncation()
        window = min(config.max_position_embeddings - self.first_position, LONGEST_WINDOW)
        self.cutter = Cutter(pieces, tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.unk_token_id, window)
        self.words: Words | None = None

    def read(self, words: Words) -> None:
        if self.words is None or self.words.batch is not words.batch:
            self.words, self.windows = words, self.cutter.cut(words)

    def forward(self, batch: Minibatch) -> Tensor:
        windows = self.windows
        chosen = word_indices(windows.firsts, batch.sentences)
        pieces = self.cutter.padded(windows, chosen)
        places = np.arange(pieces.shape[1])
        encoded = self.model(
            input_ids=batch.tensor(pieces),
            attention_mask=batch.tensor(places < windows.lengths[chosen, None] + 2),
            position_ids=batch.tensor(places[None] + self.first_position),
        ).last_hidden_state
        rows = np.zeros(len(windows.starts), np.intp)
        rows[chosen] = np.arange(len(chosen))
        ends = (rows[windows.owners[batch.indices]] * len(places) + windows.places[batch.indices]) * batch.is_word[
            ..., None
        ]
        return encoded.flatten(0, 1)[batch.tensor(ends)].mean(dim=2)  # type: ignore[no-any-return]

    def export(self) -> Component:
        cutter, embeddings, config = self.cutter, self.model.embeddings, self.model.config
        table = to_array(embeddings.word_embeddings.weight)
        scales = np.maximum(np.abs(table).max(axis=1, keepdims=True), 1e-8) / 127
        positions = embeddings.position_embeddings.weight + embeddings.token_type_embeddings.weight[0]
        arrays: Arrays = {
            "tokenizer": np.frombuffer(cutter.tokenizer.to_str().encode(), np.uint8),
            "pieces": np.rint(table / scales).astype(np.int8),
            "pieces.scale": scales,
            "positions": to_array(positions)[self.first_position :][: cutter.window],
        }
        norms = {"norm": embeddings.LayerNorm}
        for number, layer in enumerate(self.model.encoder.layer):
            attention = layer.attention
            linears = {name: getattr(attention.self, name) for name in ("query", "key", "value")}
            linears |= {"mix": attention.output.dense, "widen": layer.intermediate.dense, "narrow": layer.output.dense}
            for name, linear in linears.items():
                arrays |= quantise(f"{number}.{name}", to_array(linear.weight), to_array(linear.bias))
            norms |= {f"{number}.mix.norm": attention.output.LayerNorm, f"{number}.narrow.norm": layer.output.LayerNorm}
        for name, norm in norms.items():
            arrays |= {f"{name}.gain": to_array(norm.weight), f"{name}.bias": to_array(norm.bias)}
        special = [cutter.opening, cutter.closing, cutter.unknown]
        meta = {"special": special, "heads": config.num_attention_heads, "epsilon": config.layer_norm_eps}
        return Component("transformer", meta, arrays)


def _load(name: str) -> tuple[Any, Any]:
    """Runs no code that comes with a model."""
    library: Any = transformers
    library.logging.set_verbosity_error()
    library.logging.disable_progress_bar()
    try:
        config = library.AutoConfig.from_pretrained(name, trust_remote_code=False)
        is_absolute = getattr(config, "position_embedding_type", "absolute") == "absolute"
        if config.model_type not in ARCHITECTURES or config.hidden_act != "gelu" or not is_absolute:
            raise UsageError(
                f"the encoder {name} is of type {config.model_type}; arcwise runs {', '.join(ARCHITECTURES)}, "
                "with GELU and absolute positions"
            )
        tokenizer = library.AutoTokenizer.from_pretrained(name, trust_remote_code=False, add_prefix_space=True)
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise UsageError(
                f"the tokenizer of the encoder {name} is Python code ({type(tokenizer).__name__}), which a model "
                "cannot store; choose another encoder, such as FacebookAI/xlm-roberta-base"
            )
        model = library.AutoModel.from_pretrained(name, config=config, dtype="float32", add_pooling_layer=False)
        return model, tokenizer
    except (OSError, ValueError, ImportError) as error:  # the last from a tokenizer that needs a package of its own
        cause = str(error).strip().partition("\n")[0]
        raise UsageError(
            f"cannot load the encoder {name} ({cause}); --set encoder= takes a Hugging Face model's name, or its folder"
        ) from error
