"""Int8 for a transformer's layers, a few of whose input channels are far larger than the rest.

Each channel gets a fixed range of its own, which goes into its weights (after SmoothQuant, Xiao et al. 2023), and the
largest channels stay in float (after LLM.int8, Dettmers et al. 2022).
"""

from typing import NamedTuple

import numpy as np

from arcwise.neural.layers import Floats, quantise, weights_of
from arcwise.system.storage import Component

HEADROOM = 1.1  # beyond the ranges in the sample
OUTLYING = 4.0  # times the median range
MOST_KEPT = 32


class Ranges(NamedTuple):
    """Of each input channel, on a sample."""

    low: Floats
    high: Floats
    mean: Floats


def store_smoothed(weight: Floats, bias: Floats, ranges: Ranges) -> Component:
    below, above = np.maximum(-ranges.low, 1e-2), np.maximum(ranges.high, 1e-2)
    zero = int(np.clip(round(255 * np.median(below) / (np.median(below) + np.median(above))), 4, 251))
    steps = HEADROOM * np.maximum(below / zero, above / (255 - zero))
    usual = np.median(steps)
    largest = np.argsort(-steps, kind="stable")[:MOST_KEPT]
    kept = np.sort(largest[steps[largest] > OUTLYING * usual]).astype(np.int32)
    steps = np.maximum(steps, usual).astype(np.float32)
    scaled = (weight * steps).astype(np.float32)
    scaled[:, kept] = 0
    layer = Component("dense", {"zero": zero}, quantise(scaled, bias))
    # The weights' rounding errors, on a mean input.
    layer.arrays["bias"] += np.einsum("oi,i->o", scaled - weights_of(layer)[0], ranges.mean / steps)
    layer.arrays["gain"] = 1 / steps
    if len(kept):
        layer.arrays |= {"kept": kept, "kept_weight": np.ascontiguousarray(weight[:, kept].T)}
    return layer


def unsmoothed(layer: Component) -> tuple[Floats, Floats]:
    """The weights and the bias of any stored layer."""
    weight, bias = weights_of(layer)
    weight = weight * layer.arrays.get("gain", np.float32(1))
    if "kept" in layer.arrays:
        weight[:, layer.arrays["kept"]] = layer.arrays["kept_weight"].T
    return weight, bias
