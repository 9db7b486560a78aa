from arcwise._core.arcs import Decoder

class Eisner(Decoder):
    def __init__(self, longest: int = ...) -> None: ...
