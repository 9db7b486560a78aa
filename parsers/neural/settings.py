"""Settings that all neural parsers have. docs/neural.md explains them."""

from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, defstruct, structs

from arcwise.errors import UsageError
from arcwise.features import Layout, Lexicon, scopes
from arcwise.learning.settings import TreeSettings, WordDropout
from arcwise.malt.preparation import TransitionSettings
from arcwise.neural.inputs import Inputs
from arcwise.neural.slots import Slots
from arcwise.system.settings import Count, Dropout, Positive, Probability, Settings

type Width = Annotated[int, Meta(ge=8, le=2048)]


class NetworkSettings(Settings, frozen=True):
    affixes: Annotated[list[str], Meta(max_length=64)]
    embedding: Width
    hidden: Width  # in each direction
    layers: Annotated[int, Meta(ge=1, le=8)]
    input_dropout: Dropout  # of whole embeddings
    dropout: Dropout
    vectors: str | None  # a text file of pretrained word vectors
    most_vectors: Annotated[int, Meta(ge=1)]

    def check(self) -> None:
        try:
            Inputs(Layout(Lexicon.blank()), self.affixes, reads_lemmas=False)
        except UsageError as error:
            raise UsageError(f"network.affixes: {error}") from None


class TagSettings(Settings, frozen=True):
    width: Width
    dropout: Dropout
    weight: Positive  # of each column's loss, beside that of arcs and labels


class DescentSettings(TreeSettings, frozen=True):
    epochs: Count | Literal["auto"]  # type: ignore[assignment]
    usual_epochs: Positive
    device: str
    rate: Positive
    weight_decay: Annotated[float, Meta(ge=0, le=10)]
    updates: Count  # in each epoch
    taught_dropout: Probability
    tagging: bool
    tags: TagSettings

    @property
    def n_epochs(self) -> int:
        """Once the settings are `fitted` to a job."""
        assert isinstance(self.epochs, int)
        return self.epochs


class NeuralSettings(DescentSettings, frozen=True):
    network: NetworkSettings


class GraphScorerSettings(Settings, frozen=True):
    arcs: Width
    labels: Width
    dropout: Dropout
    smoothing: Dropout
    most_heads: Count
    threshold: Positive


class GraphSettings(DescentSettings, frozen=True):
    decoder: Literal["chu-liu-edmonds", "eisner"]
    calibrate: bool
    scorer: GraphScorerSettings


class BiLstmGraphSettings(GraphSettings, frozen=True):
    column_dropout: Dropout
    guide_dropout: Dropout
    word_dropout: WordDropout
    network: NetworkSettings


if TYPE_CHECKING:

    class _Both(NeuralSettings, TransitionSettings, frozen=True): ...
else:  # a struct can inherit its fields along one line only
    _fields = [(field.name, field.type) for field in structs.fields(TransitionSettings) if field.name != "epochs"]
    _Both = defstruct("_Both", _fields, bases=(NeuralSettings,), frozen=True)


class SlotSettings(Settings, frozen=True):
    addresses: list[str]
    features: list[str]
    width: Width  # of the layer in which the addresses' and features' vectors are summed
    pairs: list[str]
    pair_width: Width
    dropout: Dropout


class BiLstmTransitionSettings(_Both, frozen=True):
    moves: SlotSettings
    labels: SlotSettings

    def slots(self, layout: Layout) -> list[Slots]:
        parts = ("moves", scopes.MOVE, self.moves), ("labels", scopes.MOVE_LABEL, self.labels)
        return [Slots(name, scope, layout, part.addresses, part.pairs, part.features) for name, scope, part in parts]
