"""What an existing file is, so that an output of another kind does not take its place."""

import os
import re
from contextlib import suppress
from enum import StrEnum

from xopen import xopen


class Kind(StrEnum):
    MODEL = "an arcwise model"
    CHECKPOINT = "an arcwise checkpoint"
    LIFTING = "a configuration from -m proj"
    LOG = "a training log"
    TREEBANK = "a treebank"
    OTHER = "another file"


_LENGTH_BYTES = 8  # a safetensors file starts with the length of its JSON header
_SIGNATURES = {
    Kind.LIFTING: re.compile(rb'\{"__metadata__":\{"arcwise":"\d+ \w+ \{\\"kind\\":\\"maltparser\\"'),
    Kind.MODEL: re.compile(rb'\{"__metadata__":\{"arcwise":'),
    Kind.CHECKPOINT: re.compile(rb'\{"__metadata__":\{"arcwise checkpoint":'),
}
_LOG_START = b'{"task": '
TREEBANK_NAME = re.compile(r"\.(conll\w*|cupt|tab|malttab|mst|u?lab)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_FIRST_ROW = re.compile(rb"^(?!<[^\t\n]+>$)[ \t]*[^#\s].*", re.MULTILINE)
# Cells between tabs, or six between spaces. A drawn tree has such a line too, but with box-drawing characters.
_TREEBANK_ROW = re.compile(rb".*\S\t+\S|(?!.*\xe2[\x94\x95]) *1(-\d+)?( +\S+){5}")
_SAMPLE_BYTES = 1 << 16


def stored_kind(path: str | os.PathLike[str]) -> Kind | None:
    """Of a regular file that starts like one of ours, sound or not. Never reads from a pipe."""
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        start = file.read(128)
    if start and _LOG_START.startswith(start[: len(_LOG_START)]):
        return Kind.LOG
    return next((kind for kind, signature in _SIGNATURES.items() if signature.match(start, _LENGTH_BYTES)), None)


def kind_of(path: str | os.PathLike[str]) -> Kind:
    """Of a regular file. A treebank is known by its name or by its first row, in any encoding and compression."""
    if kind := stored_kind(path):
        return kind
    sample = b""
    with suppress(Exception), xopen(path, "rb", threads=0) as file:  # the decompressors' errors share no narrower class
        sample = file.read(_SAMPLE_BYTES).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    row = _FIRST_ROW.search(sample.replace(b"\r", b"\n"))
    is_treebank = TREEBANK_NAME.search(os.fspath(path)) or (row and _TREEBANK_ROW.match(row[0]))
    return Kind.TREEBANK if is_treebank else Kind.OTHER
