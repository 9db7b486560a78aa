"""`arcwise vote`."""

import os
from typing import Annotated, Literal

import typer

from arcwise.cli.options import Columns, Encoding, Output, Quiet, Threads
from arcwise.cli.progress import show_progress
from arcwise.ensemble import voting
from arcwise.ensemble.vote_weights import Grouping, VoteWeights, learn_weights
from arcwise.errors import UsageError
from arcwise.system.file_kinds import Kind
from arcwise.system.files import check_output, check_suffix
from arcwise.treebank import ReadOptions, open_treebank


def vote(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE", help="Two or more parses of the same sentences, the best first.")
    ],
    output: Output = "-",
    method: Annotated[
        voting.Method,
        typer.Option("--method", help="The tree with most votes, the projective one, or each word on its own."),
    ] = voting.Rules.method,
    votes: Annotated[
        voting.Votes, typer.Option("--votes", help="Vote on labelled arcs, or on heads and then labels.")
    ] = voting.Rules.votes,
    weights: Annotated[
        str | None,
        typer.Option(
            "--weights", metavar="W,W...|FILE", show_default="equal", help="One for each file, or a file from --learn."
        ),
    ] = None,
    learn: Annotated[
        str | None,
        typer.Option("--learn", metavar="GOLD", help="Do not vote: score the files against GOLD, and write weights."),
    ] = None,
    by: Annotated[
        Grouping | None, typer.Option("--by", show_default="overall", help="What --learn gives separate weights.")
    ] = None,
    single_root: Annotated[
        Literal["auto", "true", "false"],
        typer.Option("--single-root", help="Whether trees have one root; auto follows the files in each sentence."),
    ] = "auto",
    ignore_head_prob: Annotated[
        bool, typer.Option("--ignore-head-prob", help="Do not scale votes by the HeadProb in MISC.")
    ] = False,
    confidence: Annotated[
        bool, typer.Option("--confidence", help="Add the shares of agreement to MISC, as HeadProb and LabelProb.")
    ] = False,
    keep_deps: Annotated[bool, typer.Option("--keep-deps", help="Keep the first file's DEPS column.")] = False,
    skip_invalid: Annotated[
        bool, typer.Option("--skip-invalid", help="Pass through sentences that are malformed in every file.")
    ] = False,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
    threads: Threads = None,
    quiet: Quiet = False,
) -> None:
    """Combine several parsers' outputs into one, by voting on arcs.

    Writes the first file with the winning HEAD and DEPREL. Ties go to the earlier file.

    Examples:
      arcwise vote mst.conllu malt.conllu other.conllu.gz -o voted.conllu
      arcwise vote a.conllu b.conllu c.conllu --weights 3,2,2 --confidence
      arcwise vote a.dev b.dev c.dev --learn dev.conllu --by label -o w.json
      arcwise vote a.conllu b.conllu c.conllu --weights w.json
    """
    options = ReadOptions(encoding, skip_invalid, columns=columns)
    if learn is not None:
        if weights is not None or confidence:
            raise UsageError("--learn only writes weights; give --weights and --confidence when you vote with them")
        voting.check_members(files)
        check_suffix(output, [".json"], "weights are written as JSON")
        check_output(output, Kind.OTHER, [learn, *files])
        learn_weights(learn, files, by or "overall", options).save(output)
        return
    if by:
        raise UsageError("--by is a setting of --learn; add --learn GOLD")
    rules = voting.Rules(
        method=method,
        votes=votes,
        weights=None if weights is None else _read_weights(weights),
        single_root=None if single_root == "auto" else single_root == "true",
        uses_head_prob=not ignore_head_prob,
        confidence=confidence,
        keep_deps=keep_deps,
    )
    with show_progress(quiet=quiet, writes_stdout=output == "-") as progress:
        texts = voting.count_votes(files, rules, options, threads, progress)
        with open_treebank(output, files, encoding, other_inputs=filter(None, [weights])) as out:
            for text in texts:
                out.write(text)


def _read_weights(value: str) -> VoteWeights:
    try:
        return VoteWeights.given([float(number) for number in value.split(",")])
    except ValueError:
        if not os.path.exists(value):
            raise UsageError(f"--weights {value} is neither numbers with commas, such as 3,2,2, nor a file") from None
    return VoteWeights.load(value)
