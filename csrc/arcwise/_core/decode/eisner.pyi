from arcwise._core.decode.arcs import Decoder

class Eisner(Decoder):
    def __init__(self, longest: int = ...) -> None: ...
