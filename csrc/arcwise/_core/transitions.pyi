class System:
    n_moves: int

class ArcHybridSwap(System): ...
