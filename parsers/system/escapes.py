"""Users' text, made safe to show."""

import re

# Control characters, line separators, explicit changes of direction, and what XML or UTF-8 cannot hold.
# Joiners stay: Persian and the Indic scripts spell with them.
_UNSAFE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


def visible(text: str) -> str:
    """Spells out the characters that would act on a terminal or on the text around them."""
    if text.isprintable():  # nearly always, which spares every command the compiling of the pattern
        return text
    return re.sub(_UNSAFE, lambda match: ascii(match[0])[1:-1], text)


def visible_document(text: str) -> str:
    """The same for JSON or YAML, whose value is unchanged if such characters stand only between double quotes."""
    return re.sub(f"(?!\n){_UNSAFE}", lambda match: f"\\u{ord(match[0]):04x}", text)
