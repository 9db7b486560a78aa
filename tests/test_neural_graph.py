"""The neural graph parsers, on networks small enough to train in seconds."""

import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import numpy as np
import pytest
from encoders import make_encoder
from models import (
    DEV,
    TEST,
    TRAIN,
    Messages,
    blanked,
    count_refused,
    las,
    model_bytes,
    syntax,
    train,
    with_columns,
    word_salad,
)
from trees import heads_of, is_tree, sentences

import arcwise
from arcwise.adaptation.fine_tuning import fine_tune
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


def stored_and_live(encoder, layout, text):
    """A network's vectors as a model computes them, as the stored network does in PyTorch, and as it learned them."""
    from arcwise.neural.minibatch import Minibatch
    from arcwise.neural.network import Network, rectified
    from arcwise.neural.runtime import Runtime

    layers = [*rectified(encoder.width, 16, 0.5), torch.nn.Linear(16, 8)]
    network = Network(encoder, {"one": torch.nn.Sequential(*layers)}, 0.5).eval()
    words = layout.extract(arcwise.Doc.from_conllu(text))
    encoder.read(words)
    batch = Minibatch(words, np.arange(words.n_sentences), torch.device("cpu"))
    runtime = Runtime(network.export(), layout, ["one"])
    live = batch.tokens(network(batch)["one"]).detach().numpy()
    return runtime.vectors(words)["one"], runtime.vectors(words, "cpu:0")["one"], live


@pytest.mark.parametrize("architecture", ["bilstm", "xlm-roberta", "modernbert"])
def test_a_stored_network_computes_what_it_learned(architecture, tmp_path):
    from arcwise.features import Layout, Lexicon
    from arcwise.neural.bilstm_layers import BiLstmEncoder
    from arcwise.neural.pretrained import PretrainedEncoder

    torch.manual_seed(0)
    doc = arcwise.read(TRAIN)
    layout = Layout(Lexicon.collect(doc))
    if architecture == "bilstm":
        settings = Recipe.of("mst", "neural").last.settings.network
        encoder = BiLstmEncoder.for_training(settings, layout, doc, None, None)
        for weight in encoder.parameters():
            weight.data *= 3  # untrained values would be too small for bytes
    else:
        special = dict.fromkeys(("cls_token_id", "sep_token_id", "bos_token_id", "eos_token_id"), 0)
        encoder = PretrainedEncoder.named(str(make_encoder(tmp_path, architecture, local_attention=8, **special)))
        for name, weight in encoder.named_parameters():
            if name.lower().endswith("norm.bias"):
                weight.data[5] = 8  # an outlying channel, as large encoders have
        encoder.try_out(doc.batch, Messages(), architecture, wants_int8=True)
        assert encoder.is_int8
    *found, live = stored_and_live(encoder, layout, word_salad([3, 1, 70, 12]))
    assert all(np.abs(own - live).mean() < 0.15 * live.std(axis=0).mean() for own in found)


def test_an_encoder_that_int8_distorts_stays_in_float(transformer, monkeypatch):
    monkeypatch.setattr("arcwise.neural.pretrained.MOST_DISTORTION", 0)
    model = train(f"{transformer} epochs=1", progress=(messages := Messages()))
    assert any("will be in float" in note for note in messages.notes)
    layers = model.stages[-1].runtime.component.parts["encoder"].parts["layers"].parts.values()
    assert {layer.arrays["weight"].dtype for layer in layers} == {np.dtype(np.float32)}


def test_another_device_takes_the_blocks_of_all_threads_together(spec, monkeypatch):
    from arcwise.neural.devices import DeviceRuntime

    together, sizes = DeviceRuntime._run_together, []

    def run_slowly(runtime, blocks):
        sizes.append(len(blocks))
        time.sleep(0.5 * (len(sizes) == 1))
        return together(runtime, blocks)

    monkeypatch.setattr(DeviceRuntime, "_run_together", run_slowly)
    texts, model = [path.read_text() for path in (TRAIN, DEV, TEST, TRAIN)], trained(spec)
    with ThreadPoolExecutor(4) as pool:
        parses = list(pool.map(partial(model.parse, device="cpu:0"), texts))
    assert sum(sizes) == 4 > len(sizes)
    assert all(las(model.parse(text), parsed) > 90 for text, parsed in zip(texts, parses, strict=True))


def test_a_device_is_refused_if_it_is_absent_or_the_model_is_linear():
    with pytest.raises(UsageError, match="cuda:99"):
        trained(BILSTM).parse(TEST.read_text(), device="cuda:99")
    with pytest.raises(UsageError, match="is linear"):
        trained("malt:fast").parse(TEST.read_text(), device="cuda")


def test_a_saved_model_parses_the_same_without_pytorch(spec, tmp_path):
    saved = model_bytes(trained(spec), tmp_path)
    assert model_bytes(arcwise.load(tmp_path / "saved.model"), tmp_path) == saved
    result = run_without(
        ["torch", "transformers", *["onnxruntime"] * (spec == BILSTM)], "parse", TEST, "-m", tmp_path / "saved.model"
    )
    assert result.stdout == trained(spec).parse(TEST.read_text())


def run_without(modules, *arguments):
    code = f"import sys; sys.modules.update(dict.fromkeys({modules})); from arcwise.cli.main import main; main()"
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)


def test_a_missing_extra_gives_the_install_command(transformer, tmp_path):
    trained(transformer).save(tmp_path / "model")
    parsing = run_without(["onnxruntime"], "parse", TEST, "-m", tmp_path / "model")
    training = run_without(["torch"], "mst", "train", TRAIN, "-c", "neural", "-m", tmp_path / "new")
    assert parsing.returncode == training.returncode == 1
    assert "'.[onnx]'" in parsing.stderr
    assert "'.[neural]'" in training.stderr


def test_the_seed_decides_the_model(tmp_path):
    first, again, other = (
        model_bytes(train(f"{BILSTM} epochs=2", dev=DEV, seed=seed, threads=threads), tmp_path)
        for seed, threads in [(1, 2), (1, 2), (2, 2)]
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
    model = arcwise.stack(
        TRAIN,
        "mst:neural",
        guide_files=[guide],
        settings=[*BILSTM.split()[1:], "guide_dropout=0", "network.affixes=[]"],
    )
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
    with pytest.raises(UsageError, match="no cut 'sufix2'"):
        train(f"{BILSTM} network.affixes=[sufix2]")


@pytest.mark.parametrize("preset", ["neural", "transformer"])
def test_printed_settings_read_back(preset, tmp_path):
    settings = Recipe.of("mst", preset, ["epochs=3"]).last.settings
    (tmp_path / "mine.yaml").write_text(to_yaml(settings))
    assert Recipe.of("mst", tmp_path / "mine.yaml").last.settings == settings


def components(component):
    yield component
    for part in list(component.parts.values())[: 1 if component.kind == "layers" else None]:
        yield from components(part)


def test_a_forged_model_is_refused_or_still_gives_trees(spec, tmp_path):
    model_bytes(trained(spec), tmp_path)
    component = storage.read(tmp_path / "saved.model")
    text, n_refused = word_salad([1, 2, 30]), 0
    for part in components(component.parts["parser"].parts["stage"]):
        arrays = list(part.arrays.items())[:8]
        changes = [(part.arrays, name, np.atleast_1d(array)[:-1]) for name, array in arrays]
        changes += [(part.arrays, name, np.full(array.shape, np.nan, np.float32)) for name, array in arrays]
        changes += [(part.meta, name, wrong) for name in part.meta for wrong in [None, -1, 1e38, "x", []]]
        n_refused += count_refused(component, changes, text, tmp_path)
    assert n_refused > 100


@pytest.mark.parametrize(
    "node",
    [["Loop", [], ["x"], {"body": {"nodes": []}}], ["Gelu", ["embedded"], ["x"], {"domain": "com.microsoft"}], "x"],
)
def test_a_graph_may_hold_only_plain_standard_nodes(transformer, node, tmp_path):
    model_bytes(trained(transformer), tmp_path)
    component = storage.read(tmp_path / "saved.model")
    graph = next(part for part in components(component) if part.kind == "graph")
    assert count_refused(component, [(graph.meta, "nodes", [*graph.meta["nodes"], node])], "", tmp_path) == 1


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


def test_fine_tuning_starts_from_the_old_weights_and_learns_new_labels_and_tags(any_spec, tmp_path):
    (old := trained(f"{any_spec} tagging=true" + " epochs=25" * any_spec.startswith("malt"))).save(tmp_path / "old")
    new = DEV.read_text().replace("\tdet\t", "\tarticle\t").replace("\tDET\t", "\tART\t")
    (tmp_path / "new.conllu").write_text(new)
    still = fine_tune(
        tmp_path / "old",
        TRAIN,
        settings=["epochs=1", "rate=1e-9", *["encoder_rate=1e-9"] * ("transformer" in any_spec)],
    )
    words = blanked(TRAIN.read_text(), 2, 3, 4, 5)
    before, after = (
        np.array([row[2:8] for rows in sentences(model.parse(words)) for row in rows]) for model in (old, still)
    )
    assert (before == after).mean(axis=0).min() > 0.95
    parsed = fine_tune(tmp_path / "old", tmp_path / "new.conllu", settings=["epochs=60"]).parse(new, retag=True)
    assert min(parsed.count("\tarticle\t"), parsed.count("\tART\t")) > 0.8 * new.count("\tART\t")
    with pytest.raises(UsageError, match=r"cannot change the setting tags\.width"):
        fine_tune(tmp_path / "old", TRAIN, settings=["tags.width=9"])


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
