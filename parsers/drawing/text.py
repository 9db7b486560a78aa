"""Users' text, made safe to show."""

import re
import unicodedata

# Control characters, line separators, explicit changes of direction, and what XML or UTF-8 cannot hold.
# Joiners stay: Persian and the Indic scripts spell with them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """Spells out the characters that would act on a terminal or on the text around them."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def is_right_to_left(text: str) -> bool:
    """By most of the letters, so that a Latin name at the start does not turn a sentence round."""
    classes = [unicodedata.bidirectional(character) for character in text]
    return classes.count("R") + classes.count("AL") > classes.count("L")
