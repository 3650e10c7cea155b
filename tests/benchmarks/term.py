"""Times `grade term report` for 1,000 students and ten assignments."""

import random
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from grader.data.results.store import Store
from tests.benchmarks.timing import ours, typical
from tests.results.samples import result
from tests.support.grading import write


def write_term(root, students=1000, assignments=10):
    chance, ids = random.Random(0), [f"{42000 + number}" for number in range(students)]
    settings = 'time_zone = "Europe/Berlin"\nlate_days = 5\npercent_per_day = 10\n'
    for number in range(assignments):
        name, due = f"lab{number}", datetime(2026, 2, 2, 23, 59) + timedelta(weeks=number)
        settings += f'[assignments.{name}]\ndue = "{due}"\n'
        with Store.open(root / name, name) as store:
            for id in chance.sample(ids, students * 19 // 20):
                time = f"{due + timedelta(hours=chance.randint(-99, 40)):%Y-%m-%dT%H:%M}+01:00"
                who = {"name": f"Sample Student{id}", "submitted_at": time}
                store.put(result(id, loss=float(chance.randint(20, 60)), **who), "")
    rows = "".join(
        f"{id},Sample Student{id},s{id}@example.edu,{chance.randint(9, 80)}\n" for id in ids
    )
    files = dict.fromkeys(("roster.csv", "exam.csv"), f"student,name,email,score\n{rows}")
    write(root, files | {"term.toml": f'{settings}[columns.exam]\nfile = "exam.csv"\nout_of = 80'})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_term(Path(folder))
        print(
            f"The term's page and table: {typical(lambda _: ours('term', 'report', folder)):.2f} s"
        )
