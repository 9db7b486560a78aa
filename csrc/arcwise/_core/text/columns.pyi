from collections.abc import Sequence

def select_columns(
    text: bytes, fields: Sequence[int], *, is_conllu: bool, adds_confidence: bool = False
) -> tuple[bytes, dict[str, int]]: ...
