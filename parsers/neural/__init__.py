"""Neural scorers for both parsers: trained with PyTorch, and run with ONNX Runtime."""
