"""`python -m grader.kits.hosted PLATFORM BUNDLE SUBMISSION RESULT`, as the entry scripts call it.

Each script first writes a result that reports a fault, so a file is there even if this dies.
"""

import json
import sys
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from grader.data.results.feedback import for_student
from grader.data.results.model import Identity, Status, SubmissionResult
from grader.data.uploads.tree import Disk
from grader.files import write_atomically
from grader.kits.hosted import budget, formats
from grader.kits.student.kit import Kit
from grader.marking.judge import Judge
from grader.submissions.answer import read_submission
from grader.worker.isolation.launcher import start_launcher

_HELD = "The course staff must look at your work before these count: {}. They show 0 until then."


def _withheld(result: SubmissionResult) -> SubmissionResult:
    """No platform can hold a mark. The evidence goes to the log, which only staff can read."""
    if not (held := [each for each in result.exercises if each.held]):
        return result
    for each in held:
        print(f"Held: {each.name}, which would score {each.score:g}. {each.held}")
        each.score, each.status, each.message = 0.0, Status.FAILED, "It is held for review."
    note = _HELD.format(", ".join(each.name for each in held))
    score = round(sum(each.score for each in result.exercises), 2)
    return replace(result, score=score, notes=[note, *result.notes])


def main(platform: str, bundle: str, submission: str, result_file: str) -> int:
    with closing(start_launcher()) as launcher:
        kit = Kit.open(Path(bundle))
        folder = Disk().node("submission", submission, is_folder=True)
        patience = budget.SECONDS / len(kit.plan.exercises)
        judge = Judge(kit.loaded, kit.plan, launcher, memory=budget.MEMORY, patience=patience)
        result = judge.mark(Identity("student"), read_submission(folder, kit.loaded.spec, None))
    assignment = kit.loaded.assignment
    by_hand = {name: assignment.shares[name] for name in assignment.questions}
    shown = for_student(_withheld(result), kit.manifest.feedback)
    document = getattr(formats, platform)(shown, kit.manifest, by_hand)
    write_atomically(Path(result_file), json.dumps(document, indent=1).encode())
    return 3 if result.faulted else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
