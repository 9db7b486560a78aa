"""Treebanks that are named `ud:NAME` or `ud:NAME:SPLIT`, and kept in the user's cache."""

import os
import sys
from pathlib import Path
from typing import TypeGuard

from arcwise.errors import UsageError
from arcwise.progress import SILENT, Progress
from arcwise.system.escapes import visible

PREFIX = "ud:"

_announced: set[Path] = set()


def is_named(source: object) -> TypeGuard[str]:
    return isinstance(source, str) and source.startswith(PREFIX) and not os.path.exists(source)


def split_file(name: str, progress: Progress = SILENT) -> Path:
    """Without a split, that for training."""
    treebank, _, split = name.removeprefix(PREFIX).partition(":")
    files = _files(treebank, split or "train", progress)
    if (split or "train") not in files:
        others = " or ".join(f"{PREFIX}{treebank}:{own}" for own in files)
        raise UsageError(f"{PREFIX}{treebank} has no {split or 'train'} file; use {others}")
    return files[split or "train"]


def dev_file(name: str) -> Path | None:
    """The one that a whole treebank brings along to training."""
    treebank, _, split = name.removeprefix(PREFIX).partition(":")
    return None if split else _files(treebank, "dev", SILENT).get("dev")


def _files(treebank: str, split: str, progress: Progress) -> dict[str, Path]:
    from arcwise.treebank import download as ud

    if split not in ud.SPLITS:
        raise UsageError(f"a treebank has no split '{split}'; the choices are {', '.join(ud.SPLITS)}")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "arcwise", f"ud-{ud.RELEASE}")
    mirror, is_cached = os.environ.get("ARCWISE_UD_MIRROR") or ud.ORIGIN, (cache / ud.short_name(treebank)).exists()
    found = ud.download(treebank, cache, mirror=mirror, progress=SILENT if is_cached else progress)
    if found.folder not in _announced:  # the licence binds the user, so it is shown even in a quiet run
        _announced.add(found.folder)
        print(visible(found.notice), file=sys.stderr)
    if not found.has_text:
        raise UsageError(f"{treebank} is published without its words; the README in {found.folder} says more")
    return {path.stem: path for path in found.files}
