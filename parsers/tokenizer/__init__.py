"""The tokenizer: tokens, sentences and multiword tokens from running text."""
