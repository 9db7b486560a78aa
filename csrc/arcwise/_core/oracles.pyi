class Oracle:
    is_dynamic: bool

class ArcHybridOracle(Oracle): ...
