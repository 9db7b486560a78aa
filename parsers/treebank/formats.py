"""The file formats, as translations to and from the CoNLL-U of the one reader and writer."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from arcwise._core.text.batch import Field
from arcwise._core.text.columns import select_columns
from arcwise._core.text.line_formats import columns_to_mst, mst_to_conllu, text_to_conllu
from arcwise._core.text.scanner import last_boundary
from arcwise.errors import UsageError
from arcwise.progress import SILENT, Progress
from arcwise.system.file_kinds import Kind
from arcwise.system.files import FilePath, Output, check_suffix, open_output, suffix_of
from arcwise.treebank.blocks import Block, Boundary, HeldText, Source, last_line_end, last_markup_boundary
from arcwise.treebank.blocks import FormatName as FormatName
from arcwise.treebank.line_map import LineMap


class Format(NamedTuple):
    title: str
    suffixes: tuple[str, ...]
    to_conllu: Callable[[Block], tuple[bytes, LineMap]] | None  # None if the format has a word a line, or is prose
    # whole sentences -> their translation, and how much of what had to be dropped; None for text
    from_conllu: Callable[[bytes], tuple[bytes, dict[str, int]]] | None
    boundary: Boundary = last_boundary
    n_line_ends: int = 0  # that end a sentence, if it takes a tokenizer to read
    style: str = ""  # in which text is written

    @property
    def has_columns(self) -> bool:
        return not (self.to_conllu or self.n_line_ends)


def _conllu_to_mst(text: bytes) -> tuple[bytes, dict[str, int]]:
    fields = [Field.FORM, Field.XPOS, Field.DEPREL, Field.HEAD]
    columns, losses = select_columns(text, fields, is_conllu=False, adds_confidence=True)
    return columns_to_mst(columns), losses


def _text_to_conllu(block: Block) -> tuple[bytes, LineMap]:
    return text_to_conllu(block.text, block.file, block.first_line, f"{block.source + 1}-" if block.source else "")


FORMATS: dict[FormatName, Format] = {
    "conllu": Format("CoNLL-U", (".conllu",), None, partial(select_columns, fields=list(Field), is_conllu=True)),
    "conllx": Format(
        "CoNLL-X", (".conll", ".conllx"), None, partial(select_columns, fields=list(Field), is_conllu=False)
    ),
    "malttab": Format(
        "Malt-TAB",
        (".tab", ".malttab"),
        None,
        partial(select_columns, fields=[Field.FORM, Field.XPOS, Field.HEAD, Field.DEPREL], is_conllu=False),
    ),
    "mst": Format(
        "the MST format",
        (".mst", ".lab", ".ulab"),
        lambda block: mst_to_conllu(block.text, block.file, block.first_line),
        _conllu_to_mst,
    ),
    "text": Format("plain text", (), _text_to_conllu, None, last_line_end, style="WORDS"),
    "lines": Format("a sentence a line", (), None, None, n_line_ends=1, style="LINES"),
    "raw": Format("running text", (), None, None, n_line_ends=2, style="RAW"),
}
_BY_SUFFIX = {suffix: name for name, format in FORMATS.items() for suffix in format.suffixes}


def find_format(name: FormatName) -> Format:
    if name not in FORMATS:
        raise UsageError(f"unknown format {name!r}; choose from {', '.join(FORMATS)}")
    return FORMATS[name]


def boundary_of(block: Block) -> Boundary:
    return last_markup_boundary if block.columns and block.columns.has_markup else FORMATS[block.format].boundary


def guess_format(file: Source) -> FormatName | None:
    """The format that a file's name tells, compressed or not."""
    return None if isinstance(file, HeldText) else _BY_SUFFIX.get(suffix_of(file))


class TreebankOutput:
    """Takes whole sentences from `render` or `Batch.text`, and writes them in a format, or as they are for None."""

    def __init__(self, output: Output, format: Format | None) -> None:
        self.output, self._format = output, format
        self.dropped: Counter[str] = Counter()
        self._n_sentences = 0
        self._rebuilder = None
        if format and format.style:
            from arcwise._core.prose.rebuilding import Rebuilder, Style

            self._rebuilder = Rebuilder(Style[format.style])

    def finish(self) -> None:
        if self._rebuilder:
            self.output.write(self._rebuilder.finish())

    def write(self, text: bytes) -> None:
        if self._rebuilder:
            text = self._rebuilder.add(text)[0]
        if self._format and self._format.from_conllu:
            text, losses = self._format.from_conllu(text)
            self.dropped.update(losses)
        if self._format is FORMATS["conllu"]:
            from arcwise._core.text.headings import add_headings

            text, self._n_sentences = add_headings(text, self._n_sentences)
        self.output.write(text)


@contextmanager
def open_treebank(
    target: FilePath | None,
    inputs: Iterable[Source],
    encoding: str = "utf-8",
    progress: Progress = SILENT,
    *,
    format: FormatName | None = None,
    may_rewrite: bool = False,
    other_inputs: Iterable[Source] = (),
) -> Iterator[TreebankOutput]:
    """As `open_output`. Warns at the end of what the format had no place for.

    A command that `may_rewrite` its inputs whole can replace one that stands alone.
    """
    chosen = find_format(format) if format else None
    check_suffix(target, [".xml"], "this is written as a treebank, such as .conllu, or as text")
    kind = Kind.OTHER if chosen and chosen.style else Kind.TREEBANK  # text has none of the annotation
    files, others = ([file for file in own if not isinstance(file, HeldText)] for own in (inputs, other_inputs))
    in_place = files.pop() if may_rewrite and len(files) == 1 and kind is Kind.TREEBANK else None
    with open_output(target, encoding, kind, [*files, *others], in_place) as output:
        yield (treebank := TreebankOutput(output, chosen))
        treebank.finish()
    if treebank.dropped:
        listing = ", ".join(f"{kind} ({count:,})" for kind, count in treebank.dropped.items())
        progress.warn(f"dropped what {(chosen or FORMATS['conllu']).title} has no place for: {listing}")
