"""How much one submission may hold, and the refusal of what cannot be read."""

MIB = 1 << 20
FILE_BYTES = 256 * MIB
CODE_CHARACTERS = 4_000_000  # in one file, without a notebook's outputs
CELLS = 20_000
JSON_VALUES = 10_000_000  # in one notebook; each can cost far more memory than its bytes
TEXT_BYTES = 100 * MIB  # of anything but well-formed UTF-8 JSON, which is far quicker to read
ZIP_DEPTH = 4
FOLDER_DEPTH = 40
INDEX_BYTES = 16 * MIB  # a zip's list of names
CLASS_INDEX_BYTES = 256 * MIB
DATA_BYTES = 16 * MIB  # of a student's own data files that their code names
DATA_FILES = 250
SMALL_FILE_BYTES = 64 << 10  # such a file reaches the worker even if the code does not name it
LISTED_FILES = 2_000  # around one file that is named on the command line
TOTALS = {
    "files and folders": 100_000,
    "files that may hold code": 2_000,
    "characters of code": 20_000_000,
    "notebook cells": 1_000_000,
    "bytes in scripts and irregular notebooks": TEXT_BYTES,
    "bytes when unpacked": 1024 * MIB,
}


class Unreadable(Exception):
    """One file cannot be read. The message completes a sentence that starts with its name."""


class Refused(Exception):
    """Nothing in the submission can be graded. The message is a whole sentence."""


class Budget:
    """What one submission has left of the totals."""

    def __init__(self, unpacked: int | None = None) -> None:
        self._left = TOTALS | ({} if unpacked is None else {"bytes when unpacked": unpacked})

    def spend(self, amount: int, of: str) -> None:
        self._left[of] -= amount
        if self._left[of] < 0:
            raise Refused(f"The submission is over the limit of {TOTALS[of]:,} {of}.")
