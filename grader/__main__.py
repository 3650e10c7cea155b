"""`python -m grader`, for when `grade` is not on the PATH."""

from grader.cli.main import main

if __name__ == "__main__":
    main(prog_name="grade")
