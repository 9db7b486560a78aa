"""Networks for both parsers. They learn in PyTorch; a BiLSTM runs on our kernels, and a transformer on ONNX Runtime."""

import os

# Nothing reaches the network but a download that the user asked for. The libraries read these switches as they load,
# and only modules of this package load them.
os.environ.update(
    ORT_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    DISABLE_SAFETENSORS_CONVERSION="1",  # Transformers would ask a service to convert an encoder's old weights
)
# PyTorch's threads would spin while they wait for each other, which on a busy machine takes ten times as long.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
os.environ.setdefault("KMP_BLOCKTIME", "0")
