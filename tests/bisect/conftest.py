import pytest

from tests.support.bisecting import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "a project")
