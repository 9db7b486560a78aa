import pytest

from arcwise.compat.malt_features import translate_features
from arcwise.compat.malt_formats import find_data_format
from arcwise.errors import UsageError

COLUMNS = find_data_format("conllx").columns


def elements(*features):
    return "".join(f"<feature>{feature}</feature>" for feature in features)


@pytest.fixture
def translate(tmp_path):
    def run(xml, algorithm="nivreeager"):
        path = tmp_path / "features.xml"
        path.write_text(f"<featuremodels><featuremodel name='m'>{xml}</featuremodel></featuremodels>")
        return translate_features(str(path), algorithm, COLUMNS, {}, is_libsvm=False)

    return run


@pytest.mark.parametrize(
    ("algorithm", "feature", "template"),
    [
        ("nivreeager", "InputColumn(FORM, pred(head(Stack[1])))", "s1.head-1.form"),
        ("nivreeager", "OutputColumn(DEPREL, lsib(prdesc(Input[0])))", "b0.prdesc.lsib.label"),
        ("nivrestandard", "Merge(Exists(Stack[0]), Exists(Input[0]))", "exists(s0) exists(s1)"),
        ("nivrestandard", "InputColumn(CPOSTAG, Input[1])", "b0.upos"),
        ("stacklazy", "OutputArc(DEPREL, Input[0], Lookahead[1])", "arc(w0,n1)"),
        ("covnonproj", "Distance(LeftContext[0], RightContext[1], 0|1|5)", "gap(l0,r1,0,1,5)"),
        ("2planar", "NumOf(InactiveStack[0], ldeps, 0|2)", "bins(t0.lvalency,0,2) exists(t0)"),
        ("planar", "Prefix(Split(InputColumn(POSTAG, Stack[0]), \\||_), 2)", "s0.xpos:split[%7C%5F]:prefix2"),
        ("planar", "Suffix(InputColumn(LEMMA, Stack[0]), 0)", "s0.lemma"),
        ("planar", "InputArc(FEATS, Stack[0], Input[0])", "arc(s0,b0,via_feats)"),
        ("planar", "InputArcDir(LEMMA, Stack[0])", "direction(s0,s0.via_lemma)"),
    ],
)
def test_features_become_templates(translate, algorithm, feature, template):
    assert translate(elements(feature), algorithm).moves == [template]


def test_pairs_stand_in_for_the_kernel_unless_there_is_a_merge(translate):
    singles = elements("Exists(Stack[0])", "Exists(Input[0])")
    assert translate(singles).moves == ["exists(s0)", "exists(b0)", "exists(b0) exists(s0)"]
    assert (
        "exists(b0) exists(s0)" not in translate(singles + elements("Merge(Exists(Stack[1]), Exists(Input[1]))")).moves
    )


def test_submodels_see_the_state_before_the_arc(translate):
    submodels = {"T.TRANS": "Input[3]", "LA.A.DEPREL": "ldep(Input[0])", "RA.A.DEPREL": "Stack[1]"}
    xml = "".join(f"<submodel name='{name}'>{elements(f'Exists({a})')}</submodel>" for name, a in submodels.items())
    assert translate(xml) == (["exists(b3)"], ["exists(d.inner) direction(h,d)", "exists(h.below) direction(h,d)"])


def test_a_par_file(tmp_path):
    path = tmp_path / "old.par"
    path.write_text("LEX\tSTACK\t1\t-1\t1\t-1\t1\t3\r\n\r\n")
    assert translate_features(str(path), "covproj", COLUMNS, {}, is_libsvm=False).moves == [
        "s1-1.head.ldep.rsib.form:suffix3"
    ]


@pytest.mark.parametrize(
    ("feature", "message"),
    [
        ("InputTable(CJ-POSTAG, Stack[0])", "propagation"),
        ("InputColumn(POSTAG, Lookahead[0])", "'Lookahead' is no data structure"),
        ("InputColumn(DEPREL, Stack[0])", "'DEPREL' is no column"),
        ("InputColumn(POSTAG)", "it ends where"),
        ("Exists(Stack[0], Input[0])", "too many"),
        ("Distance(Stack[0], Input[0], a|b)", "whole numbers"),
        ("Split(InputColumn(FEATS, Stack[0]), ab)", "single characters"),
        ("Prefix(OutputColumn(DEPREL, Stack[0]), 1)", "only for the text"),
        ("Exists(" + "head(" * 2000, "more than 200"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_features_are_explained(translate, feature, message):
    with pytest.raises(UsageError, match=message):
        translate(elements(feature))
