class Oracle:
    is_dynamic: bool

class ArcHybridOracle(Oracle): ...

class ArcStandardOracle(Oracle):
    def __init__(self, *, swap: bool = False, lazy: bool = False) -> None: ...
