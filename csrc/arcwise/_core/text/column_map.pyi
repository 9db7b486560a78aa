from collections.abc import Sequence

MAX_COLUMNS: int

class ColumnMap:
    is_plain: bool
    def __init__(
        self,
        sources: Sequence[tuple[int, int, int]] = (),
        n_needed: int = 0,
        header: bytes = b"",
        *,
        has_markup: bool = False,
        may_have_spaces: bool = False,
        checks_widths: bool = False,
        checks_quotes: bool = False,
        checks_heads: bool = False,
    ) -> None: ...

def restore(
    text: bytes, targets: Sequence[tuple[int, int]], added: Sequence[int], n_columns: int, added_names: str
) -> bytes: ...
def without_originals(text: bytes) -> bytes: ...
