"""These entries are about saving and loading models, checkpoints, and ONNX."""
