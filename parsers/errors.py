"""Expected failures. The command line shows each as one short message."""


class ArcwiseError(Exception):
    """A failure that the user can mend."""


class ArcwiseWarning(UserWarning):
    """Something that may spoil a result."""


class UsageError(ArcwiseError):
    """An option, setting or template that makes no sense."""


class ModelError(ArcwiseError):
    """A model file that is damaged, foreign or too new."""


class DataError(ArcwiseError):
    """Bad input, with as much of its position as is known."""

    def __init__(self, cause: str, *, file: str | None = None, line: int | None = None, sentence: str | None = None):
        super().__init__(cause)
        self.cause = cause
        self.file = file
        self.line = line
        self.sentence = sentence

    def __str__(self) -> str:
        place = [self.file, self.sentence and f"sentence {self.sentence}", self.line and f"line {self.line}"]
        known = ", ".join(part for part in place if part)
        return f"{known}: {self.cause}" if known else self.cause
