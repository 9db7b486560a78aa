"""The training loop: shuffled, partly hidden data for each epoch, and the choice of the best one."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from arcwise._core.words import Words
from arcwise.constraints import parse_words
from arcwise.evaluation.schemes import Scheme, choose_scheme, is_punctuation, without_subtype
from arcwise.features.lexicon import WHOLE_FIELDS, Lexicon
from arcwise.features.linear import Linear
from arcwise.learning.settings import DataSettings, ParserSettings
from arcwise.parser import Parse, Parser
from arcwise.progress import Progress
from arcwise.storage import Component
from arcwise.treebank import NO_HEAD, Batch, Field, Trees
from arcwise.treebank.keys import sentence_keys

if TYPE_CHECKING:
    from arcwise.learning.checkpoints import Checkpoint

SINGLE_ROOT_SHARE = 0.99


class Storable(Protocol):
    def component(self) -> Component: ...


M = TypeVar("M", bound=Storable)
P = TypeVar("P", bound=Parser)


@dataclass(frozen=True)
class Job:
    """Everything that training needs besides the settings."""

    trees: Trees
    dev: Trees | None
    seed: int
    threads: int
    progress: Progress
    guides: Sequence[Parse] = ()  # other parsers' trees for the training data
    dev_guides: Sequence[Parse] = ()
    prior: Parser | None = None  # whose weights to start from
    weights: NDArray[np.float64] | None = None  # how often each sentence comes up in an epoch, on average
    checkpoint: "Checkpoint | None" = None

    def collect_lexicon(self, *, is_mirrored: bool = False) -> Lexicon:
        lexicon = Lexicon.collect(self.trees.batch, is_mirrored=is_mirrored, n_guides=len(self.guides))
        return self.prior.lexicon.merged(lexicon) if self.prior else lexicon

    def words(self, lexicon: Lexicon) -> Words:
        return lexicon.extract(self.trees.batch, self.guides)

    def dev_words(self, lexicon: Lexicon) -> Words:
        assert self.dev is not None
        return lexicon.extract(self.dev.batch, self.dev_guides)


class Epoch(NamedTuple):
    number: int  # from 1
    words: Words
    order: NDArray[np.int32]  # of the sentences
    seed: int


@dataclass(frozen=True)
class Learning(Generic[M]):
    """How one model learns. With `load`, it can resume: then `learners` are all that an epoch changes."""

    learn: Callable[[Epoch], None]
    averaged: Callable[[], M]
    learners: Sequence[Linear] = ()
    load: Callable[[Component], M] | None = None


def warn_of_overlap(train: Batch, dev: Batch, progress: Progress) -> None:
    n_seen = int(np.diff(dev.starts)[np.isin(sentence_keys(dev), sentence_keys(train))].sum())
    if 2 * n_seen > dev.n_words:
        progress.warn(
            f"{', '.join(dev.files)}: {n_seen / dev.n_words:.0%} of the dev data is in the training data, so its "
            "scores are too high; give --dev other sentences"
        )


def has_single_root(settings: ParserSettings, job: Job) -> bool:
    """Resolves `single_root`, and reports the sentences that disagree."""
    batch = job.trees.batch
    exceptions = np.flatnonzero(np.add.reduceat(job.trees.heads == 0, batch.starts[:-1], dtype=np.int32) > 1)
    is_usual = batch.n_sentences - len(exceptions) >= SINGLE_ROOT_SHARE * batch.n_sentences
    is_usual = job.prior.single_root if job.prior else is_usual
    single_root = is_usual if settings.single_root == "auto" else settings.single_root
    if len(exceptions):
        result = "every parse will have one" if single_root else "so may the parses"
        first = batch.error("several roots", int(exceptions[0]))
        job.progress.note(
            f"{len(exceptions):,} of {batch.n_sentences:,} training sentences have several roots "
            f"(the first: {first.file}, line {first.line}); {result}"
        )
    return single_root


def draw_epochs(n_epochs: int, settings: DataSettings, lexicon: Lexicon, job: Job, first: int = 1) -> Iterator[Epoch]:
    """Hides whole columns and guides of some sentences, and rare words, so that the model learns to do without them."""
    batch = job.trees.batch
    plain = job.words(lexicon)
    tokens = plain.word_tokens()
    unknown_chances = []
    for column in range(2):  # FORM and LEMMA
        _, codes, counts = np.unique(plain.table[tokens, column], return_inverse=True, return_counts=True)
        unknown_chances.append((settings.word_dropout / (settings.word_dropout + counts))[codes].astype(np.float32))
    del plain
    for number in range(first, n_epochs + 1):
        # Unlike Generator's, RandomState's numbers are the same in every NumPy release.
        random = np.random.RandomState([job.seed % 2**32, number])
        dropped = _draw_dropped(random, batch.n_sentences, settings.column_dropout, lexicon)
        guides = []
        for guide in job.guides:
            is_hidden = np.repeat(
                random.random_sample(batch.n_sentences) < settings.guide_dropout, np.diff(batch.starts)
            )
            guides.append(replace(guide, heads=np.where(is_hidden, NO_HEAD, guide.heads)))
        words = lexicon.extract(batch, guides, dropped)
        draws = random.random_sample(batch.n_words)
        for column, chances in enumerate(unknown_chances):
            words.table[tokens[draws < chances], column] = 0
        sentences = np.arange(batch.n_sentences, dtype=np.int32)
        if job.weights is not None:
            sentences = np.repeat(sentences, (job.weights + random.random_sample(batch.n_sentences)).astype(np.intp))
        yield Epoch(number, words, sentences[random.permutation(len(sentences))], int(random.randint(2**31)))


def _draw_dropped(random: np.random.RandomState, n_sentences: int, share: float, lexicon: Lexicon) -> NDArray[np.uint8]:
    """In `share` of the sentences, any of LEMMA, FEATS and one tag column, if the other is there to remain."""
    lemma, feats = 1 << Field.LEMMA, 1 << Field.FEATS
    tags = [1 << WHOLE_FIELDS[name] for name in ("upos", "xpos") if name in lexicon.filled]
    masks = [tag | rest for tag in [0, *tags * (len(tags) == 2)] for rest in (0, lemma, feats, lemma | feats)]
    choices = np.array(masks[1:], np.uint8)[random.randint(len(masks) - 1, size=n_sentences)]
    return choices * (random.random_sample(n_sentences) < share)


def run_epochs(
    task: str,
    n_epochs: int,
    settings: DataSettings,
    lexicon: Lexicon,
    job: Job,
    learning: Learning[M],
    score: Callable[[M], tuple[float, dict[str, float]]] | None = None,
) -> tuple[M, int, float]:
    """The model after the last epoch or the one that scores best, that epoch's number, and its merit.

    `score` gives the merit and the figures to report. `task` also names this phase in the job's checkpoint.
    """
    checkpoint = job.checkpoint if learning.load else None
    best: M | None = None
    n_done, best_epoch, best_merit = 0, n_epochs, -math.inf
    if checkpoint and learning.load and (saved := checkpoint.state(task)):
        n_done, best_epoch, best_merit = saved.meta["epochs"], saved.meta["best epoch"], saved.meta["merit"]
        best = learning.load(saved.parts["best"]) if "best" in saved.parts else None
        if best and n_done == n_epochs:
            return best, best_epoch, best_merit
        for index, linear in enumerate(learning.learners):
            linear.resume(saved.parts[str(index)])
    job.progress.start(task, n_epochs - n_done, "epochs")
    for epoch in draw_epochs(n_epochs, settings, lexicon, job, n_done + 1):
        if checkpoint:
            checkpoint.begin_epoch(task)
        learning.learn(epoch)
        figures: dict[str, float] = {}
        if score:
            model = learning.averaged()
            merit, figures = score(model)
            if merit >= best_merit:
                best, best_epoch, best_merit = model, epoch.number, merit
        elif epoch.number == n_epochs:
            best = learning.averaged()
        job.progress.epoch(task, epoch.number, figures)
        job.progress.advance(1)
        if checkpoint:
            learners = learning.learners if epoch.number < n_epochs else ()
            parts = {str(index): linear.learning_state() for index, linear in enumerate(learners)}
            parts |= {"best": best.component()} if best else {}
            meta = {"epochs": epoch.number, "best epoch": best_epoch, "merit": best_merit}
            checkpoint.keep(task, Component("phase", meta, parts=parts))
    return best or learning.averaged(), best_epoch, best_merit


def train_epochs(
    settings: ParserSettings,
    lexicon: Lexicon,
    job: Job,
    learn: Callable[[Epoch], None],
    averaged: Callable[[], P],
    learners: Sequence[Linear] = (),
    load: Callable[[Component], P] | None = None,
) -> P:
    """The parser after the last epoch or, with dev data, after the one with the best LAS."""
    dev_words = job.dev and job.dev_words(lexicon)

    def score(parser: P) -> tuple[float, dict[str, float]]:
        assert job.dev and dev_words
        figures = attachment_scores(job.dev, parse_words(parser, dev_words))
        return figures["LAS"], figures

    learning = Learning(learn, averaged, learners, load)
    parser, number, las = run_epochs(
        "training", settings.epochs, settings, lexicon, job, learning, score if job.dev else None
    )
    if job.dev:
        job.progress.note(f"keeping epoch {number}, whose LAS on the dev data is {las:.2f}")
    return parser


def find_punctuation(batch: Batch) -> NDArray[np.bool_]:
    codes, forms = batch.strings(Field.FORM)
    return np.array([is_punctuation(form) for form in forms])[codes]


def attachment_scores(gold: Trees, parse: Parse) -> dict[str, float]:
    """As `evaluate` would score the parse."""
    names, counted = [*gold.label_names, *parse.label_names], (gold.heads >= 0) & (gold.labels >= 0)
    if choose_scheme(None, gold.batch.files[0]) is Scheme.UD:
        names = [without_subtype(name) for name in names]
    else:
        counted &= ~find_punctuation(gold.batch)
    codes = np.unique(names, return_inverse=True)[1]
    attached = gold.heads == parse.heads
    labelled = attached & (codes[gold.labels] == codes[len(gold.label_names) + parse.labels])
    n_counted = max(int(counted.sum()), 1)
    return {
        "UAS": 100 * int(attached[counted].sum()) / n_counted,
        "LAS": 100 * int(labelled[counted].sum()) / n_counted,
    }
