"""Has Hypothesis look for a simpler input on which a property fails."""

from grader.cases.plan import Case
from grader.cases.seeded import Drawn
from grader.cases.strategies import simplest
from grader.judge.sitting import Sitting
from grader.judge.verdicts import Miss, authored
from grader.values.arguments import encode


def shrunk(sitting: Sitting, miss: Miss) -> Miss:
    """Changes what is shown, never the mark."""
    check = sitting.key.authored.get(miss.check.name)
    if check is None or not check.arity or sitting.stop:
        return miss

    def attempt(drawn: Drawn) -> Miss | None:
        found = authored(sitting, miss.check, Case([], False, encode(drawn.args)))
        return found if found and type(found.error) is type(miss.error) else None

    drawn = simplest(check.inputs, lambda drawn: attempt(drawn) is not None)
    simpler = attempt(drawn) if drawn else None
    sitting.stop = None  # a limit met while searching is not the student's result
    return simpler or miss
