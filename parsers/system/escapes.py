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


# By character code, since tikz-dependency takes \& for itself.
_LATEX = {ord(character): f"\\symbol{{{ord(character)}}}" for character in '&"'}
_LATEX |= {ord(character): f"\\{character}" for character in "#$%_{}"}
_LATEX |= {ord(character): f"{{{character}}}" for character in "[]*"}  # which a line break before them would take
_LATEX |= str.maketrans(
    {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
    }
)


def in_latex(text: str) -> str:
    """Also parts the pairs that a font would join, as it does `--` to a dash."""
    return re.sub(r"([-',])(?=\1)", r"\1\\kern0pt{}", visible(text).translate(_LATEX))


def in_markdown(text: str) -> str:
    """For a table's cell. Within a word, `_` marks nothing."""
    return re.sub(r"[\\`*\[\]<>|&~$@:]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", visible(text))
