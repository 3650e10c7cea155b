"""Errors that the command line reports in one line, without a traceback."""


class UsageError(Exception):
    """Something that the user can put right. The message says how. Exit status 2."""


class AuthorError(UsageError):
    """A fault in a course's own files, named by file and line."""


class GraderFault(Exception):
    """A fault of the grader or its machine, never of a student. Exit status 3."""
