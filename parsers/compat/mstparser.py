"""Runs MSTParser's steps with the `mst` parser."""

import os

from arcwise.compat.mstparser_options import LEARNING_KEYS, STEPS, Options
from arcwise.errors import ModelError, UsageError
from arcwise.models.model import Model, load_parser
from arcwise.progress import Progress
from arcwise.system.file_kinds import Kind
from arcwise.system.files import check_output
from arcwise.treebank import FormatName

_RECORD = "mstparser"  # the key in a model's training record
_JAVA_SIGNATURE = b"\xac\xed\x00\x05"  # of an ObjectOutputStream


def run(options: Options, progress: Progress) -> list[str]:
    """Trains, tests and evaluates, as far as asked. Returns the lines of `eval`."""
    if options.for_java:
        progress.note(f"Not used, since arcwise needs neither Java nor a disk cache: {' '.join(options.for_java)}")
    for step, key in STEPS.items():
        if step in options.steps and options[key] != "-":
            os.stat(options[key])  # a mistyped name should not cost a training run
    if "test" in options.steps:
        others = [options[STEPS[step]] for step in options.steps if step != "test"]
        check_output(options["output-file"], Kind.TREEBANK, others, options["test-file"])
    if "train" in options.steps:
        _train(options, progress)
    if "test" in options.steps:
        _test(options, progress)
    if "eval" not in options.steps:
        return []
    from arcwise.compat.mstparser_eval import evaluation_lines

    return evaluation_lines(options["gold-file"], options["output-file"], _format(options), progress)


def mst_settings(options: Options) -> tuple[str, dict[str, object]]:
    """A preset, and what the options change in it."""
    order = int(options["order"])
    non_projective = "chu-liu-edmonds" if order == 1 else "swap"
    return "accurate" if order == 3 else "default", {
        "order": order,
        "decoder": "eisner" if options["decode-type"] == "proj" else non_projective,
        "epochs": int(options["iters"]),
        "k_best": int(options["training-k"]),
        "punctuation_loss": options["loss-type"] == "punc",
    }


def _train(options: Options, progress: Progress) -> None:
    from arcwise.training.runs import train

    path = options["model-name"]
    if _is_java_model(path):
        raise UsageError(f"{path} is a model of the Java MSTParser; to retrain, remove it or give another model-name:")
    check_output(path, Kind.MODEL)
    config, settings = mst_settings(options)
    model = train(
        "mst", options["train-file"], config=config, settings=settings, input_format=_format(options), progress=progress
    )
    model.training[_RECORD] = {key: options[key] for key in LEARNING_KEYS}
    model.save(path)


def _test(options: Options, progress: Progress) -> None:
    model = _load(options["model-name"])
    trained_with = model.training.get(_RECORD, {})
    differing = [key for key in LEARNING_KEYS if key in options.given and options[key] != trained_with.get(key)]
    if differing:
        listing = " ".join(f"{key}:{options[key]}" for key in differing)
        progress.warn(f"not used, since the model parses as it was trained: {listing}")
    n_trees = int(options["test-k"])
    model.parse_files(
        options["test-file"],
        options["output-file"],
        input_format=_format(options),
        output_format="mst" if options["format"] == "MST" else None,
        confidence="confidence-estimation" in options.given,
        k_best=n_trees if n_trees > 1 else None,
        progress=progress,
    )


def _format(options: Options) -> FormatName:
    return "mst" if options["format"] == "MST" else "conllu"


def _load(path: str) -> Model:
    if _is_java_model(path):
        raise ModelError(
            f"{path} is a model of the Java MSTParser, which arcwise cannot read; "
            "retrain on its treebank with `arcwise mstparser train`"
        )
    return load_parser(path)


def _is_java_model(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(_JAVA_SIGNATURE)) == _JAVA_SIGNATURE
