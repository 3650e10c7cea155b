import re
from collections import defaultdict

from tests.support.grading import REPO


def test_each_class_name_has_one_meaning():
    homes = defaultdict(list)
    for path in (REPO / "grader").rglob("*.py"):
        for name in re.findall(r"^class (\w+)", path.read_text("utf-8"), re.M):
            homes[name].append(path.relative_to(REPO).as_posix())
    assert homes
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
