"""Neural scorers for both parsers: trained with PyTorch, and run with ONNX Runtime."""

import os

# Nothing reaches the network but a download that the user asked for. The libraries read these switches as they load,
# and only modules of this package load them.
os.environ.update(
    ORT_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    DISABLE_SAFETENSORS_CONVERSION="1",  # Transformers would ask a service to convert an encoder's old weights
)
