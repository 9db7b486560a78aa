from enum import IntEnum

from arcwise._core.transition.oracles import Oracle

class Family(IntEnum):
    EAGER = 0
    COVINGTON = 1
    PROJECTIVE_COVINGTON = 2
    PLANAR = 3

class LossOracle(Oracle):
    def __init__(self, family: Family, *, two_planes: bool = False) -> None: ...
