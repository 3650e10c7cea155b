"""What the sandbox refuses fails in a student's own check too."""

from contextlib import closing

import pytest

from grader.data.source.code import Code
from grader.kits.student.checker import Checker
from grader.submissions.submission import Submission
from grader.worker.isolation.spawn_launcher import SpawnLauncher
from tests.support.grading import REFERENCE

USES = {
    "softmax": ("subprocess.run([sys.executable, '-V'])", "other programs"),
    "one_hot": ("multiprocessing.get_context('spawn').Process().start()", "other programs"),
    "predict": ("np.loadtxt(ELSEWHERE)", "Put the file beside your answer"),
    "log_softmax": ("pathlib.Path(ELSEWHERE).unlink()", "cannot reach this place"),
    "softmax_loss": ("multiprocessing.Lock()", "`multiprocessing`"),
    "svm_loss_grad": ("concurrent.futures.ThreadPoolExecutor(2).submit(int).result()", None),
    "svm_loss": ("socket.socket().bind(('127.0.0.1', 0))", "the network"),
    "cross_entropy": ("pathlib.Path('own.txt').write_text('1'); import decimal, numpy.fft", None),
}


@pytest.mark.parametrize("launcher", ["spawned", "default"])
def test_programs_the_network_and_other_files_are_refused(launcher, check, kit, tmp_path):
    (tmp_path / "weights.txt").write_text("1")
    source = f"{REFERENCE}\nimport concurrent.futures, multiprocessing.pool\n"
    source += "import pathlib, socket, subprocess, sys\n"
    for name, (use, _) in USES.items():
        use = use.replace("ELSEWHERE", repr(str(tmp_path / "weights.txt")))
        source += f"def {name}(*args, right={name}):\n    {use}\n    return right(*args)\n"
    if launcher == "spawned":
        with closing(SpawnLauncher()) as spawner:
            submission = Submission(Code.of_script("softmax.py", source))
            result = Checker(kit, spawner, shrink="none").check(submission, list(USES))
    else:
        result = check(source, *USES)
    assert (tmp_path / "weights.txt").exists()
    for each in result.exercises:
        said = USES[each.name][1]
        assert said in each.first_failure.message if said else not each.first_failure
