"""Brings a neural parser of format 1 into today's form. Its numbers stay as they are."""

from typing import Any

import numpy as np

from arcwise.neural.layers import store_chain
from arcwise.neural.tag_heads import TAGS
from arcwise.system.storage import Component

AFFIXES = ["prefix1", "prefix2", "prefix3", "suffix1", "suffix2", "suffix3", "suffix4"]
_GATES = ("input", "forget", "cell", "output")
_LAYERS = {name: f"attention.self.{name}" for name in ("query", "key", "value")}
_LAYERS |= {"mix": "attention.output.dense", "widen": "intermediate.dense", "narrow": "output.dense"}


def migrate_parser(parser: Component) -> None:
    """Its network held all projections as flat arrays, those of the tags among them."""
    old, tags = parser.part("network"), parser.get("tags", dict[str, list[str]]) if "tags" in parser.meta else {}
    parser.meta.pop("tags", None)
    chains = {TAGS: store_chain([])} if tags else {}
    for name in (key.removesuffix(".scale") for key in old.arrays if key.endswith(".scale")):
        has_second = f"{name}.second.weight" in old.arrays
        layers = [_dense(old, name, is_rectified=has_second or name in old.get("rectified", list[str]))]
        chains[name] = store_chain(layers + [_dense(old, f"{name}.second")] * has_second)
    encoder = old.part("encoder")
    parts = {"encoder": _bilstm(encoder) if encoder.kind == "bilstm" else _transformer(encoder)}
    parts["projections"] = Component(
        "projections", parts={name: own for name, own in chains.items() if name not in tags}
    )
    if tags:
        heads = {name.upper(): _dense(old, name) for name in tags}
        parts[TAGS] = Component(TAGS, {"names": {name.upper(): own for name, own in tags.items()}}, parts=heads)
    parser.parts["network"] = Component(
        "network", arrays={"markers": old.arrays.get("markers", np.zeros(0))}, parts=parts
    )


def _dense(old: Component, name: str, *, is_rectified: bool = False) -> Component:
    arrays = {part: old.arrays[key] for part in ("weight", "scale", "bias") if (key := f"{name}.{part}") in old.arrays}
    return Component("dense", {"rectified": is_rectified}, arrays)


def _bilstm(old: Component) -> Component:
    """It had a layer for each gate."""
    layers: dict[str, Component] = {}
    while f"{(name := f'{len(layers) // 2}.' + ('forward', 'backward')[len(layers) % 2])}.cell.bias" in old.arrays:
        shapes = {"weight": (np.int8, None, None), "scale": (np.float32, None), "bias": (np.float32, None)}
        arrays = {
            part: np.hstack([old.array(f"{name}.{gate}.{part}", *shape) for gate in _GATES])  # type: ignore[arg-type]
            for part, shape in shapes.items()
        }
        layers[str(len(layers))] = Component("dense", {"rectified": False}, arrays)
    arrays = {name: array for name, array in old.arrays.items() if name in ("keys", "embeddings")}
    return Component("bilstm", {"affixes": AFFIXES, "reads_lemmas": True}, arrays, layers)


def _transformer(old: Component) -> Component:
    """It had no graph, since every encoder was a BERT."""
    positions, n_heads = old.array("positions", np.float32, None, None), old.get("heads", int)
    width, epsilon = positions.shape[1], float(old.get("epsilon", float))
    if not 0 < n_heads <= width:
        raise ValueError("impossible attention")
    graph, layers = Component("graph", {"nodes": []}), {}
    weights = {"embeddings.position_embeddings.weight": positions}
    weights["embeddings.token_type_embeddings.weight"] = np.zeros((1, width), np.float32)
    graph.arrays = {
        "zero": np.array([0]),
        "joined": np.array([0, 0, -1]),
        "split": np.array([0, 0, -1, width // n_heads]),
    }
    graph.arrays["warmth"] = np.array((width // n_heads) ** -0.5, np.float32)

    def node(operator: str, *inputs: str, **attributes: Any) -> str:
        graph.meta["nodes"].append([operator, list(inputs), [output := f"v{len(graph.meta['nodes'])}"], attributes])
        return output

    def normalise(values: str, old_name: str, name: str) -> str:
        names = f"{name}.LayerNorm.weight", f"{name}.LayerNorm.bias"
        weights.update(
            zip(names, (old.array(f"{old_name}.{own}", np.float32, width) for own in ("gain", "bias")), strict=True)
        )
        return node("LayerNormalization", values, *names, epsilon=epsilon)

    def dense(values: str, number: int, name: str) -> str:
        layers[new_name := f"encoder.layer.{number}.{_LAYERS[name]}"] = _dense(old, f"{number}.{name}")
        return node("Dense", values, name=new_name)

    def add(values: str, residual: str, number: int, name: str) -> str:
        block = f"encoder.layer.{number}.{_LAYERS[name].removesuffix('.dense')}"
        return normalise(node("Add", dense(values, number, name), residual), f"{number}.{name}.norm", block)

    places = node("Slice", "embeddings.position_embeddings.weight", "zero", node("Shape", "pieces", start=1), "zero")
    values, number = normalise(node("Add", "embedded", places), "norm", "embeddings"), 0
    while f"{number}.query.bias" in old.arrays:
        query, key, value = (
            node("Transpose", node("Reshape", dense(values, number, name), "split"), perm=order)
            for name, order in (("query", [0, 2, 1, 3]), ("key", [0, 2, 3, 1]), ("value", [0, 2, 1, 3]))
        )
        shares = node("Softmax", node("Mul", node("MatMul", query, key), "warmth"))
        mixed = node("Reshape", node("Transpose", node("MatMul", shares, value), perm=[0, 2, 1, 3]), "joined")
        values = add(mixed, values, number, "mix")
        values, number = add(node("Gelu", dense(values, number, "widen")), values, number, "narrow"), number + 1
    graph.meta["nodes"][-1][2] = ["encoded"]
    config = {"model_type": "bert", "hidden_size": width, "num_hidden_layers": number, "num_attention_heads": n_heads}
    config |= {"vocab_size": len(old.array("pieces", np.int8, None, width)), "type_vocab_size": 1}
    config |= {"intermediate_size": len(old.array("0.widen.bias", np.float32, None)), "layer_norm_eps": epsilon}
    config |= {"max_position_embeddings": len(positions)}
    meta = {"special": old.meta.get("special"), "window": len(positions), "config": config}
    arrays = {name: array for name, array in old.arrays.items() if name in ("tokenizer", "pieces", "pieces.scale")}
    parts = {
        "graph": graph,
        "weights": Component("weights", arrays=weights),
        "layers": Component("layers", parts=layers),
    }
    return Component("transformer", meta, arrays, parts)
