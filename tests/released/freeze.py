"""Saves a tiny model of every kind, and what it makes of one input: `python tests/released/freeze.py FOLDER`.

Run it once for each model format, as that is released. tests/test_released.py then holds every later version to the
outputs. It uses only the command line, and needs the `neural` and `ilp` extras.
"""

import gzip
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from encoders import make_encoder
from models import DATA, DEV, INPUTS, TEST, TRAIN, blanked

SYSTEMS = (
    "arc-eager arc-standard arc-hybrid attardi covington covington-projective swap-eager swap-lazy planar 2-planar"
)
DECODERS = "eisner dual rerank gibbs gibbs-marginals belief ilp"
PARTS = "pruner arcs siblings grandparents crossings grand_siblings tri_siblings all_siblings adjacent_heads valencies"


def small(parts):
    return " ".join(f"--set {part}.max_bits=13" for part in parts.split())


MALT, MST, TAG = small("moves labels"), small(f"{PARTS} sequences labels"), small("tags morphology lemmas")
LSTM = "--set epochs=25 --set rate=0.01 --set network.hidden=16 --set network.embedding=16 --device cpu"
BIAFFINE = "--set scorer.arcs=16 --set scorer.labels=8"
SLOTS = " ".join(f"--set {part}.{size}=16" for part in ("moves", "labels") for size in ("width", "pair_width"))
TAGGED, WORDS = "parse tagged.conllu", "parse words.conllu"
PROSE = "parse story.txt --offsets"
SURE = f"{TAGGED} --confidence"

# Each model's training, and the command whose output is kept.
MODELS = {
    "malt": (f"malt train train.conllu {MALT}", TAGGED),
    **{f"malt-{name}": (f"malt train train.conllu -c {name} {MALT}", TAGGED) for name in ("fast", "classic")},
    "malt-delexicalised": (f"malt train train.conllu -c delexicalised {MALT}", TAGGED),
    "malt-beam": (f"malt train train.conllu -c accurate {MALT}", TAGGED),
    "malt-mirrored": (
        f"malt train train.conllu {MALT} --set direction=right-to-left --set unique_labels=[nsubj,obj]",
        TAGGED,
    ),
    **{f"malt-{name}": (f"malt train train.conllu {MALT} --set system={name}", TAGGED) for name in SYSTEMS.split()},
    "mst": (f"mst train train.conllu --dev dev.conllu {MST}", SURE),
    "mst-fast": (f"mst train train.conllu -c fast {MST}", f"{TAGGED} --k-best 3"),
    **{f"mst-{name}": (f"mst train train.conllu -c {name} {MST}", SURE) for name in ("classic", "accurate")},
    **{f"mst-{name}": (f"mst train train.conllu {MST} --set decoder={name}", TAGGED) for name in DECODERS.split()},
    "mst-global": (f"mst train train.conllu {MST} --set order=3 --set global_parts=true", TAGGED),
    "tagger": (f"tag train train.conllu {TAG}", "tag apply words.conllu"),
    "malt-tagger": (f"malt train train.conllu --tagger {MALT}", WORDS),
    "mst-tagger": (f"mst train train.conllu --tagger -c fast {MST}", f"{TAGGED} --retag"),
    "stack": (f"stack train train.conllu --base mst --guide malt.model --guide mst-fast.model --folds 3 {MST}", SURE),
    "stack-tagger": (f"stack train train.conllu --base malt --guide mst-fast.model --tagger --folds 3 {MALT}", WORDS),
    "stack-file": (
        f"stack train train.conllu --base malt --guide-file folds.conllu {MALT}",
        f"{TAGGED} --guide-file tagged.conllu",
    ),
    "tuned-malt": ("adapt fine-tune dev.conllu --from malt-arc-eager.model", TAGGED),
    "tuned-mst": ("adapt fine-tune dev.conllu --from mst-tagger.model", WORDS),
    "tuned-tagger": ("adapt fine-tune dev.conllu --from tagger.model", "tag apply words.conllu"),
    "mixed-malt": ("adapt interpolate malt-arc-eager.model tuned-malt.model --weight 0.4", TAGGED),
    "mixed-mst": ("adapt interpolate mst-tagger.model tuned-mst.model", WORDS),
    "mixed-tagger": ("adapt interpolate tagger.model tuned-tagger.model", "tag apply words.conllu"),
    "self-trained": ("adapt self-train train.conllu --unlabeled dev.conllu --parser malt.model --select all", TAGGED),
    "pipeline": (f"train train.conllu -c fast {MALT}", PROSE),
    "pipeline-neural": (f"train train.conllu -c neural {LSTM} {BIAFFINE}", PROSE),
    "dmv": ("induce dmv train.conllu", TAGGED),
    "malt-neural": (f"malt train train.conllu -c neural {LSTM} {SLOTS}", TAGGED),
    "mst-neural": (f"mst train train.conllu -c neural {LSTM} {BIAFFINE}", TAGGED),
    "mst-transformer": (
        f"mst train train.conllu -c transformer {BIAFFINE} --set encoder=tiny-encoder --set epochs=30 "
        "--set rate=0.01 --set encoder_rate=0.005 --device cpu",
        WORDS,
    ),
}


def freeze(target, work):
    def arcwise(line):
        command = [sys.executable, "-m", "arcwise", *shlex.split(line), "--quiet"]
        return subprocess.run(command, cwd=work, check=True, stdout=subprocess.PIPE).stdout

    tagged = TEST.read_text() + blanked((INPUTS / "clean.conllu").read_text(), 8)
    story = (DATA.parent / "examples" / "story.txt").read_text()
    for name, text in {
        "tagged.conllu": tagged,
        "words.conllu": blanked(tagged, 2, 3, 4, 5, 6, 7),
        "story.txt": story,
    }.items():
        for folder in (work, target):
            (folder / name).write_text(text)
    shutil.copy(TRAIN, work / "train.conllu")
    shutil.copy(DEV, work / "dev.conllu")
    make_encoder(work / "tiny-encoder", "bert")
    arcwise("stack folds train.conllu --guide malt:fast --folds 3 -o folds.conllu")
    for name, (training, use) in MODELS.items():
        arcwise(f"{training} -m {name}.model")
        (target / f"{name}.model.gz").write_bytes(gzip.compress((work / f"{name}.model").read_bytes(), mtime=0))
        (target / f"{name}.out.gz").write_bytes(gzip.compress(arcwise(f"{use} -m {name}.model"), mtime=0))
    (target / "commands.json").write_text(json.dumps({name: use for name, (_, use) in MODELS.items()}, indent=1) + "\n")


if __name__ == "__main__":
    (folder := Path(sys.argv[1])).mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        freeze(folder, Path(scratch))
