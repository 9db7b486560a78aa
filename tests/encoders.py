"""A tiny Hugging Face encoder."""

from models import TRAIN
from trees import sentences

WINDOW = 24


def make_encoder(folder, architecture, **changes):
    """An untrained encoder whose pieces are the sample's short words, and letters."""
    import tokenizers
    import torch
    import transformers

    forms = sorted({row[1] for rows in sentences(TRAIN.read_text()) for row in rows})
    letters = sorted(set("".join(forms)))
    pieces = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", *letters, *(f"##{letter}" for letter in letters)]
    pieces += [form for form in forms if 1 < len(form) < 7]
    tokenizer = tokenizers.Tokenizer(
        tokenizers.models.WordPiece({piece: i for i, piece in enumerate(pieces)}, unk_token="[UNK]")
    )
    special = {f"{name}_token": f"[{name.upper()}]" for name in ("cls", "pad", "sep", "unk")}
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(folder)
    sizes = {"hidden_size": 48, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = transformers.AutoConfig.for_model(
        architecture, vocab_size=len(pieces), max_position_embeddings=WINDOW, pad_token_id=1, **sizes
    )
    config.update(changes)
    config.initializer_range = 0.1
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder
