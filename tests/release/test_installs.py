import shutil
import subprocess
import sys

import pytest
import yaml

from tests.support.grading import REFERENCE, REPO, grade, write

GIT = "git -c user.name=test -c user.email=test@example.invalid"


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.slow
def test_the_demo_runs_outside_the_checkout(tmp_path, shell, new_environment, source):
    for name in ("grader", "assignments", "solutions"):
        shutil.copytree(REPO / name, tmp_path / "source" / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(REPO / name, tmp_path / "source")
    bin = new_environment(tmp_path / "venv")
    if source == "wheel":
        shell(f"{sys.executable} -m uv build --quiet --wheel --out-dir dist source", tmp_path)
        shell("python -m pip install dist/*.whl", tmp_path, bin)
    else:
        shell(f"git init -q && git add . && {GIT} commit -qm all", tmp_path / "source")
        shell(f"python -m pip install git+file://{tmp_path}/source", tmp_path, bin)
    shutil.rmtree(tmp_path / "source")
    assert "12 students: marked 12" in shell("grade demo", tmp_path, bin)
    assert (tmp_path / "demo/index.html").exists()


@pytest.mark.slow
def test_the_instructors_workflows_run(tmp_path, shell, new_environment):
    course = tmp_path / "course"
    grade("init", course)
    repository = write(tmp_path / "repository", {"softmax.py": REFERENCE})
    shell(f"git init -q && git add . && {GIT} commit -qm work", repository)
    write(
        course,
        {
            "ci/students.txt": f"\ufeff# ids\r\n001 file://{repository}\r\n002 file://{tmp_path}/gone".encode()
        },
    )
    github = yaml.safe_load((course / ".github/workflows/grade.yml").read_text())
    gitlab = yaml.safe_load((course / ".gitlab-ci.yml").read_text())
    steps = [step["run"] for step in github["jobs"]["grade"]["steps"] if "run" in step]
    assert steps == gitlab["hidden-checks"]["script"]
    shell("\n".join(steps), course, new_environment(tmp_path / "venv"), ASSIGNMENT="softmax")
    rows = (course / "results/grades.csv").read_text().splitlines()
    assert rows[1].startswith("001,,,100,") and rows[2].startswith("002,,,0,")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_github_workflows_pass_actionlint(tmp_path):
    grade("init", tmp_path / "course", "--empty")
    grade("release", "softmax", "--out", tmp_path / "kit")
    workflows = list(tmp_path.glob("*/.github/workflows/*.yml"))
    assert len(workflows) == 2
    workflows.append(REPO / ".github/workflows/tests.yml")
    assert subprocess.run(["actionlint", *workflows]).returncode == 0
