"""Keeps drawn plans, keyed by all that affects them."""

import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from msgspec import DecodeError, msgpack
from platformdirs import user_cache_path

from grader.data.libraries.preload import speed_up_jax
from grader.exercises.cases.plan import Plan, Spread
from grader.exercises.course.layout import ENGINE, digest
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.files import write_atomically

# The parts of the engine that a mark or its explanation depends on.
_GRADING_CODE = ("data", "exercises", "feedback", "marking", "worker")


def plan_for(
    loaded: LoadedAssignment, seed: int, kept: bytes | None = None, spread: Spread = map
) -> Plan:
    """The plan `kept` with earlier results if it still applies, else the cached or a new one."""
    key, libraries = plan_key(loaded, seed), _library_versions(loaded.assignment.allowed)
    if (plan := decode_plan(kept)) and plan.key == key:
        return plan
    place = digest(str(part).encode() for part in (loaded.folders, loaded.public, seed))
    name = f"{loaded.name}-{place}"
    if (plan := cached(name)) and (plan.key, plan.libraries) == (key, libraries):
        return plan
    from grader.exercises.cases.draw_plan import draw_exercises

    if "jax" in sys.modules:
        speed_up_jax()
    plan = Plan(key, libraries, *draw_exercises(loaded, seed, spread=spread))
    if loaded.assignment.suite:
        from grader.exercises.suites.trial import add_suite

        add_suite(plan, loaded, seed)
    keep(name, encode_plan(plan))
    return plan


def cached(name: str) -> Plan | None:
    with suppress(OSError):
        return decode_plan(_path(name).read_bytes())
    return None


def keep(name: str, encoded: bytes) -> None:
    with suppress(OSError):  # without a cache, the next run only takes longer
        _path(name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(_path(name), encoded, mode=0o600)


def _path(name: str) -> Path:
    return user_cache_path("lossgrade") / "cases" / f"{name}.msgpack"


def encode_plan(plan: Plan) -> bytes:
    body = msgpack.encode(plan)
    return digest([body]).encode() + body


def decode_plan(data: bytes | None) -> Plan | None:
    """None for damaged data, since one wrong expected value would be a wrong mark."""
    if not data or digest([data[32:]]).encode() != data[:32]:
        return None
    try:
        return msgpack.decode(memoryview(data)[32:], type=Plan)
    except DecodeError:
        return None


def plan_key(loaded: LoadedAssignment, seed: int) -> str:
    parts = [_engine_digest().encode(), f"{seed} {loaded.public}".encode()]
    for name, path in loaded.folders.files().items():
        if (
            path.suffix not in (".md", ".ipynb")
            or "/data/" in name
            or name.startswith("solutions/")
        ):
            parts += [name.encode(), path.read_bytes()]
    return digest(parts)


@cache
def _engine_digest() -> str:
    paths = [path for part in _GRADING_CODE for path in sorted((ENGINE / part).rglob("*.py"))]
    return digest(path.read_bytes() for path in [*sorted(ENGINE.glob("*.py")), *paths])


def _library_versions(allowed: tuple[str, ...]) -> str:
    spec = find_spec("hypothesis")  # importing it, or its metadata, would cost more than grading
    installed = Path(spec.origin).stat().st_mtime_ns if spec and spec.origin else 0
    others = [getattr(sys.modules.get(name), "__version__", "") for name in allowed]
    return (
        f"python {sys.version_info[:2]} numpy {np.__version__} hypothesis of {installed} {others}"
    )
