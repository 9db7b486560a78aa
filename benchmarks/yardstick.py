"""UDPipe 1 as a process: `yardstick.py train TREEBANK MODEL [PART]`, `yardstick.py parse MODEL IN OUT [PART]`."""

import sys
from pathlib import Path

from ufal import udpipe

NONE, DEFAULT = udpipe.Pipeline.NONE, udpipe.Pipeline.DEFAULT
# For the tokenizer, the tagger and the parser. After one round of training, a network is as large as after all.
TRAINING = {
    "parser": (NONE, NONE, "iterations=1"),
    "tagger": (NONE, DEFAULT, NONE),
    "pipeline": ("epochs=5", DEFAULT, "iterations=1"),
}
PARSING = {
    "parser": ("conllu", NONE, "beam_search=1"),
    "tagger": ("conllu", DEFAULT, NONE),
    "tokenizer": ("tokenize", NONE, NONE),
    "pipeline": ("tokenize", DEFAULT, DEFAULT),
}


def train(treebank: str, model: str, part: str = "parser") -> None:
    from xopen import xopen

    reader = udpipe.InputFormat.newConlluInputFormat()
    with xopen(treebank, encoding="utf-8") as file:
        reader.setText(file.read())
    sentences, error = udpipe.Sentences(), udpipe.ProcessingError()
    while reader.nextSentence(sentence := udpipe.Sentence(), error):
        sentences.push_back(sentence)
    _check(error)
    trained = udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *TRAINING[part], error)
    _check(error)
    Path(model).write_bytes(trained)


def parse(model: str, source: str, target: str, part: str = "parser") -> None:
    loaded = udpipe.Model.load(model)
    if loaded is None:
        sys.exit(f"{model} is not a UDPipe model")
    error = udpipe.ProcessingError()
    pipeline = udpipe.Pipeline(loaded, *PARSING[part], "conllu")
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
