"""Sentences that a program holds as lists of words."""

from collections.abc import Iterable, Mapping
from typing import Any

from arcwise.errors import UsageError
from arcwise.treebank import Field

NAMES = [field.name.lower() for field in Field][1:]
_REST = "\t_" * (len(NAMES) - 1)


def words_to_conllu(sentences: Iterable[Iterable[str | Mapping[str, Any]]]) -> str:
    if isinstance(sentences, bytes | Mapping) or not isinstance(sentences, Iterable):
        raise UsageError(f"expected text, a Doc or a list of sentences, not {type(sentences).__name__}")
    lines = []
    for words in sentences:
        if isinstance(words, str | bytes | Mapping) or not isinstance(words, Iterable):
            raise UsageError(f'a sentence is a list of words, as in [["Dogs", "bark"]], not {words!r:.40}')
        rows = [f"{i}\t{word}{_REST}" if _is_plain(word) else _row(i, word) for i, word in enumerate(words, 1)]
        if not rows:
            raise UsageError("a sentence needs at least one word")
        lines += [*rows, ""]
    return "\n".join([*lines, ""])


def _is_plain(word: object) -> bool:
    return type(word) is str and word.isprintable() and word != ""


def _row(number: int, word: str | Mapping[str, Any]) -> str:
    cells = {"form": word} if isinstance(word, str) else word
    if not isinstance(cells, Mapping) or not cells.get("form") or cells.keys() - NAMES - {"id"}:
        raise UsageError(f"a word is a string that is not empty, or a mapping of {', '.join(NAMES)}; not {word!r:.60}")
    row = [str(number), *(_cell(cells.get(name)) for name in NAMES)]
    if set("".join(row)) & set("\t\r\n"):
        raise UsageError(f"a word cannot hold a tab or a line break, as {word!r:.60} does")
    return "\t".join(row)


def _cell(value: Any) -> str:
    if isinstance(value, Mapping):
        value = "|".join(f"{name}={item}" for name, item in value.items())
    return "_" if value is None or value == "" else str(value)
