from arcwise._core.arcs import Decoder
from arcwise._core.factors import Factors
from arcwise._core.swapping import ArcSwapping

class Reranking(ArcSwapping):
    def __init__(self, factors: Factors, first_order: Decoder, k: int) -> None: ...
