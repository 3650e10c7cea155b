"""`python -m grader.kits.hosted PLATFORM BUNDLE SUBMISSION RESULT`, as the entry scripts call it.

Each script first writes a result that reports a fault, so a file is there even if this dies.
"""

import json
import sys
from contextlib import closing
from pathlib import Path

from grader.data.results.feedback import for_student
from grader.data.results.model import Identity
from grader.data.uploads.tree import Disk
from grader.files import write_atomically
from grader.kits.hosted import budget, formats
from grader.kits.student.kit import Kit
from grader.marking.judge import Judge
from grader.submissions.answer import read_submission
from grader.worker.isolation.launcher import start_launcher


def main(platform: str, bundle: str, submission: str, result_file: str) -> int:
    with closing(start_launcher()) as launcher:
        kit = Kit.open(Path(bundle))
        folder = Disk().node("submission", submission, is_folder=True)
        patience = budget.SECONDS / len(kit.plan.exercises)
        judge = Judge(kit.loaded, kit.plan, launcher, memory=budget.MEMORY, patience=patience)
        result = judge.mark(Identity("student"), read_submission(folder, kit.loaded.spec, None))
    assignment = kit.loaded.assignment
    by_hand = {name: assignment.shares[name] for name in assignment.questions}
    shown = for_student(result, kit.manifest.feedback)
    document = getattr(formats, platform)(shown, kit.manifest, by_hand)
    write_atomically(Path(result_file), json.dumps(document, indent=1).encode())
    return 3 if result.faulted else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
