"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

import arcwise
from arcwise.errors import DataError
from arcwise.system.files import codec_name

Encoding = Annotated[
    str, typer.Option("--encoding", metavar="NAME", callback=codec_name, help="The encoding of the input.")
]
Columns = Annotated[
    str | None,
    typer.Option(
        "--columns",
        metavar="LAYOUT",
        help="Of files that don't declare theirs: conll2008, conll2009, corenlp, malttab, nlp4j, MaltParser's "
        "FILE.xml, or a list such as ID,FORM,_,XPOS,HEAD,DEPREL.",
    ),
]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change one setting; repeatable. Dots reach nested keys."),
]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Show only warnings and errors.")]
Threads = Annotated[
    int | None,
    typer.Option(
        "--threads", metavar="N", min=1, show_default="all usable CPUs", help="Only a network's training depends on it."
    ),
]
Output = Annotated[
    str, typer.Option("--output", "-o", metavar="OUT", show_default="standard output", help="The file to write.")
]
Inputs = Annotated[
    list[str] | None, typer.Argument(metavar="INPUT", help="The files to read; none or - is standard input.")
]
InputFormat = Annotated[
    Literal["conllu", "conllx", "malttab", "mst", "text", "lines", "raw"] | None,
    typer.Option(
        "--format",
        show_default="by its start and name",
        help="Of the input; raw is running text, lines a sentence a line, and text the same but tokenised.",
    ),
]
Offsets = Annotated[bool, typer.Option("--offsets", help="Add TokenRange=START:END to MISC, in code points.")]
KeepWhole = Annotated[str | None, typer.Option("--keep-whole", metavar="FILE", help="Tokens not to cut, one a line.")]
Abbreviations = Annotated[
    str | None, typer.Option("--abbreviations", metavar="FILE", help="The same, for tokens that end no sentence.")
]
PassThrough = Annotated[
    bool, typer.Option("--skip-invalid", help="Pass bad sentences through unchanged, and report each.")
]
Retag = Annotated[bool, typer.Option("--retag", help="Let the model's tagger replace the given tags.")]

# For training
PARSER_HELP = "malt, mst or pipeline, each with :PRESET or :FILE.yaml, or a saved model."
Folds = Annotated[int, typer.Option("--folds", metavar="N", min=2, help="Parts of the cross-validation.")]
Treebanks = Annotated[
    list[str], typer.Argument(metavar="TRAIN", help="CoNLL-U or CoNLL-X files, or ud:NAME; - is standard input.")
]
NewModel = Annotated[str, typer.Option("--model", "-m", metavar="MODEL", help="The model file to write.")]
Dev = Annotated[
    str | None, typer.Option("--dev", metavar="DEV", help="Score each epoch on this file, and keep the best.")
]
Config = Annotated[str, typer.Option("--config", "-c", metavar="PRESET|FILE.yaml", help="The settings to start from.")]
Seed = Annotated[
    int, typer.Option("--seed", metavar="N", min=0, max=2**32 - 1, help="The same seed gives the same model.")
]
LeaveOut = Annotated[bool, typer.Option("--skip-invalid", help="Leave out bad sentences, and report each.")]
Resume = Annotated[
    bool, typer.Option("--resume", help="Refuse a MODEL.checkpoint of another run, rather than start again.")
]
CheckpointEvery = Annotated[
    float,
    typer.Option(
        "--checkpoint-every", metavar="SECONDS", min=0, help="The least time between checkpoints; 0 saves each epoch."
    ),
]
Log = Annotated[str | None, typer.Option("--log", metavar="FILE.jsonl", help="Write a line of JSON for each epoch.")]
WithTagger = Annotated[bool, typer.Option("--tagger", help="Train a tagger too, so that the model needs only words.")]
WithTokenizer = Annotated[
    bool, typer.Option("--tokenizer", help="Train a tokenizer and a tagger too, so that the model takes running text.")
]
Device = Annotated[
    str | None,
    typer.Option("--device", metavar="NAME", help="For neural presets: cpu, cuda, …; a GPU if there is one."),
]
Weights = Annotated[
    str | None,
    typer.Option(
        "--weights", metavar="W,W…", help="How often an epoch takes each TRAIN file's sentences, such as 1,10."
    ),
]
Cluster = Annotated[
    str | None,
    typer.Option("--cluster", metavar="local|ADDRESS|FILE.yaml", help="Share the work among Dask workers."),
]


def taking_many(*names: str) -> type[TyperCommand]:
    """Lets these options take all the files after them. Otherwise `--unlabeled *.txt` would make TRAIN of most."""

    class Command(TyperCommand):
        def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
            spelled: list[str] = []
            for argument in args:
                if spelled and (argument == "-" or not argument.startswith("-")):
                    spelled += [own for own in names if spelled[-2:-1] == [own] or spelled[-1].startswith(f"{own}=")]
                spelled.append(argument)
            return super().parse_args(ctx, spelled)

    return Command


def with_lists(model: arcwise.Model, keep_whole: str | None, abbreviations: str | None) -> arcwise.Model:
    def read(path: str | None) -> list[str]:
        try:
            return Path(path).read_text("utf-8-sig").splitlines() if path else []
        except UnicodeDecodeError:
            raise DataError("this list is not UTF-8; save it so", file=str(path)) from None

    return model.keeping(read(keep_whole), read(abbreviations)) if keep_whole or abbreviations else model
