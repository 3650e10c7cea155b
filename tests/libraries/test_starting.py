"""Loading the allowed packages."""

from contextlib import closing

import pytest

from grader.errors import UsageError
from grader.exercises.course.layout import Folders, declared_packages
from grader.worker.isolation.launcher import start_launcher
from grader.worker.isolation.orders import Setup
from grader.worker.isolation.verify import set_up_verified


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("A('x', allow=['scikit-learn', 'torch'])", ("numpy", "sklearn", "torch")),
        ("A('x')  # allow=['torch']", ()),
        ("A('x', allow=NAMES)", ()),
        ("A('x', allow=['torch']) if big else A('x', allow=[])", ()),
        ("A('x', allow=[", ()),
    ],
)
def test_only_a_plain_list_is_read_ahead(tmp_path, text, allowed):
    (tmp_path / "checks.py").write_text(text)
    assert declared_packages(Folders("hw", tmp_path, None)) == allowed


def test_a_missing_package_is_not_blamed_on_the_sandbox():
    allowed = ("numpy", "no_such_package")
    with closing(start_launcher()) as launcher:
        launcher.warm_up(allowed)
        with pytest.raises(UsageError, match=r"^Python cannot import .* no_such_package here"):
            set_up_verified(launcher, Setup(True, allowed, 1024))
