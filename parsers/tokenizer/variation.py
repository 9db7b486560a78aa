"""Copies of the training text with what a treebank may lack: quotes, dashes, emoji, and more or less punctuation."""

from collections.abc import Iterator, Sequence

import numpy as np

from arcwise._core.prose.units import Kind
from arcwise.tokenizer.corpus import PARAGRAPH, Sentence, Token, class_of

STRETCH = 12  # sentences that are varied in one way
STOPS = (*"......", *"??!!", "...", "\N{HORIZONTAL ELLIPSIS}")
PAUSES = ",,,,;:"
DASHES = ("\N{EM DASH}", "\N{EN DASH}")
PAIRS = ('""', '""', "()", "()", "[]", "''", "«»")
EMOJI = "\N{GRINNING FACE}\N{THUMBS UP SIGN}\N{HEAVY BLACK HEART}\N{ROCKET}"
RARE_STOPS = 0.2  # of the sentences; with fewer, the treebank has none of its own


def vary(sentences: Sequence[Sentence], share: float, random: np.random.RandomState) -> Iterator[tuple[int, Sentence]]:
    """About `share` of the sentences, each with its index, in paragraphs of their own."""
    has_stops = sum(class_of(sentence[-1].form) == Kind.STOP for sentence in sentences) > RARE_STOPS * len(sentences)
    for first in range(0, len(sentences), STRETCH):
        if random.random_sample() >= (share if has_stops else 3 * share) and len(sentences) > STRETCH:
            continue
        stretch = sentences[first : first + STRETCH]
        is_spaced, adds_stops = random.random_sample(2) < 0.5
        for index, sentence in enumerate(stretch, first):
            sentence, gap = list(sentence), sentence[-1].gap
            if not has_stops and (adds_stops or gap):
                _punctuate(sentence, random)
            _add_dash_or_quotes(sentence, random)
            if random.random_sample() < 0.04:
                sentence[-1:] = [
                    sentence[-1]._replace(gap=" " * random.randint(2)),
                    Token(EMOJI[random.randint(4)], gap),
                ]
            if index + 1 == first + len(stretch):
                gap = PARAGRAPH
                if len(sentence) > 1 and class_of(sentence[-1].form) == Kind.STOP:
                    sentence.pop()
            elif is_spaced and (not gap or class_of(sentence[-1].form) == Kind.STOP):
                gap = " "
            yield index, [*sentence[:-1], sentence[-1]._replace(gap=gap)]


def _attach(sentence: Sentence, place: int, mark: str) -> None:
    sentence[place : place + 1] = [sentence[place]._replace(gap=""), Token(mark, sentence[place].gap)]


def _is_word(sentence: Sentence, place: int) -> bool:
    return class_of(sentence[place].form) == Kind.LOWER


def _punctuate(sentence: Sentence, random: np.random.RandomState) -> None:
    for place in range(len(sentence) - 2, -1, -1):
        if random.random_sample() < 0.06 and _is_word(sentence, place) and _is_word(sentence, place + 1):
            _attach(sentence, place, PAUSES[random.randint(len(PAUSES))])
    if _is_word(sentence, -1):
        _attach(sentence, len(sentence) - 1, STOPS[random.randint(len(STOPS))])
    if random.random_sample() < 0.5 and not sentence[0].words:
        sentence[0] = sentence[0]._replace(form=sentence[0].form[0].upper() + sentence[0].form[1:])


def _add_dash_or_quotes(sentence: Sentence, random: np.random.RandomState) -> None:
    first, last = sorted(random.randint(len(sentence), size=2).tolist())
    chance = random.random_sample()
    if chance > 0.93 and class_of(sentence[-1].form) == Kind.STOP:
        last = len(sentence) - 1
    elif not _is_word(sentence, last):
        return
    if chance < 0.15 and last + 1 < len(sentence) and _is_word(sentence, last + 1):
        gap = " " * (chance < 0.05)
        sentence[last : last + 1] = [sentence[last]._replace(gap=gap), Token(DASHES[random.randint(2)], gap)]
    elif chance > 0.8 and _is_word(sentence, first) and (first == 0 or sentence[first - 1].gap):
        opening, closing = tuple(PAIRS[random.randint(len(PAIRS))])
        _attach(sentence, last, closing)
        sentence.insert(first, Token(opening, ""))
