"""The neural recogniser. Reading needs onnxruntime; only training imports torch."""
