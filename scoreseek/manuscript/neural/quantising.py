"""A network's convolutions in eight-bit integers, which run in under half the time."""

import io
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
from onnxruntime.quantization import CalibrationDataReader, CalibrationMethod, QuantType, quantize_static

from scoreseek.manuscript.models import Model
from scoreseek.manuscript.neural.inputs import ink_of
from scoreseek.manuscript.neural.network import Sizes
from scoreseek.manuscript.neural.recogniser import NETWORK_FILE
from scoreseek.manuscript.synthesis import Synthesiser

_STAVES, _WIDTH = 40, 480  # simulated, to find the range of each layer's values
_COVERED = 99.999  # per cent of those values; room for the very largest would coarsen all the others


class _Staves(CalibrationDataReader):
    def __init__(self, zoom: int) -> None:
        synthesiser = Synthesiser(_WIDTH, seed=1, zoom=zoom)
        self._inks = (ink_of(synthesiser.sample(widen=True).strip) for _ in range(_STAVES))

    def get_next(self) -> dict | None:
        return next(({"ink": ink[None, None]} for ink in self._inks), None)


def quantised(model: Model) -> Model:
    """The stem stays in floating point, since rounding there costs accuracy. So do the weights to train."""
    network = onnx.load_from_string(model.files[NETWORK_FILE])
    nodes = list(network.graph.node)
    last = max(index for index, node in enumerate(nodes) if node.op_type == "Conv")
    rounded = [node for node in nodes[: last + 2] if not node.name.startswith("/stem/")]
    for node in rounded:
        if node.op_type == "LeakyRelu":  # of slope 0, but only a plain one is folded into its convolution
            node.op_type = "Relu"
            node.ClearField("attribute")
    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        quantize_static(
            network,
            path := Path(folder, NETWORK_FILE),
            _Staves(Sizes.of(model).zoom),
            nodes_to_quantize=[node.name for node in rounded],
            activation_type=QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,  # eight-bit weights overflow on x86 processors without VNNI
            calibrate_method=CalibrationMethod.Percentile,
            extra_options={"CalibPercentile": _COVERED},
        )
        return replace(model, files={**model.files, NETWORK_FILE: path.read_bytes()})
