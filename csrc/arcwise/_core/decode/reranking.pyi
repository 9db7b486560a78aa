from arcwise._core.decode.arcs import Decoder
from arcwise._core.decode.factors import Factors
from arcwise._core.decode.swapping import ArcSwapping

class Reranking(ArcSwapping):
    def __init__(self, factors: Factors, first_order: Decoder, k: int) -> None: ...
