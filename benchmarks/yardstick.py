"""UDPipe 1 as a process: `yardstick.py train TREEBANK MODEL [tagger]`, `yardstick.py parse MODEL IN OUT [tagger]`."""

import sys
from pathlib import Path

from ufal import udpipe


def train(treebank: str, model: str, part: str = "parser") -> None:
    """The tagger has its defaults. The parser gets one iteration: the network is as large as after ten."""
    from xopen import xopen

    reader = udpipe.InputFormat.newConlluInputFormat()
    with xopen(treebank, encoding="utf-8") as file:
        reader.setText(file.read())
    sentences, error = udpipe.Sentences(), udpipe.ProcessingError()
    while reader.nextSentence(sentence := udpipe.Sentence(), error):
        sentences.push_back(sentence)
    _check(error)
    trained = udpipe.Trainer.train(
        "morphodita_parsito",
        sentences,
        udpipe.Sentences(),
        "none",
        *(("none", "iterations=1") if part == "parser" else ("", "none")),
        error,
    )
    _check(error)
    Path(model).write_bytes(trained)


def parse(model: str, source: str, target: str, part: str = "parser") -> None:
    loaded = udpipe.Model.load(model)
    if loaded is None:
        sys.exit(f"{model} is not a UDPipe model")
    error = udpipe.ProcessingError()
    none = udpipe.Pipeline.NONE
    steps = (none, "beam_search=1") if part == "parser" else (udpipe.Pipeline.DEFAULT, none)
    pipeline = udpipe.Pipeline(loaded, "conllu", *steps, "conllu")
    Path(target).write_text(pipeline.process(Path(source).read_text("utf-8"), error), "utf-8")
    _check(error)


def _check(error: udpipe.ProcessingError) -> None:
    if error.occurred():
        sys.exit(error.message)


if __name__ == "__main__":
    if sys.argv[1] == "train":
        train(*sys.argv[2:])
    else:
        parse(*sys.argv[2:])
