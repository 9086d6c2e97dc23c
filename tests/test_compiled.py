from scoreseek.compiled import kernel


@kernel()
def square(x):
    return x * x


@kernel(error_model="numpy")
def reciprocal_square(x):
    return 1 / square(x)


def test_a_kernel_calls_another_and_keeps_its_options():
    assert (reciprocal_square(2.0), reciprocal_square(0.0)) == (0.25, float("inf"))
