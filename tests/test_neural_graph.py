"""The neural graph parsers, on networks small enough to train in seconds."""

import random
import subprocess
import sys
from functools import cache, partial

import numpy as np
import pytest
from encoders import make_encoder
from models import DEV, TEST, TRAIN, blanked, count_refused, las, model_bytes, syntax, train, with_columns, word_salad
from trees import heads_of, is_tree, sentences

import arcwise
from arcwise.errors import DataError, UsageError
from arcwise.system import storage
from arcwise.system.config import to_yaml
from arcwise.training.recipes import Recipe

torch, transformers, tokenizers, _ = map(pytest.importorskip, ["torch", "transformers", "tokenizers", "onnxruntime"])

SMALL = "device=cpu scorer.arcs=32 scorer.labels=16"
BILSTM = f"mst:neural {SMALL} epochs=25 rate=0.01 network.hidden=32 network.embedding=32"

trained = cache(partial(train, threads=1))


@pytest.fixture(scope="module")
def transformer(tmp_path_factory):
    folder = make_encoder(tmp_path_factory.mktemp("encoder"), "bert")
    return f"mst:transformer {SMALL} epochs=30 rate=0.01 encoder_rate=0.005 encoder={folder}"


@pytest.fixture(params=["bilstm", "transformer"])
def spec(request, transformer):
    return BILSTM if request.param == "bilstm" else transformer


def test_it_learns_without_reading_the_old_syntax(spec):
    text = TRAIN.read_text()
    assert trained(spec).kind == "mst"
    assert las(text, trained(spec).parse(blanked(text, 6, 7))) > 75


def test_any_words_get_a_tree(spec):
    odd = "".join(f"1\t{form}\t_\tNOUN\t_\t_\n\n" for form in ["\u200b", "x" * 5000, "a b", "[SEP]", "語"])
    parsed = sentences(trained(spec).parse(odd + word_salad([*range(1, 40), 10_000])))
    assert len(parsed) == 45
    for rows in parsed:
        assert is_tree(heads_of(rows), single_root=True)
        assert all((row[6] == "0") == (row[7] == "root") for row in rows)


def test_no_bit_of_a_sentences_vectors_depends_on_its_batch(spec):
    parser = trained(spec).stages[-1]
    text = word_salad(random.Random(1).choices(range(1, 40), k=300))

    def vectors(text):
        return np.hstack(list(parser.runtime.vectors(parser.layout.extract(arcwise.Doc.from_conllu(text))).values()))

    assert np.array_equal(vectors(text), np.vstack([vectors(block + "\n") for block in text.split("\n\n")[:-1]]))
    assert trained(spec).parse(text * 4, threads=3) == trained(spec).parse(text, threads=1) * 4


@pytest.mark.parametrize("architecture", ["bilstm", "bert", "xlm-roberta"])
def test_onnx_computes_what_pytorch_does(architecture, tmp_path):
    from arcwise.learning.job import Job
    from arcwise.neural.bilstm_layers import BiLstmEncoder
    from arcwise.neural.minibatch import Minibatch
    from arcwise.neural.network import Network, Projection
    from arcwise.neural.pretrained import PretrainedEncoder
    from arcwise.neural.runtime import Runtime
    from arcwise.treebank import read_trees

    torch.manual_seed(0)
    job = Job(arcwise.Doc.of_trees(read_trees(TRAIN)))
    layout = job.new_layout()
    if architecture == "bilstm":
        encoder = BiLstmEncoder(Recipe.of("mst", "neural").last.settings.network, layout, job)
        for weight in encoder.parameters():
            weight.data *= 3  # untrained values would be too small for bytes
    else:
        encoder = PretrainedEncoder(str(make_encoder(tmp_path, architecture)), 1)
    projections = {"one": Projection(encoder.width, 16, rectified=True), "two": Projection(encoder.width, 16, second=8)}
    network = Network(encoder, projections, 0.5).eval()
    words = layout.extract(arcwise.Doc.from_conllu(word_salad([3, 1, 70, 12])))
    encoder.read(words)
    batch = Minibatch(words, np.arange(4), torch.device("cpu"))
    is_token = np.arange(72) < batch.lengths[:, None] + 2
    found = Runtime(network.export(), layout, list(projections)).vectors(words)
    for name, padded in network(batch).items():
        expected = padded.detach().numpy()[is_token]
        assert np.abs(found[name] - expected).mean() < 0.08 * expected.std(axis=0).mean()


def test_a_saved_model_parses_the_same_without_pytorch(spec, tmp_path):
    saved = model_bytes(trained(spec), tmp_path)
    assert model_bytes(arcwise.load(tmp_path / "saved.model"), tmp_path) == saved
    result = run_without(["torch", "transformers"], "parse", TEST, "-m", tmp_path / "saved.model")
    assert result.stdout == trained(spec).parse(TEST.read_text())


def run_without(modules, *arguments):
    code = f"import sys; sys.modules.update(dict.fromkeys({modules})); from arcwise.cli.main import main; main()"
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)


def test_a_missing_extra_gives_the_install_command(tmp_path):
    trained(BILSTM).save(tmp_path / "model")
    parsing = run_without(["onnxruntime"], "parse", TEST, "-m", tmp_path / "model")
    training = run_without(["torch"], "mst", "train", TRAIN, "-c", "neural", "-m", tmp_path / "new")
    assert parsing.returncode == training.returncode == 1
    assert "'.[onnx]'" in parsing.stderr
    assert "'.[neural]'" in training.stderr


def test_the_seed_alone_decides_the_model(tmp_path):
    first, again, other = (
        model_bytes(train(f"{BILSTM} epochs=2", dev=DEV, seed=seed, threads=threads), tmp_path)
        for seed, threads in [(1, 1), (1, 2), (2, 1)]
    )
    assert first == again != other


def test_confidence_k_best_and_given_arcs(spec):
    model, text = trained(spec), TEST.read_text()
    ranked = model.parse(text, k_best=3, confidence=True)
    assert syntax(ranked)[::3] == syntax(model.parse(text))
    assert all(len({str(tree) for tree in syntax(ranked)[i : i + 3]}) == 3 for i in range(0, 45, 3))
    assert all("HeadProb=" in row[9] for rows in sentences(ranked) for row in rows)
    chain = with_columns(text, lambda row: [*row[:6], str(int(row[0]) - 1), "_", *row[8:]])
    assert all(heads_of(rows) == list(range(len(rows))) for rows in sentences(model.parse(chain, keep_arcs=True)))


def test_partly_annotated_trees(tmp_path):
    chance = random.Random(0)
    text = with_columns(
        TRAIN.read_text(),
        lambda row: [*row[:6], *(cell if chance.random() < 0.7 else "_" for cell in row[6:8]), *row[8:]],
    )
    (tmp_path / "partial.conllu").write_text(text)
    assert las(TRAIN.read_text(), train(BILSTM, tmp_path / "partial.conllu").parse(text)) > 70


def test_a_transformer_tags_bare_words_and_keeps_given_tags(transformer):
    text = TRAIN.read_text()
    parsed = trained(transformer).parse(blanked(text, 2, 3, 4, 5, 6, 7))
    gold, found = (np.array([row[3:6] for rows in sentences(each) for row in rows]) for each in (text, parsed))
    assert (gold == found).mean(axis=0).min() > 0.8
    assert syntax(parsed) == syntax(trained(transformer).parse(text))
    odd = with_columns(text, lambda row: [*row[:3], "MINE", *row[4:]])
    assert {row[3] for rows in sentences(trained(transformer).parse(odd)) for row in rows} == {"MINE"}


def test_the_bilstm_learns_to_follow_a_guide(tmp_path):
    guide = tmp_path / "guide"
    guide.write_text(TRAIN.read_text().replace("\tdet\t", "\tdep\t"))
    model = arcwise.stack(TRAIN, "mst:neural", guide_files=[guide], settings=[*BILSTM.split()[1:], "guide_dropout=0"])
    model.parse_files(TEST, tmp_path / "out", guide_files=[TEST])
    text = TEST.read_text()
    assert las(text, (tmp_path / "out").read_text()) > las(text, trained(BILSTM).parse(text)) + 5


def test_pretrained_vectors_reach_words_that_training_never_saw(tmp_path):
    (tmp_path / "words.vec").write_text("\ufeff4 2\r\nthe 1 0 \r\nZork 0 1 \r\nnew york 1 1 \r\nzork 9 9 \r\n")
    parser = train(f"{BILSTM} epochs=1 network.vectors={tmp_path / 'words.vec'}").stages[-1]
    words = parser.layout.extract(
        arcwise.Doc.from_conllu("1\tzork\t_\tX\t_\t_\n2\tNew York\t_\tX\t_\t_\n3\tzark\t_\tX\t_\t_\n")
    )
    encoder = parser.runtime.encoder
    rows = encoder.inputs.rows(words)[:, 0]
    assert (rows > 0).tolist() == [True, True, False]
    assert not np.array_equal(*encoder.table[rows[:2]])


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"a 1 2\nb 1\n", "line 2"), (b"a 1 nan\n", "line 1"), (b"1 2\na \xff\x00", "not binary"), (b"", "no word")],
)
def test_bad_vectors_are_refused(content, message, tmp_path):
    (tmp_path / "bad.vec").write_bytes(content)
    with pytest.raises(DataError, match=f"bad.vec.*{message}"):
        train(f"{BILSTM} network.vectors={tmp_path / 'bad.vec'}")


def test_bad_devices_and_encoders_are_refused(tmp_path):
    for device in "abacus", "cuda:99":
        with pytest.raises(UsageError, match=device):
            train(f"{BILSTM} device={device}")
    with pytest.raises(UsageError, match="cannot load the encoder"):
        train(f"mst:transformer encoder={tmp_path}")
    transformers.GPT2Config().save_pretrained(tmp_path)
    with pytest.raises(UsageError, match="of type gpt2"):
        train(f"mst:transformer encoder={tmp_path}")


@pytest.mark.parametrize("preset", ["neural", "transformer"])
def test_printed_settings_read_back(preset, tmp_path):
    settings = Recipe.of("mst", preset, ["epochs=3"]).last.settings
    (tmp_path / "mine.yaml").write_text(to_yaml(settings))
    assert Recipe.of("mst", tmp_path / "mine.yaml").last.settings == settings


def components(component):
    yield component
    for part in component.parts.values():
        yield from components(part)


def test_a_forged_model_is_refused_or_still_gives_trees(spec, tmp_path):
    model_bytes(trained(spec), tmp_path)
    component = storage.read(tmp_path / "saved.model")
    text, n_refused = word_salad([1, 2, 30]), 0
    for part in components(component.parts["parser"].parts["stage"]):
        changes = [(part.arrays, name, array[:-1]) for name, array in part.arrays.items()]
        changes += [
            (part.arrays, name, np.full(array.shape, np.nan, np.float32)) for name, array in part.arrays.items()
        ]
        changes += [(part.meta, name, wrong) for name in part.meta for wrong in [None, -1, 1e38, "x", []]]
        n_refused += count_refused(component, changes, text, tmp_path)
    assert n_refused > 100


@pytest.fixture(params=["mst", "malt", "transformer"])
def any_spec(request, transformer):
    malt = "malt:neural device=cpu rate=0.01 network.hidden=32 network.embedding=32"
    return {"mst": BILSTM, "malt": malt, "transformer": transformer}[request.param]


def test_weights_decide_between_files_that_disagree(any_spec, tmp_path):
    text = TRAIN.read_text()
    (tmp_path / "other.conllu").write_text(text.replace("\tdet\t", "\tother\t"))
    for weights, winner, loser in ([2, 0.2], "det", "other"), ([0.2, 2], "other", "det"):
        model = train(f"{any_spec} epochs=4", [TRAIN, tmp_path / "other.conllu"], weights=weights, threads=1)
        parsed = model.parse(text)
        assert parsed.count(f"\t{winner}\t") > 10 * parsed.count(f"\t{loser}\t")


def test_an_epoch_may_draw_no_sentence(any_spec):
    model = train(f"{any_spec} epochs=2", weights=[1e-9], threads=1)
    assert all(is_tree(heads_of(rows)) for rows in sentences(model.parse(TEST.read_text())))


def test_a_tokenizer_in_python_is_refused(tmp_path):
    folder = make_encoder(tmp_path / "encoder", "roberta")
    for path in folder.glob("tokenizer*"):
        path.unlink()
    (tmp_path / "vocabulary").write_text("a 1\nb 1\n")
    (tmp_path / "merges").write_text("a b 1\n")
    transformers.PhobertTokenizer(str(tmp_path / "vocabulary"), str(tmp_path / "merges")).save_pretrained(folder)
    with pytest.raises(UsageError, match=r"Python code \(PhobertTokenizer\)"):
        train(f"mst:transformer {SMALL} encoder={folder}")


@pytest.mark.parametrize(
    ("module", "library", "switch"),
    [
        ("onnx_graph", "onnxruntime", "ORT_DISABLE_TELEMETRY"),
        ("pretrained", "transformers", "HF_HUB_DISABLE_TELEMETRY"),
    ],
)
def test_telemetry_is_off_before_a_library_loads(module, library, switch):
    """The process ends as the import begins, so that not even a failure sends anything."""
    code = f"""
import os, sys
os.environ.pop("{switch}", None)
def watch(event, arguments):
    if event == "import" and arguments[0] == "{library}":
        print(os.environ.get("{switch}"), flush=True)
        os._exit(0)
sys.addaudithook(watch)
import arcwise.neural.{module}, {library}
"""
    assert subprocess.check_output([sys.executable, "-c", code]) == b"1\n"
