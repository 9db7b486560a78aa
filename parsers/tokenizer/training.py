"""Trains the tokenizer. Each part of the text is seen with a dictionary of the others, as new text will be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Annotated, NamedTuple, Self

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from arcwise._core.prose.dictionary import Dictionary
from arcwise._core.prose.gaps import Gaps
from arcwise._core.prose.tokens import Tokens
from arcwise._core.scoring.logistic import learn, log_odds
from arcwise._core.scoring.words import Words
from arcwise.errors import DataError
from arcwise.evaluation.annotation import AnnotationReader
from arcwise.evaluation.comparison import Comparison
from arcwise.evaluation.schemes import Scheme
from arcwise.evaluation.scores import segmentation
from arcwise.features import Linear
from arcwise.features.settings import TableSettings, spell_out_features
from arcwise.learning import Job
from arcwise.learning.epochs import LinearTrainer, run_epochs
from arcwise.pipeline import Doc
from arcwise.progress import SILENT
from arcwise.system import settings as common
from arcwise.system.threads import Threads
from arcwise.tokenizer.corpus import PARAGRAPH, Corpus, Sentence, read_sentences
from arcwise.tokenizer.counting import count_tokens, find_doubts, summarise
from arcwise.tokenizer.lengths import fit_lengths
from arcwise.tokenizer.multiwords import Rule, affixes_of, collect_rules, gives
from arcwise.tokenizer.tokenizer import LONGEST_SENTENCE, NO_LAYOUT, SCOPES, Tokenizer, is_sound
from arcwise.tokenizer.variation import vary
from arcwise.tokenizer.whole_tokens import WholeTokens
from arcwise.treebank import DEFAULT_OPTIONS, ReadOptions, read_text

N_PARTS = 20
N_FOLDS = 4  # for the scores of lengths

type Listed = list[Annotated[str, Meta(pattern=r"^\S(.*\S)?$", max_length=200)]]


class ClassifierSettings(TableSettings, frozen=True):
    rate: common.Positive


class Settings(common.Settings, frozen=True):
    epochs: common.Count
    variation: common.Probability
    longest_sentence: Annotated[int, Meta(ge=8, le=LONGEST_SENTENCE)]
    keep: Listed
    abbreviations: Listed
    tokens: ClassifierSettings
    sentences: ClassifierSettings
    multiwords: ClassifierSettings


def complete(settings: Settings) -> Settings:
    return spell_out_features(settings, SCOPES, (0,))


class Examples(NamedTuple):
    words: Words
    gold: NDArray[np.bool_]
    weights: NDArray[np.float64]  # how often each comes up in an epoch
    parts: NDArray[np.intp]  # of the text; -1 for a varied copy

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        lengths = np.concatenate([np.diff(part.words.starts) for part in parts])
        words = Words(np.cumsum([0, *lengths]), parts[0].words.n_columns, False)
        np.concatenate([part.words.table for part in parts], out=words.table)
        return cls(words, *map(np.concatenate, list(zip(*parts, strict=True))[1:]))


@dataclass(frozen=True)
class Draws:
    examples: Examples
    seed: int

    def draw(self, number: int) -> tuple[NDArray[np.int32], int]:
        random, weights = np.random.RandomState([self.seed, number]), self.examples.weights
        repeats = (weights + random.random_sample(len(weights))).astype(np.intp)
        return random.permutation(np.repeat(np.arange(len(weights), dtype=np.int32), repeats)), random.randint(2**31)


def train(settings: Settings, job: Job) -> Tokenizer:
    """A prior keeps all that it has learned, since it has seen more text than fine-tuning brings."""
    if isinstance(job.prior, Tokenizer):
        return replace(
            job.prior, longest=settings.longest_sentence, keep=settings.keep, abbreviations=settings.abbreviations
        )
    sentences = read_sentences(job.train.batch, job.progress)
    weights = np.ones(len(sentences)) if job.weights is None else job.weights
    random = np.random.RandomState(job.seed % 2**32)
    parts = []  # the part's number, whether it is varied, its text, and its sentences' weights
    for number, (a, b) in enumerate(pairwise(_part_bounds(sentences))):
        varied = dict(vary(sentences[a:b], settings.variation, random)) if settings.variation else {}
        parts.append((number, False, Corpus.of(sentences[a:b]), weights[a:b]))
        parts.append((number, True, Corpus.of(varied.values()), weights[a:b][list(varied)]))
    if not (parts := [part for part in parts if part[2].tokens]):
        raise DataError("a tokenizer needs words to learn from, and these are all blank", file=job.train.name)
    counted = {number: count_tokens(corpus) for number, is_varied, corpus, _ in parts if not is_varied}
    keys, truths = (np.concatenate(own) for own in zip(*counted.values(), strict=True))
    owners = np.repeat(list(counted), [len(own) for own, _ in counted.values()])
    dictionaries = {
        part[0]: Dictionary(*summarise(keys[owners != part[0]], truths[owners != part[0]])) for part in parts
    }
    doubts = find_doubts([corpus for _, _, corpus, _ in parts])
    multiwords = ((token.form, token.words) for sentence in sentences for token in sentence)
    rules = list(filter(is_sound, collect_rules(multiwords)))
    maker = _ExampleMaker(doubts.view(np.uint8), rules, WholeTokens(settings.keep, settings.abbreviations))
    made = [maker.make(corpus, dictionaries[n], own, -1 if is_varied else n) for n, is_varied, corpus, own in parts]
    examples = {name: Examples.join(own) for name, *own in zip(SCOPES, *made, strict=True)}
    linears = {name: _fit(name, own, settings, job) for name, own in examples.items()}
    keys, facts = summarise(keys, truths)
    lists = settings.longest_sentence, settings.keep, settings.abbreviations
    by_length = _score_lengths(examples["sentences"], settings, job)
    tokenizer = Tokenizer(keys, facts, np.packbits(doubts), rules, linears, by_length, *lists)
    if job.dev and (figures := _score(tokenizer, job.dev)):
        job.dev_scores.update(figures)
        job.progress.note("on the dev data's text: " + ", ".join(f"{name} {f1:.2f}" for name, f1 in figures.items()))
    return tokenizer


def _score(tokenizer: Tokenizer, dev: Doc) -> dict[str, float]:
    text = "".join(token.form + token.gap for sentence in read_sentences(dev.batch, SILENT) for token in sentence)
    reader = AnnotationReader(DEFAULT_OPTIONS)
    try:
        found = Doc(read_text(text, dev.name, ReadOptions(format="raw", tokenizer=tokenizer)))
        files = (reader.open(doc, is_gold=False).whole() for doc in (Doc(dev.batch), found))
        return segmentation(Comparison(next(files), next(files), Scheme.UD))
    except DataError:  # some of its words are white space to the tokenizer
        return {}


def _part_bounds(sentences: Sequence[Sentence]) -> list[int]:
    """Moved on to the end of a paragraph, if one is near."""
    ends = np.array([i for i, sentence in enumerate(sentences, 1) if sentence[-1].gap == PARAGRAPH])
    bounds = np.linspace(0, len(sentences), N_PARTS + 1).astype(int)[1:]
    later = ends[ends.searchsorted(bounds)]
    return [0, *np.unique(np.where(later - bounds < len(sentences) // (4 * N_PARTS), later, bounds)).tolist()]


class _ExampleMaker:
    def __init__(self, doubts: NDArray[np.uint8], rules: Sequence[Rule], whole: WholeTokens) -> None:
        self.doubts, self.rules, self.affixes, self.whole = doubts, rules, affixes_of(rules), whole

    def make(self, corpus: Corpus, dictionary: Dictionary, weights: NDArray[np.float64], part: int) -> list[Examples]:
        """For each scope."""

        def examples(words: Words, gold: NDArray[np.bool_], own: NDArray[np.float64]) -> Examples:
            return Examples(words, gold, own, np.full(len(gold), part))

        weights = weights[corpus.origins]
        gaps = Gaps(corpus.units, self.doubts, dictionary, self.whole.find(corpus.text, corpus.ends)[0])
        doubted, tokens = gaps.doubted, Tokens(corpus.units, corpus.spans, dictionary)
        is_open = np.ones(len(weights))
        is_open[tokens.words.starts[1:] - 1] = 0  # a paragraph's end needs no deciding
        rows, pairs = tokens.match(self.affixes)
        matched = ((corpus.tokens[token], self.rules[rule]) for token, rule in pairs.tolist())
        fits = [bool(token.words) and gives(token.form.encode(), rule, token.words) for token, rule in matched]
        return [
            examples(gaps.words, corpus.starts_token(doubted), weights[corpus.spans[1:, 0].searchsorted(doubted)]),
            examples(tokens.words, corpus.is_end, weights * is_open),
            examples(rows, np.array(fits, bool), weights[pairs[:, 0]]),
        ]


def _fit(name: str, examples: Examples, settings: Settings, job: Job) -> Linear:
    own: ClassifierSettings = getattr(settings, name)
    linear = Linear.untrained(own, SCOPES[name], NO_LAYOUT, 1, max(len(examples.gold), 1))
    draws = Draws(examples, job.seed % 2**32)

    def learn_from(number: int) -> None:
        order, seed = draws.draw(number)
        learn(linear.scorer, examples.words, examples.gold.view(np.uint8), order, own.rate, seed)

    trainer = LinearTrainer([linear], learn_from, linear.averaged, linear.restored)
    return run_epochs(name, settings.epochs, trainer, job)[0]


def _score_lengths(examples: Examples, settings: Settings, job: Job) -> NDArray[np.float32]:
    """By the odds in parts of the text that the classifier has not seen."""
    # A varied copy follows its original, and is held out with it.
    owners = np.maximum.accumulate(examples.parts) % N_FOLDS

    def predict(fold: int) -> NDArray[np.float32]:
        rest = examples._replace(weights=examples.weights * (owners != fold))
        return log_odds(_fit("sentences", rest, settings, Job(job.train, seed=job.seed)).scorer, examples.words)

    odds = np.choose(owners, list(Threads(job.threads).map(predict, range(N_FOLDS))))
    is_own, starts = examples.parts >= 0, examples.words.starts
    lengths = np.diff(starts)[is_own[starts[:-1]]]
    return fit_lengths(
        odds[is_own], np.cumsum([0, *lengths], dtype=np.int32), examples.gold[is_own], settings.longest_sentence
    )
