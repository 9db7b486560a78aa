from arcwise._core.decode.arcs import Decoder
from arcwise._core.decode.factors import Factors

class ArcSwapping(Decoder):
    def __init__(self, factors: Factors, first_order: Decoder, *, climb: bool = True) -> None: ...
