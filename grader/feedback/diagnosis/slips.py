"""Claims that rest on what was recorded for the first calls: slips that any exercise allows."""

from collections.abc import Iterator

from grader.data.values.compare import agrees
from grader.data.values.outputs import OutputReader
from grader.exercises.cases.mistakes import SLIP
from grader.feedback.diagnosis.claims import Claim, Reach
from grader.feedback.diagnosis.finding import phrase
from grader.feedback.diagnosis.pairs import ROUGHLY
from grader.feedback.diagnosis.samples import ENOUGH, Evidence, Sample


def known_slips(evidence: Evidence) -> Iterator[Claim]:
    if evidence.naming.lists and not (evidence.run.key.expected.data % 1).any():
        return  # with whole numbers, `<` for `<=` looks like an argument that is off by one
    for slip, outputs in evidence.run.key.mistakes:

        def true_of(sample: Sample, known: OutputReader = outputs) -> bool | None:
            recorded = sample.place < len(known)
            return agrees(sample.actual, known[sample.place], ROUGHLY) if recorded else None

        if slip.name.startswith(SLIP) and true_of(evidence.samples[0]):
            said = phrase("quoted", name=slip.name, text=slip.sentence)
            yield Claim(said, true_of, Reach.EVERY | Reach.ORDINARY, ENOUGH)
