from arcwise._core.arcs import Decoder
from arcwise._core.factors import Factors

class ArcSwapping(Decoder):
    def __init__(self, factors: Factors, first_order: Decoder, *, climb: bool = True) -> None: ...
