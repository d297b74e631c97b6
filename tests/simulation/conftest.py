import pytest

from lsp.core.threads import single_blas


@pytest.fixture(autouse=True)
def one_blas_thread():
    """These tests solve many small systems, which BLAS's threads only slow down."""
    with single_blas():
        yield
