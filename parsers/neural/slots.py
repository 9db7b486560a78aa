"""The words and features that a transition parser's network reads for each decision."""

from collections.abc import Sequence

from arcwise.errors import UsageError
from arcwise.features import Layout
from arcwise.features.compiler import compile_templates
from arcwise.features.scopes import Scope


class Slots:
    """What a decision reads: the words at `addresses`, two words for each of `pairs`, and the values of `features`.

    A token's projection called `name` holds a vector for each address, side by side, and `name.pairs` likewise.
    """

    def __init__(
        self,
        name: str,
        scope: Scope,
        layout: Layout,
        addresses: Sequence[str],
        pairs: Sequence[str],
        features: Sequence[str],
    ) -> None:
        self.meta = {"addresses": list(addresses), "pairs": list(pairs), "features": list(features)}
        if not addresses or any(len(pair.split()) != 2 for pair in pairs):
            raise UsageError(f"{name} needs `addresses` such as [s0, b0], and `pairs` such as [s0 b0, s1 s0]")
        paired = [address for pair in pairs for address in pair.split()]
        texts = [f"{address}.position" for address in (*addresses, *paired)] + list(features)
        distinct = list(dict.fromkeys(texts))
        self.program, templates = compile_templates(distinct, scope, layout)
        registers = [register for _, atoms in templates for register, _ in atoms]
        if not len(distinct) == len(templates) == len(registers):
            raise UsageError(f"each of the addresses and features of {name} must be a single one, without wildcards")
        self.registers = [registers[distinct.index(text)] for text in texts]
        self.name, self.n_addresses, self.n_paired = name, len(addresses), len(paired)
        self.projections = [name, f"{name}.pairs"] if pairs else [name]
