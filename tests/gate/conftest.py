import pytest

from tests.support import pooling_backend


@pytest.fixture
def pooling(tmp_path):
    """A config whose backend is the file $POOL, beside a right and a faulty one."""
    pooling_backend.write_cases(tmp_path / "cases")
    (tmp_path / "right.py").write_text(pooling_backend.SOURCE)
    (tmp_path / "faulty.py").write_text(pooling_backend.DIVISOR_FAULT)
    return {"suites": ["./cases"], "backends": [pooling_backend.backend("${POOL}")]}
