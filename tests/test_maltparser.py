import zipfile
from pathlib import Path

import pytest

import arcwise
from arcwise.compat.malt_options import ALGORITHMS, read_options
from arcwise.compat.maltparser import malt_settings
from arcwise.progress import SILENT

DATA = Path(__file__).parent.parent / "data"
TRAIN, TEST = DATA / "sample-train.conllu", DATA / "sample-test.conllu"
CROSSING = "".join(
    f"{i}\t{form}\t_\tX\tX\t_\t{head}\t{label}\t_\t_\n"
    for i, (form, head, label) in enumerate([("é", 3, "a"), ("b", 0, "ROOT"), ("c", 2, "b"), ("d", 2, "c")], 1)
)


def rows(text):
    return [line.split("\t") for line in text.splitlines() if line.partition("\t")[0].isdigit()]


def las(text):
    pairs = list(zip(rows(text), rows(TEST.read_text()), strict=True))
    return sum(found[6:8] == gold[6:8] for found, gold in pairs) / len(pairs)


@pytest.fixture
def malt(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(line, *more, status=0, input=None):
        result = run("maltparser", *line.split(), *more, input=input)
        assert result.exit_code == status, result.stderr
        return result

    return invoke


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_learns_and_parses(malt, algorithm):
    malt(f"-c my -m learn -a {algorithm} -if conllu -i", TRAIN)
    assert arcwise.load("my.mco").settings["system"] == ALGORITHMS[algorithm]
    assert las(malt("-c my", input=TEST.read_bytes()).stdout) > 0.6


def test_the_calls_of_nltk(malt, tmp_path):
    sentences = [rows(text) for text in TRAIN.read_text().strip().split("\n\n")]
    Path("train").write_text("\n".join("".join("\t".join(row) + "\n" for row in words) for words in sentences))
    malt("-m learn -i train -c", tmp_path / "malt_temp.mco")
    tagged = ["".join(f"{r[0]}\t{r[1]}\t_\t{r[4]}\t{r[4]}\t_\t0\ta\t_\t_\n" for r in words) for words in sentences[:3]]
    Path("malt_input.conll.x").write_text("".join(text + "\n\n" for text in tagged))
    Path("malt_output.conll.x").touch()
    malt("-c malt_temp.mco -i malt_input.conll.x -o malt_output.conll.x -m parse")
    graphs = [rows(text) for text in Path("malt_output.conll.x").read_text().split("\n\n")]
    assert [len(graph) for graph in graphs[:3]] == [len(words) for words in sentences[:3]]
    assert all(len(row) == 10 for graph in graphs for row in graph)
    assert [sum(row[6] == "0" for row in graph) for graph in graphs[:3]] == [1, 1, 1]


def test_a_model_remembers_its_format_and_character_sets(malt):
    Path("in").write_text(CROSSING, "latin-1")
    Path("models").mkdir()
    malt("-m convert -i in -ic ISO-8859-1 -of malttab -oc ISO-8859-1 -o tab")
    malt("-c my -w models -m learn -i tab -if malttab -ic ISO-8859-1 -oc UTF-16 -a stacklazy -nr false")
    assert malt("-c my -w models -i tab").stdout_bytes.decode("utf-16") == Path("tab").read_text("latin-1")
    assert len(rows(malt("-c my -w models -i tab -of conllx -oc UTF-8").stdout)[0]) == 10
    assert "system: swap-lazy" in malt("-c my -w models -m info").stdout


def test_the_default_root_label(malt):
    malt("-c my -m learn -nr false -grl null -i", TRAIN)
    assert {row[7] for row in rows(malt("-c my -i", TEST).stdout) if row[6] == "0"} == {"null"}


def test_proj_and_deproj(malt):
    lifted = malt("-c p -m proj -pp head", input=CROSSING).stdout
    assert rows(lifted)[0][6:8] == ["2", "a|b"]
    assert rows(malt("-c p -m deproj", input=lifted).stdout) == rows(CROSSING)
    assert "marking_strategy: head" in malt("-c p -m info").stdout
    assert "holds no parser" in malt("-c p -m parse", status=1).stderr


def test_the_command_line_outranks_the_option_file(tmp_path):
    path = tmp_path / "options.xml"
    path.write_text(
        '\ufeff<experiment><optioncontainer><optiongroup groupname="config"><option name="name" value="a"/>'
        '<option name="flowchart" value="learn"/></optiongroup></optioncontainer><optioncontainer/></experiment>'
    )
    given = read_options(["-f", str(path), "--name=b", "--nivre-allow_root=FALSE", "-llo", "-s_4", "-k", "-1"])
    assert given == {"f": str(path), "c": "b", "m": "learn", "nr": "false", "lo": "-s_4", "k": "-1"}


@pytest.mark.parametrize(
    ("line", "settings"),
    [
        ("", {"system": "arc-eager"}),
        ("-ne true -nt true", {"system": "arc-eager", "allow_reduce": True, "single_root": True}),
        ("-a covnonproj -cs false -cr false", {"system": "covington", "allow_shift": False, "root_label": "ROOT"}),
        ("-a planar -prh relaxed -grl top -ne true", {"system": "planar", "root_label": "top"}),
        (
            "-pp path -pcr left -plo deepest",
            {"system": "arc-eager", "projectivize": "path", "covered_roots": "left", "lifting_order": "deepest"},
        ),
    ],
)
def test_options_become_settings(line, settings):
    assert malt_settings(read_options(line.split()), SILENT) == ("default", settings)


def test_learner_options_get_one_note(malt):
    line = "-m convert -l libsvm -lo -s_0_-t_1 -d POSTAG -s Input[0] -T 1000"
    assert malt(line, input=CROSSING).stderr.splitlines()[0].endswith("-l -d -s -T -lo")
    assert not malt(f"{line} -v off", input=CROSSING).stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-c my -m lern", "did you mean 'learn'"),
        ("-m learn", "needs -c NAME"),
        ("-c -m learn", "needs a value"),
        ("-c my train.conll", "follows no flag"),
        ("--format=conllu", "--input-format or --output-format"),
        ("-r strict", "-nr false -ne false"),
        ("-Xmx2g", "Java itself"),
        ("-up true", "not supported"),
        ("-pacy false", "not supported"),
        ("-m unpack", "not supported"),
        ("-m convert -if tiger", "neither conllu"),
        ("-c my -m learn -oc klingon", "unknown encoding"),
        ("-c my -m proj", "needs -pp"),
        ("-f absent.xml", "cannot read absent.xml"),
    ],
)
def test_bad_usage_is_explained(malt, line, message):
    assert message in malt(line, status=2).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE e [<!ENTITY a "aa">]><experiment>&a;</experiment>', "entities"),
        ('<!DOCTYPE e [<!ENTITY a SYSTEM "other.xml">]><experiment>&a;</experiment>', "entities"),
        ("<experiment>", "line 1"),
        ("<featuremodels/>", "starts with <experiment>"),
        ("<experiment><optiongroup/></experiment>", "holds <optioncontainer>"),
    ],
)
def test_bad_xml_is_refused(malt, text, message):
    Path("options.xml").write_text(text)
    assert message in malt("-f options.xml", status=2).stderr


def test_a_java_model_is_neither_read_nor_replaced(malt):
    with zipfile.ZipFile("old.mco", "w") as archive:
        archive.writestr("old/savedoptions.sop", "")
    assert "retrain" in malt("-c old", status=1).stderr
    malt("-c old -m learn -i", TRAIN, status=2)
    assert zipfile.is_zipfile("old.mco")


@pytest.mark.parametrize("line", ["", "-h", "-c my --help"])
def test_help(malt, line):
    assert "nivreeager" in malt(line).stdout


def test_a_feature_model_with_a_format_of_its_own(malt):
    names = ["N", "WORD", "STEM", "TAG", "FINE", "MORPH"]
    columns = [*((name, "INPUT") for name in names), ("H", "HEAD"), ("REL", "DEPENDENCY_EDGE_LABEL")]
    Path("format.xml").write_text(
        "<dataformat>" + "".join(f'<column name="{n}" category="{c}"/>' for n, c in columns) + "</dataformat>"
    )
    features = [f"InputColumn(TAG, {word})" for word in ("Stack[0]", "Stack[1]", "Input[0]", "Input[1]")]
    features += [
        "InputColumn(WORD, Input[0])",
        "Split(InputColumn(MORPH, Stack[0]), \\|)",
        "OutputColumn(REL, Stack[0])",
    ]
    Path("features.xml").write_text(
        "<featuremodels><featuremodel>"
        + "".join(f"<feature>{feature}</feature>" for feature in features)
        + "</featuremodel></featuremodels>"
    )
    malt("-c my -m learn -if format.xml -F features.xml -i", TRAIN)
    Path("format.xml").unlink()
    assert "b0.upos s0.upos" in arcwise.load("my.mco").settings["moves"]["features"]
    assert las(malt("-c my -i", TEST).stdout) > 0.6


def test_conll2009_and_what_the_jar_holds(malt):
    def spread(row):
        return "\t".join([*row[:3], "p", row[4], "p", row[5], "p", row[6], "9", row[7], "p", "Y", "go.01", "A0"])

    for name, path in ("train", TRAIN), ("test", TEST):
        blocks = path.read_text().split("\n\n")[:-1]
        Path(name).write_text("".join("".join(spread(row) + "\n" for row in rows(own)) + "\n" for own in blocks))
    features = "/appdata/features/liblinear/conllx/NivreEager.xml"
    notes = malt(f"-c my -m learn -i train -if /appdata/dataformat/conll2009.xml -F {features} -k 3").stderr
    assert "built-in features: -F" in notes and "-k" in notes
    found, given = rows(malt("-c my -i test").stdout), rows(Path("test").read_text())
    assert [row[:8] + row[9:10] + row[11:] for row in found] == [row[:8] + row[9:10] + row[11:] for row in given]
    assert 0.6 < sum(own == gold for own, gold in zip(found, given, strict=True)) / len(given) < 1
    assert las(malt("-c my -i test -of conllx").stdout) > 0.6


def test_propagated_columns(malt):
    rules = [("POSTAG", "CJ-POSTAG"), ("DEPREL", "VALENCY")]
    Path("tables.xml").write_text(
        "<propagations>"
        + "".join(f"<propagation><from>{source}</from><into>{name}</into></propagation>" for source, name in rules)
        + "</propagations>"
    )
    features = [
        "Merge(InputTable(POSTAG, Stack[0]), InputColumn(POSTAG, Input[0]))",
        "InputTable(CJ-POSTAG, Stack[0])",
        "Split(InputTable(VALENCY, Input[0]), \\|)",
    ]
    body = "".join(f"<feature>{feature}</feature>" for feature in features)
    Path("features.xml").write_text(f"<featuremodels><featuremodel>{body}</featuremodel></featuremodels>")
    assert "propagated column" in malt("-c my -m learn -F features.xml -fp tables.xml -i", TRAIN).stderr
    assert arcwise.load("my.mco").settings["moves"]["features"] == [
        "b0.xpos s0.xpos",
        "s0.ldep.xpos s0.llabels s0.rdep.xpos s0.rlabels",
        "b0.llabels b0.rlabels",
    ]
