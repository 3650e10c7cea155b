"""A rehearsal before any fork, so that no worker pays for a first use of numpy or the loader."""

import socket
import sys

import numpy as np

from grader.sandbox import messages as m
from grader.sandbox.worker import Service
from grader.source.code import Code
from grader.values.arguments import encode

_SOURCE = '''
import math
import numpy as np

def helper(x, y):
    """Rehearses."""
    z = np.exp(x - x.max(axis=1, keepdims=True)) * np.where(x > 0, np.abs(x), 1) ** 2
    z[np.arange(len(y)), y] += np.log(np.sqrt(np.maximum(z, 1)).sum(axis=1)).mean()
    return z

def rehearsal(x, y, rate=0.5):
    rows = [[math.exp(value) for value in row] for row in x.tolist()]
    return -np.sum(helper(x, y) @ x.T) / len(y) + np.mean(rate * np.eye(3)[y] == x), rows
'''


def rehearse() -> None:
    streams = sys.stdin, sys.stdout, sys.stderr
    code = Code.of_script("rehearsal.py", _SOURCE)
    calls = [encode([np.ones((2, 3)), np.arange(2)])] * 3
    with socket.socket(socket.AF_UNIX) as unused:
        for _ in range(8):  # Python specialises code after a few runs
            service = Service(unused, {})
            service.handle(m.Open(code, ("numpy",), (), 100, ("rehearsal",)))
            service.handle(m.Run("rehearsal", calls, 1))
    sys.stdin, sys.stdout, sys.stderr = streams
