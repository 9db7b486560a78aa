"""Whatever a file holds, the readers refuse it with a message or go on to give trees.

The suite runs a few fixed examples. `make fuzz` runs more under AddressSanitizer, with a new ARCWISE_FUZZ_SEED a round.
"""

import copy
import gzip
import os
from contextlib import contextmanager, suppress
from functools import cache
from xml.sax.saxutils import escape

import numpy as np
import pytest
from hypothesis import HealthCheck, event, example, given, note, seed, settings
from hypothesis import strategies as st
from models import DEV, INPUTS, TRAIN, train, word_salad
from trees import heads_of, is_tree, sentences

import arcwise
from arcwise.adaptation.interpolation import interpolate
from arcwise.compat.malt_features import translate_features
from arcwise.compat.malt_formats import find_data_format
from arcwise.errors import DataError, ModelError, UsageError
from arcwise.models.model import load_parser
from arcwise.system import storage
from arcwise.treebank.columns import NAMED

SEED = int(os.environ.get("ARCWISE_FUZZ_SEED", 0))
CLEAN = INPUTS / "clean.conllu"
SALAD = word_salad([1, 2, 9, 30])
SMALL = ["epochs=1", "moves.max_bits=12", "labels.max_bits=12"]
one_of = st.sampled_from


def fuzz(n_examples):
    chosen = settings(max_examples=n_examples * (5 if SEED else 1), suppress_health_check=list(HealthCheck))
    return lambda test: seed(SEED)(chosen(test))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@contextmanager
def may_refuse(*errors):
    try:
        yield
    except errors as error:
        assert "Out of bounds on buffer access" not in str(error)  # the loader reports any IndexError as a bad model
        event("refused")
    else:
        event("accepted")


def assert_trees(parsed, n_sentences=None):
    found = sentences(parsed)
    assert n_sentences in (None, len(found))
    assert all(is_tree(heads_of(rows)) for rows in found)


@cache
def small_model(kind, folder):
    def saved(name):
        small_model(name, folder).save(folder / name)
        return folder / name

    match kind:
        case "tagger":
            return arcwise.train_tagger(DEV, settings=["epochs=1"])
        case "tagging-parser":
            return train(f"malt:fast {' '.join(SMALL)}", DEV, tagger=True)
        case "pipeline":
            return train(f"pipeline parser=malt:fast tagger.epochs=1 tagger.folds=2 {' '.join(SMALL)}", TRAIN)
        case "tokenizer":
            return train("tokenize", TRAIN)
        case "stack":
            return arcwise.stack(DEV, base="mst:fast", guides=["malt:fast"], folds=2, settings=["epochs=1"])
        case "mixture":
            train(f"malt:fast {' '.join(SMALL)}", TRAIN).save(folder / "other")
            return interpolate(saved("malt"), folder / "other")
        case "dmv":
            return arcwise.train("dmv", DEV)
        case "mst":
            return train("mst epochs=1", DEV)
        case "malt":
            return train(f"malt:fast {' '.join(SMALL)}", DEV)
        case "beam":
            return train(f"malt:fast beam=3 system=covington {' '.join(SMALL)}", DEV)


# Treebanks

PIECES = [
    *(b"\t", b"\n", b"\n\n", b"\r", b"\r\n", b" ", b"#", b"_", b"|", b"=", b"%", b"-", b".", b"\0", b"\t" * 70),
    *(b"0", b"1", b"2", b"-1", b"1-2", b"1-9999", b"0.1", b"2.1", b"10001", b"2147483648", b"9" * 30, b"0.5"),
    *(b"\xef\xbb\xbf", b"\xff", b"\xc3", b"\xf0\x9f", b"\xed\xa0\x80", "e\u0301\u0130\U0001f600".encode()),
    *(b"x" * 300, "\u0301".encode() * 600, b"A=b|" * 40, b"HeadProb=", b"# sent_id = ", b"# global.columns = ID\n"),
    *(
        b"<s>",
        b"\n</s>\n",
        b"\n<g/>\n",
        b"#arcwise:H",
        b"\n#arcwise:E\n",
        b"\n#arcwise:S",
        b'""""',
        b"\t_" * 20,
        b"\xe2\x80",
    ),
]
pieces = one_of(PIECES) | st.binary(max_size=6) | st.text(max_size=6).map(str.encode)
SAMPLES = {
    "conllu": [path.read_bytes() for path in (CLEAN, *sorted((INPUTS / "keep").iterdir()))],
    "conllx": [(INPUTS / "same" / name).read_bytes() for name in ("six-columns.conll", "dummy-heads.conll")],
    "malttab": [b"Dogs\tNNS\t2\tnsubj\nbark\tVBP\t0\troot\n\n# note\nGo\tVB\t0\troot\n", b"Dogs\tNNS\nbark\tVBP\n"],
    "mst": [b"Dogs\tbark\nNNS\tVBP\nnsubj\troot\n2\t0\n0.5\t1.0\n\n", b"Dogs\tbark\nNNS\tVBP\n2\t0\n\nGo\nVB\n0\n"],
    "text": [b"Dogs bark at night .\n\nCats do\tnot .\n"],
}


@st.composite
def damaged(draw, original):
    """A few edits, to bytes, whole cells or whole lines; most leave enough intact to get past the first checks."""
    data = original
    for _ in range(draw(st.integers(1, 4))):
        separator = draw(one_of([b"", b"\t", b"\t", b"\n"]))
        units = data.split(separator) if separator else [bytes([byte]) for byte in data]
        at = draw(st.integers(0, len(units)))
        copied = units[draw(st.integers(0, len(units))) :][:1]
        units[at : at + draw(one_of([1, 1, 1, 0, 3, len(units)]))] = draw(one_of([[draw(pieces)], copied, []]))
        data = separator.join(units)
    return data


@pytest.mark.parametrize("input_format", SAMPLES)
@fuzz(60)
@given(data=st.data(), kind=one_of(["malt", "mst", "tagging-parser"]), skip_invalid=st.booleans())
def test_treebanks_to_parse(folder, input_format, data, kind, skip_invalid):
    (folder / "in").write_bytes(data.draw(one_of(SAMPLES[input_format]).flatmap(damaged)))
    output_format = data.draw(one_of([None, None, "conllx", "malttab", "mst"]))
    options = {"input_format": input_format, "output_format": output_format, "skip_invalid": skip_invalid}
    with may_refuse(DataError):
        small_model(kind, folder).parse_files(folder / "in", folder / "out", threads=1, **options)
        if not skip_invalid and not output_format:
            assert_trees(
                arcwise.read(folder / "out", format=input_format if input_format == "malttab" else None).to_conllu()
            )


LAYOUTS = [path.read_bytes() for path in sorted((INPUTS / "layouts").iterdir())]
LAYOUTS += [b"<doc>\n<s>\nDogs\n<g/>\nbark\n</s>\n</doc>\n", b"1\tGo" + b"\t0" * 70 + b"\n"]
NAMES = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PLEMMA PPOS PHEAD PDEPREL"
column_lists = st.lists(one_of(NAMES.split()), unique=True, max_size=8).flatmap(
    lambda names: st.integers(0, 40).flatmap(
        lambda n: st.permutations([*{"FORM": 0, **dict.fromkeys(names)}, *"_" * n])
    )
)


@fuzz(300)
@given(
    content=one_of(LAYOUTS).flatmap(lambda text: damaged(text) | st.just(text)),
    columns=st.none() | one_of(list(NAMED)) | column_lists,
    kind=one_of(["mst", "tagging-parser"]),
    output_format=one_of([None, None, None, "conllu", "conllx", "mst", "raw", "text"]),
    skip=st.booleans(),
)
def test_column_maps(folder, content, columns, kind, output_format, skip):
    (folder / "in").write_bytes(content)
    (folder / "out").unlink(missing_ok=True)
    options = {"columns": columns, "output_format": output_format, "skip_invalid": skip}
    with may_refuse(DataError, UsageError):  # without HEAD, a list's PHEAD is its DEPS, and may be a second one
        model = small_model(kind, folder)
        model.parse_files(folder / "in", folder / "out", threads=1, confidence=kind == "mst", **options)
        if not skip:
            parsed = model(given := arcwise.read(folder / "in", columns=columns))
            assert_trees(parsed.to_conllu(), len(given.sentences))
            assert parsed.text == given.text


PROSE = "\ufeffShe didn't go.\r\n\r\n\u201cSee www.a.org/(b),\u201d a@b.org\u200b \U0001f469\u200d\U0001f680\n".encode()


@fuzz(150)
@given(
    content=damaged(PROSE) | st.lists(pieces).map(b"".join),
    input_format=one_of([None, "raw", "lines"]),
    skip=st.booleans(),
)
@example(content=b"www.a.org is first", input_format="raw", skip=False)
def test_prose(folder, content, input_format, skip):
    (folder / "in").write_bytes(content)
    (folder / "out").unlink(missing_ok=True)
    options = {"input_format": input_format, "skip_invalid": skip, "offsets": True}
    with may_refuse(DataError):
        small_model("pipeline", folder).parse_files(folder / "in", folder / "out", threads=1, **options)
        if not skip and (parsed := (folder / "out").read_bytes().decode()).startswith("# newdoc\n"):
            assert_trees(parsed)
            assert arcwise.read(folder / "out").text.encode() == content


@fuzz(40)
@given(content=one_of(SAMPLES["conllu"]).flatmap(damaged), misc=pieces)
def test_treebanks_as_text(folder, content, misc):
    (folder / "in").write_bytes(content.replace(b"SpaceAfter=No", b"SpacesAfter=\\u" + misc, 1))
    with may_refuse(DataError):
        doc = arcwise.read(folder / "in")
        assert all(0 <= word.start <= word.end <= len(doc.text) for word in doc.words)
        assert arcwise.train("tokenize", doc, settings=["epochs=1"], threads=1)("a b").text == "a b"


@fuzz(40)
@given(content=damaged(gzip.compress(CLEAN.read_bytes(), mtime=0)))
def test_compressed_treebanks(folder, content):
    (folder / "in.gz").write_bytes(content)
    with may_refuse(DataError):
        small_model("malt", folder).parse_files(folder / "in.gz", folder / "out", threads=1)
        assert_trees((folder / "out").read_text())


@fuzz(30)
@given(content=damaged(CLEAN.read_bytes()), kind=one_of(["malt:fast", "mst:fast"]), skip_invalid=st.booleans())
def test_treebanks_to_train_on_and_score(folder, content, kind, skip_invalid):
    (folder / "in").write_bytes(content)
    with suppress(DataError):
        assert 0 <= arcwise.evaluate(CLEAN, folder / "in").systems[0]["LAS"] <= 100
    with may_refuse(DataError):
        model = train(f"{kind} epochs=1", folder / "in", skip_invalid=skip_invalid, threads=1)
        assert_trees(model.parse(CLEAN.read_text()))


# Models

KINDS = ["malt", "beam", "mst", "tokenizer", "tagger", "tagging-parser", "stack", "mixture", "dmv"]
ODD_VALUES = [None, True, False, 0, 1, -1, 2, 255, 4097, 2**31 - 1, 2**31, 2**64, 0.5, 1e38, float("nan"), float("inf")]
ODD_VALUES += ["", "x", "_", "a\tb\n", "\ud800", "malt", "mst", "dmv", "mixture", [], [[]], {}]


@cache
def stored(kind, folder):
    small_model(kind, folder).save(folder / "sound")
    return storage.read(folder / "sound"), (folder / "sound").read_bytes()


def places(component):
    """Each mapping and key that holds a value, an array or a part. The record of the settings reaches no kernel."""
    yield vars(component), "kind"
    for mapping in (component.meta, component.arrays, component.parts):
        yield from ((mapping, name) for name in mapping if name != "settings")
    for part in component.parts.values():
        yield from places(part)


def forged(draw, value, root):
    if isinstance(value, storage.Component):
        parts = [mapping[name] for mapping, name in places(root) if isinstance(mapping[name], storage.Component)]
        return copy.deepcopy(parts[draw(st.integers(0, len(parts) - 1))])
    if isinstance(value, np.ndarray):
        flat, random = value.reshape(-1), np.random.default_rng(draw(st.integers(0, 99)))
        noise = np.frombuffer(random.bytes(value.nbytes), value.dtype).reshape(value.shape)
        extreme = np.full(value.shape, draw(one_of([-(2**31), -(2**15), -128, -1, 0, 127, 2**15 - 1, 2**31 - 1])))
        resized = np.resize(flat, draw(one_of([0, 1, 64, flat.size // 2, flat.size + 1, flat.size * 2])))
        options = [noise, extreme.astype(value.dtype), resized, value[..., :-1], value[None], value.astype(np.int64)]
        return options[draw(st.integers(0, len(options) - 1))]
    if isinstance(value, list | dict) and value and draw(st.integers(0, 3)):
        key = draw(one_of(list(value) if isinstance(value, dict) else range(len(value))))
        value = copy.copy(value)
        value[key] = forged(draw, value[key], root)
        return value
    if isinstance(value, list) and draw(st.booleans()):
        return draw(one_of([value[:1], value[:-1], value[::-1], value * 2]))
    return draw(one_of(ODD_VALUES))


def use(kind, path):
    with may_refuse(ModelError, DataError, UsageError):  # a sound model may not know the tags, or want a guide's file
        if kind == "tokenizer":
            assert arcwise.load(path)(PROSE.decode(), threads=1).text == PROSE.decode()
        elif kind == "tagger":
            assert len(sentences(arcwise.load_tagger(path).tag(SALAD, threads=1))) == 4
        else:
            retag = {"retag": True} if kind == "tagging-parser" else {}
            assert_trees(load_parser(path).parse(SALAD, threads=1, **retag), 4)


@pytest.mark.parametrize("kind", KINDS)
@fuzz(25)
@given(data=st.data())
def test_models_with_a_right_checksum(folder, kind, data):
    component = copy.deepcopy(stored(kind, folder)[0])
    for _ in range(data.draw(one_of([1, 1, 2]))):
        choices = list(places(component))
        mapping, name = choices[data.draw(one_of(range(len(choices))))]
        mapping[name] = forged(data.draw, mapping[name], component)
        note(f"{name} = {mapping[name]!r:.300}")
    storage.save(component, folder / "forged")
    use(kind, folder / "forged")


@fuzz(60)
@given(data=st.data())
def test_damaged_model_files(folder, data):
    sound = stored("malt", folder)[1]
    at = data.draw(st.integers(0, 40) | st.integers(0, len(sound)))
    (folder / "damaged").write_bytes(sound[:at] + data.draw(pieces) + sound[at + data.draw(one_of([0, 1, 4, 10**9])) :])
    with may_refuse(ModelError):
        assert arcwise.load(folder / "damaged").parse(SALAD) == small_model("malt", folder).parse(SALAD)


# Feature templates

STEPS = "+1 -1 +99 -99 .head .ldep .rdep .ldep2 .rdep2 .inner .outer .ledge .redge .ldesc .rdesc .pldesc .prdesc .lsib"
STEPS += " .rsib .anc .panc .below .after .via_feats .via_form"
VALUES = "form lemma upos xpos feats feats[Number] feats[*] prefix3 suffix99 shape xpos:prefix2 lemma:suffix3:prefix1"
VALUES += " feats:split xpos:split[N%3A] position"
TREE_VALUES = " label llabels rlabels lvalency rvalency valency"
STATE = "s0 s1 s99 b0 b1 b99 t0 t2 n0 n3 w0 w9 l0 l5 r0 r5"
SYSTEMS = ["arc-eager", "covington", "2-planar"]


def joined(pattern, *parts):
    return st.builds(pattern.format, *parts)


def templates(starts, *, has_tree):
    steps = one_of(STEPS.split() if has_tree else ["+1", "-1", "+99", "-99", ".via_form"])
    word = joined("{}{}", one_of([*starts.split(), "root", "last"]), st.lists(steps, max_size=3).map("".join))
    value = joined("{}.{}", word, one_of((VALUES + TREE_VALUES * has_tree).split()))
    bounds = st.sets(one_of([0, 1, 2, 5, 99, 10_000]), min_size=1).map(lambda found: ",".join(map(str, sorted(found))))
    atom = st.one_of(
        value,
        joined("{}({},{})", one_of(["direction", "distance", "agreement", *["arc"] * has_tree]), word, word),
        joined("{}({},{})", one_of(["agree", "equal"]), value, value),
        joined("between({},{},{})", word, word, one_of(["NOUN", "*", "#0", "#19"]) | joined("{}.upos", word)),
        joined("gap({},{},{})", word, word, bounds),
        joined("bins({}.position,{})", word, bounds),
        joined("exists({})", word),
    )
    template = st.lists(atom, min_size=1, max_size=3).map(" ".join)
    mistyped = template.map(str.encode).flatmap(damaged).map(lambda text: text.decode(errors="replace"))
    return st.lists(template, min_size=1, max_size=2) | st.lists(mistyped, min_size=1, max_size=1)


def score_with(kind, overrides):
    model = arcwise.train(kind, CLEAN, config="fast", settings={"epochs": 1, **overrides}, threads=1)
    assert_trees(model.parse(CLEAN.read_text()))


@pytest.mark.parametrize(
    ("kind", "key", "starts"),
    [("malt", "moves", STATE), ("malt", "labels", f"h d {STATE}"), ("mst", "arcs", "h d"), ("mst", "labels", "h d")],
)
@fuzz(20)
@given(data=st.data())
def test_templates(kind, key, starts, data):
    overrides = {f"{key}.features": data.draw(templates(starts, has_tree=key != "arcs"))}
    if kind == "malt":
        overrides["system"] = data.draw(one_of(SYSTEMS))
    with may_refuse(UsageError):
        score_with(kind, overrides)


# MaltParser's feature XML

malt_words = st.recursive(
    joined("{}[{}]", one_of(["Stack", "Input"]), one_of([0, 1, 3, 99])),
    lambda word: joined(
        "{}({})", one_of(["head", "ldep", "rdep2", "lsib", "rsib", "anc", "pldesc", "rdesc", "pred", "succ"]), word
    ),
    max_leaves=3,
)
malt_columns = joined("InputColumn({}, {})", one_of(["FORM", "POSTAG", "FEATS", "ID"]), malt_words)
malt_features = st.recursive(
    st.one_of(
        malt_columns,
        joined("OutputColumn(DEPREL, {})", malt_words),
        joined("InputArc(FEATS, {}, {})", malt_words, malt_words),
        joined("InputArcDir(LEMMA, {})", malt_words),
        joined("Distance({}, {}, 0|1|2|5)", malt_words, malt_words),
        joined("NumOf({}, LDEPS, 0|1|2)", malt_words),
        joined("{}({}, {})", one_of(["Prefix", "Suffix"]), malt_columns, st.integers(0, 99)),
        joined("Split({}, {})", malt_columns, one_of([r"\|", r"_|\.", "é", "%"])),
    ),
    lambda feature: joined("Merge({}, {})", feature, feature),
    max_leaves=3,
)


@fuzz(60)
@given(data=st.data(), features=st.lists(malt_features, min_size=1, max_size=3), is_libsvm=st.booleans())
def test_feature_xml(folder, data, features, is_libsvm):
    elements = "".join(f"<feature>{escape(feature)}</feature>\n" for feature in features)
    xml = f"<featuremodels>\n<featuremodel name='m'>\n{elements}</featuremodel>\n</featuremodels>".encode()
    (folder / "features.xml").write_bytes(data.draw(st.just(xml) | damaged(xml)))
    algorithm = data.draw(one_of(["nivreeager", "nivrestandard", "stacklazy"]))
    with may_refuse(UsageError):
        columns = find_data_format("conllx").columns
        moves, labels = translate_features(str(folder / "features.xml"), algorithm, columns, {}, is_libsvm=is_libsvm)
        score_with("malt", {"moves.features": moves, "labels.features": labels})
