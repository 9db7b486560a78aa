"""A trained tagger as users save, load and apply it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict

from arcwise import storage
from arcwise.errors import ModelError
from arcwise.files import FilePath
from arcwise.model import Model, describe, load, loading
from arcwise.progress import WARNINGS, Progress
from arcwise.registry import Overrides
from arcwise.tagger import tagger
from arcwise.threads import usable_cpus
from arcwise.treebank import Batch, ReadOptions, read_text, render
from arcwise.treebank.formats import FormatName, open_treebank, protected
from arcwise.treebank.reader import Sources, listed, map_batches, map_text

if TYPE_CHECKING:
    from arcwise.learning.checkpoints import Checkpoint


@dataclass(frozen=True)
class TagModel:
    tagger: tagger.Tagger | tagger.TaggerPair
    training: dict[str, Any]

    @property
    def settings(self) -> dict[str, Any]:
        return self.tagger.settings

    def tag(self, text: str, *, input_format: FormatName = "conllu", threads: int | None = None) -> str:
        """CoNLL-U with the columns that the tagger learned replaced."""
        results = map_text(text, self._tag, ReadOptions(format=input_format), threads=threads)
        return b"".join(text for text, _ in results).decode()

    def tag_files(
        self,
        inputs: Sources,
        output: FilePath | None = None,
        *,
        threads: int | None = None,
        encoding: str = "utf-8",
        input_format: FormatName = "conllu",
        skip_invalid: bool = False,
        progress: Progress = WARNINGS,
    ) -> None:
        inputs = listed(inputs)
        others, in_place = protected(inputs)
        options = ReadOptions(encoding, skip_invalid, input_format)
        with open_treebank(output, others, encoding, progress, in_place=in_place) as out:
            progress.start("tagging", None, "words")
            for text, batch in map_batches(inputs, self._tag, options, threads=threads or usable_cpus()):
                for error in batch.problems:
                    progress.warn(f"skipped {error}")
                out.write(text)
                progress.advance(batch.n_words)

    def _tag(self, batch: Batch) -> tuple[bytes, Batch]:
        return render(batch, self.tagger.tag(batch), keep_deps=True), batch

    def save(self, path: FilePath) -> None:
        component = self.tagger.component()
        component.meta["training"] = self.training
        storage.save(component, path)

    def describe(self) -> dict[str, Any]:
        return {"model": "tag", "training": self.training, **describe(self.tagger.component())}


def load_tagger(path: FilePath) -> TagModel:
    """A tagger, or the one inside a parser's model."""
    component = storage.read(path)
    if component.kind != "tagger" and "tagger" not in component.parts:
        raise ModelError(f"{path} holds no tagger; train one with `arcwise tag train`, or a parser with --tagger")
    with loading(path):
        model = TagModel(tagger.load(component.parts.get("tagger", component)), dict(component.meta["training"]))
        model._tag(read_text("1\tcheck\t_\t_\t_\t_\n"))
        return model


def load_any(path: FilePath) -> Model | TagModel:
    return load_tagger(path) if storage.read(path).kind == "tagger" else load(path)


def train_tagger(
    train: Sources,
    *,
    dev: Sources | None = None,
    config: str | Path | None = None,
    settings: Overrides = (),
    weights: Sequence[float] | None = None,
    seed: int = 1,
    threads: int | None = None,
    encoding: str = "utf-8",
    skip_invalid: bool = False,
    checkpoint: "Checkpoint | None" = None,
    progress: Progress = WARNINGS,
) -> TagModel:
    """Learns whichever of UPOS, XPOS, FEATS and LEMMA the data has. It needs no trees."""
    from arcwise.tagger import training
    from arcwise.training import record_of

    resolved = training.resolve_tagger(config, settings)
    job = training.read_job(train, dev, ReadOptions(encoding, skip_invalid), seed, threads, progress, weights)
    job = replace(job, checkpoint=checkpoint)
    if checkpoint:
        checkpoint.open({"command": "tag", **asdict(resolved)}, job)
    return TagModel(training.train(resolved, job), record_of(job))
