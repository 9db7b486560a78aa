"""`arcwise parse` and `arcwise PARSER parse`."""

import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from arcwise.cli.options import (
    Abbreviations,
    Cluster,
    Columns,
    Encoding,
    InputFormat,
    Inputs,
    KeepWhole,
    Offsets,
    Output,
    PassThrough,
    Quiet,
    Retag,
    Threads,
    with_lists,
)
from arcwise.cli.progress import show_progress
from arcwise.cluster import open_cluster
from arcwise.errors import ModelError, UsageError
from arcwise.system.file_kinds import Kind
from arcwise.system.files import check_output

HELP = """Parse running text, CoNLL-U or CoNLL-X with {models}.

Running text needs a model with a tokenizer. In a CoNLL file, it writes HEAD and DEPREL, fills empty tags if the model
has a tagger, removes the old enhanced graph, and changes nothing else.

Examples:
  arcwise {command} story.txt -m en.model -o story.conllu
  arcwise {command} text.conllu -m my.model -o parsed.conllu
  arcwise {command} a.conllu.gz b.conllu.gz -m my.model -o all.conllu.zst
  cat text.conllu | arcwise {command} -m my.model | head
  arcwise {command} huge.conllu -m my.model --shard 3/16 -o part03.conllu
  arcwise {command} corpus/*.conllu.gz -m my.model --output-dir parsed
"""


def parse_command(parser: str | None) -> Callable[..., None]:
    """The command for one parser's models, or for any model."""

    def parse(
        model: Annotated[str, typer.Option("--model", "-m", metavar="MODEL", help="A trained model.")],
        inputs: Inputs = None,
        output: Output = "-",
        output_dir: Annotated[
            str | None,
            typer.Option("--output-dir", metavar="DIR", help="One output for each INPUT; a rerun skips finished ones."),
        ] = None,
        threads: Threads = None,
        shard: Annotated[
            str | None, typer.Option("--shard", metavar="I/N", help="Parse only the I-th of N shares, counted from 1.")
        ] = None,
        cluster: Cluster = None,
        encoding: Encoding = "utf-8",
        columns: Columns = None,
        skip_invalid: PassThrough = False,
        input_format: InputFormat = None,
        offsets: Offsets = False,
        keep_whole: KeepWhole = None,
        abbreviations: Abbreviations = None,
        retag: Retag = False,
        keep_deps: Annotated[bool, typer.Option("--keep-deps", help="Keep DEPS and empty nodes.")] = False,
        keep_arcs: Annotated[
            bool, typer.Option("--keep-arcs", help="Keep every HEAD and DEPREL that the input has; complete the rest.")
        ] = False,
        confidence: Annotated[bool, typer.Option("--confidence", help="Add HeadProb and LabelProb to MISC.")] = False,
        k_best: Annotated[
            int | None, typer.Option("--k-best", metavar="K", min=1, help="Write each sentence's K best trees.")
        ] = None,
        guide_files: Annotated[
            list[str] | None,
            typer.Option("--guide-file", metavar="FILE", help="For a stack trained so: a guide's parse of the input."),
        ] = None,
        device: Annotated[
            str, typer.Option("--device", metavar="NAME", help="Where a neural model runs, such as cuda.")
        ] = "cpu",
        quiet: Quiet = False,
    ) -> None:
        from arcwise.models.model import load_parser
        from arcwise.treebank.shards import Shard

        share = None if shard is None else Shard.named(shard)
        if output_dir is not None and (output != "-" or guide_files):
            raise UsageError("--output-dir goes with neither --output nor --guide-file; leave one out")
        check_output(None, Kind.OTHER, [model])
        loaded = with_lists(load_parser(model), keep_whole, abbreviations)
        if parser not in (None, loaded.kind):
            raise ModelError(f"{model} was trained by {loaded.kind}, not {parser}; `arcwise parse` takes any model")
        with (
            show_progress(quiet=quiet, writes_stdout=output == "-" and output_dir is None) as progress,
            open_cluster(cluster, threads, progress) as workers,
        ):
            if not inputs and sys.stdin.isatty():
                progress.note("No INPUT was given, so reading the terminal; Ctrl-D ends it.")
            options: dict[str, Any] = dict(
                shard=share,
                cluster=workers,
                threads=threads,
                encoding=encoding,
                columns=columns,
                skip_invalid=skip_invalid,
                keep_deps=keep_deps,
                keep_arcs=keep_arcs,
                confidence=confidence,
                k_best=k_best,
                input_format=input_format,
                retag=retag,
                offsets=offsets,
                progress=progress,
                device=device,
            )
            if output_dir is None:
                loaded.parse_files(inputs or ["-"], output, guide_files=guide_files or (), **options)
            else:
                from arcwise.cluster.folder import parse_into_folder

                parse_into_folder(loaded, inputs or ["-"], output_dir, **options)

    parse.__doc__ = HELP.format(
        models=f"a model from `{parser} train`" if parser else "any model",
        command=f"{parser} parse" if parser else "parse",
    )
    return parse


parse = parse_command(None)
