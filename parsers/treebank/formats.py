"""The file formats, as translations to and from the CoNLL-U of the one reader and writer."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import PurePath
from typing import Literal, NamedTuple, TypeAlias

from arcwise._core.batch import Field
from arcwise._core.columns import select_columns
from arcwise._core.crosswise import columns_to_mst, mst_to_conllu, text_to_conllu
from arcwise._core.malttab import malttab_to_conllu
from arcwise._core.scanner import last_boundary
from arcwise.errors import UsageError
from arcwise.files import COMPRESSIONS, open_output
from arcwise.progress import SILENT, Progress
from arcwise.treebank.blocks import Boundary, Source, last_line_end
from arcwise.treebank.line_map import LineMap

OutputFormatName: TypeAlias = Literal["conllu", "conllx", "malttab", "mst"]
FormatName: TypeAlias = Literal[OutputFormatName, "text"]


class Format(NamedTuple):
    title: str
    suffixes: tuple[str, ...]
    # (block, file, first line) -> CoNLL-U, and a map unless each word stays on its line; None if the reader takes
    # the format as it is
    to_conllu: Callable[[bytearray, str, int], tuple[bytes, LineMap | None]] | None
    # whole sentences -> their translation, and how much of what had to be dropped; None if the format is only read
    from_conllu: Callable[[bytes], tuple[bytes, dict[str, int]]] | None
    boundary: Boundary = last_boundary


def _conllu_to_mst(text: bytes) -> tuple[bytes, dict[str, int]]:
    fields = [Field.FORM, Field.XPOS, Field.DEPREL, Field.HEAD]
    columns, losses = select_columns(text, fields, is_conllu=False, adds_confidence=True)
    return columns_to_mst(columns), losses


FORMATS: dict[FormatName, Format] = {
    "conllu": Format("CoNLL-U", (".conllu",), None, partial(select_columns, fields=list(Field), is_conllu=True)),
    "conllx": Format(
        "CoNLL-X", (".conll", ".conllx"), None, partial(select_columns, fields=list(Field), is_conllu=False)
    ),
    "malttab": Format(
        "Malt-TAB",
        (".tab", ".malttab"),
        lambda *block: (malttab_to_conllu(*block), None),
        partial(select_columns, fields=[Field.FORM, Field.XPOS, Field.HEAD, Field.DEPREL], is_conllu=False),
    ),
    "mst": Format("the MST format", (".mst", ".lab", ".ulab"), mst_to_conllu, _conllu_to_mst),
    "text": Format("plain text", (), text_to_conllu, None, last_line_end),
}


def find_format(name: FormatName) -> Format:
    if name not in FORMATS:
        raise UsageError(f"unknown format {name!r}; choose from {', '.join(FORMATS)}")
    return FORMATS[name]


def guess_format(file: Source) -> FormatName | None:
    """The format that a file's name tells, compressed or not."""
    path = PurePath(os.fspath(file).lower())
    suffix = path.with_suffix("").suffix if path.suffix in COMPRESSIONS else path.suffix
    return next((name for name, format in FORMATS.items() if suffix in format.suffixes), None)


@contextmanager
def open_treebank(
    target: Source | None, format: FormatName | None, encoding: str = "utf-8", progress: Progress = SILENT
) -> Iterator[Callable[[bytes], None]]:
    """A function that writes whole sentences from `render` or `Batch.text` in a format, or as they are for None.

    Warns at the end of what the format had no place for.
    """
    chosen = format and find_format(format)
    if chosen and not chosen.from_conllu:
        raise UsageError(f"{chosen.title} can be read but not written; choose another format for the output")
    dropped: Counter[str] = Counter()
    with open_output(target, encoding) as output:

        def write(text: bytes) -> None:
            if chosen and chosen.from_conllu:
                text, losses = chosen.from_conllu(text)
                dropped.update(losses)
            output.write(text)

        yield write
    if chosen and dropped:
        listing = ", ".join(f"{kind} ({count:,})" for kind, count in dropped.items())
        progress.warn(f"dropped what {chosen.title} has no place for: {listing}")
