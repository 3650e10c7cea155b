"""`grade release`."""

from pathlib import Path

import click
from msgspec import convert

from grader.authoring.release import bundles, packing
from grader.authoring.release.full_marks import require_full_marks
from grader.authoring.release.selection import strays
from grader.cli import options
from grader.exercises.course.layout import PUBLIC_CASES, Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.kits.student.kit import Manifest

_NEXT = {
    "students": "Hand out this folder. It holds no reference, hidden check or mistake's code.",
    "gradescope": "Upload the zip as the autograder, for {auto:g} points. Keep it from students.",
    "prairielearn": "Build and push the image in image/, then put the folder under questions/.",
    "classroom50": "Put it in autograders/ASSIGNMENT/. It holds the public checks only.",
}

# What each platform needs, so that it does not take the exercises' score for the whole mark.
_BY_HAND = {
    "gradescope": "Enable manual grading, and add these to the outline",
    "prairielearn": "Set autoPoints and manualPoints in the ratio {auto:g} to {hand:g}",
    "classroom50": "Its scores leave these out. Use `grade run` and `grade review` for marks",
}


@click.command()
@click.argument("assignment")
@click.option("--out", required=True, type=Path, metavar="DIR", help="A new or empty folder.")
@click.option(
    "--for", "target", type=click.Choice(list(_NEXT)), default="students", show_default=True
)
@options.course
@options.feedback
@click.option(
    "--visibility",
    type=click.Choice(["visible", "after_due_date", "after_published", "hidden"]),
    default="visible",
    show_default=True,
    help="When Gradescope shows students their results.",
)
@click.option(
    "--image", default="lossgrade-grader", show_default=True, help="PrairieLearn's image."
)
def release(
    assignment: str,
    out: Path,
    target: str,
    course_dir: Path | None,
    feedback: str | None,
    visibility: str,
    image: str,
) -> None:
    """Build the student kit, or a bundle for a hosted platform."""

    course = Course.find(course_dir)
    level = feedback or course.settings.feedback
    manifest = convert(
        {"assignment": assignment, "feedback": level, "visibility": visibility}, Manifest
    )
    if target == "gradescope":
        files = bundles.gradescope(course, manifest)
    elif target == "prairielearn":
        files = bundles.prairielearn(course, manifest, image)
    elif target == "classroom50":
        files = bundles.classroom50(course, assignment)
    else:
        files = packing.student_kit(course, assignment)
    require_full_marks(LoadedAssignment(course.folders(assignment)), course.settings.seed)
    packing.write_release(files, out)
    public = LoadedAssignment(course.folders(assignment), public=True)
    declared = public.assignment
    by_hand = {name: declared.shares[name] for name in declared.questions}
    points = {"auto": sum(declared.points.values()), "hand": sum(by_hand.values())}
    click.echo(f"Wrote {out}. {_NEXT[target].format(**points)}")
    if by_hand and target in _BY_HAND:
        listed = ", ".join(f"{name} ({share:g} points)" for name, share in by_hand.items())
        click.echo(f"Marked by hand: {listed}. {_BY_HAND[target].format(**points)}.")
    if target in ("students", "classroom50"):
        for name in strays(public):
            click.echo(f"Note: left out {name}, which the handout does not name.", err=True)
    elif course.settings.seed == 0:
        click.echo(f"Note: {PUBLIC_CASES}", err=True)
