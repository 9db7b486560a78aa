"""The optional packages that neural models need."""

from importlib.util import find_spec

from arcwise.errors import ArcwiseError

_TO_PARSE = ("onnx", "onnxruntime", "tokenizers")


def require_parsing() -> None:
    _require("parsing with a transformer", "onnx", _TO_PARSE)


def require_torch(task: str) -> None:
    _require(task, "neural", ("torch",))


def require_transformers() -> None:
    _require(
        "training a transformer, or running it on a device,",
        "neural",
        ("torch", "transformers", "onnxscript", *_TO_PARSE),
    )


def _require(task: str, extra: str, modules: tuple[str, ...]) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise ArcwiseError(f"{task} needs {', '.join(missing)}; in arcwise's folder, run: pip install '.[{extra}]'")
