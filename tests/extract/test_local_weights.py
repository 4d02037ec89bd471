import numpy as np
import onnx
import pytest

from factloom.extract.local import SHIPPED


@pytest.mark.parametrize("graph", ["encoder", "relater", "phraser"])
def test_no_product_of_weights_can_overflow_on_a_processor_without_vnni(graph):
    """There, two products of an unsigned and a signed byte are summed in 16 bits."""
    loaded = onnx.load(SHIPPED / f"{graph}.onnx").graph
    multiplied = {node.input[1] for node in loaded.node if node.op_type == "MatMulInteger"}
    weights = [onnx.numpy_helper.to_array(one) for one in loaded.initializer if one.name in multiplied]
    assert len(weights) == len(multiplied) > 0
    assert 2 * 255 * max(np.abs(one.astype(int)).max() for one in weights) < 2**15


def test_the_model_fits_its_share_of_the_wheel():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 29_000_000
