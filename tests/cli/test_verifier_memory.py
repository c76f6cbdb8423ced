"""The matmul verifier's memory does not grow with any dimension."""

import pytest
from conftest import Program
from test_limits import peak_of


@pytest.mark.parametrize("element_type", ["f32", "u32"])
@pytest.mark.parametrize(
    "m,n,k,batch",
    [
        (1, 8_000_000, 2, 1),
        (8_000_000, 1, 2, 1),
        (1, 1, 10_000_000, 1),
        (9, 9, 2_000_000, 1),
        (9, 2_000_000, 9, 1),
        (2, 2, 2, 2_000_000),
    ],
)
def test_peak_memory_is_near_the_operand_size(
    gpuworth: Program, element_type: str, m: int, n: int, k: int, batch: int
) -> None:
    command = ("run", "matmul", "--type", element_type, "--threads", 2)
    baseline_megabytes, _ = peak_of(gpuworth, *command, "--size", 64, code=0)
    peak_megabytes, _ = peak_of(gpuworth, *command, "--size", f"{m}x{n}x{k}", "--batch", batch, code=0)
    operand_megabytes = 4 * batch * (m * k + k * n + m * n) / 1e6
    assert peak_megabytes - baseline_megabytes < operand_megabytes + 15
