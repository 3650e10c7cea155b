"""These tests need no sandbox and no Unix tool, so they run on Windows and macOS too."""

import os
import shutil

import pytest

from tests.support.grading import grade


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """`.ci/wine` names a kit that was made on Linux, as an instructor's would be."""
    if made := os.environ.get("LOSSGRADE_TEST_KIT"):
        return made
    folder = tmp_path_factory.mktemp("released")
    grade("release", "softmax", "--out", folder)
    return folder


@pytest.fixture
def kit(released, tmp_path):
    return shutil.copytree(released, tmp_path / "José's kit 김")
