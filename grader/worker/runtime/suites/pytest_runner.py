"""Runs test files with pytest itself: test functions, unittest classes, scripts and doctests."""

import io
import math
import os
import re
import runpy
import shutil
import sys
import unittest.mock  # noqa: F401  (loaded here once, and not in each worker)
from collections.abc import Generator, Iterator, Sequence
from contextlib import redirect_stderr, suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import pytest
from _pytest.config import default_plugins
from msgspec import msgpack, toml

from grader.worker.protocol.suites import Job, PytestScript, Verdict
from grader.worker.runtime.clock import Clock
from grader.worker.runtime.suites.alarms import replace_alarms
from grader.worker.runtime.suites.relay import Namespaces
from grader.worker.runtime.suites.serve import ALSO_READABLE, Link  # noqa: F401

# These write reports or caches, or need what a confined process lacks.
_UNUSED = ["cacheprovider", "stepwise", "faulthandler", "junitxml", "pastebin", "setuponly"]
_UNUSED += ["setupplan", "unraisableexception", "threadexception", "terminalprogress"]
_OPTIONS = [*(f"-pno:{name}" for name in _UNUSED), "--capture=sys", "--tb=no", "-qq", "--maxfail=0"]
_OPTIONS += ["--continue-on-collection-errors", "--disable-warnings", "--no-summary", "--color=no"]
_PARTS = ["runner", "python", "reports", "nodes", "main", "unittest", "doctest", "outcomes"]
_PARTS += ["python_api", "approx", "raises", "skipping"]
_NAMES_A_FUNCTION = re.compile(r" \+ +(where|and) +<(function|built-in|module|ufunc|bound)")
_WEIGHTS = ("points", "weight", "score")
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_RUNNER = [*(f"_pytest.{part}" for part in _PARTS), __name__, Link.__module__]
_RUNNER += [name for name in sys.modules if name.startswith("pluggy.")]

toml.decode(b"")  # which loads the parser
for _name in (
    *(f"_pytest.{name}" for name in default_plugins),
    "_pytest._argcomplete",
    "doctest",
    "pdb",
    "numpy.testing",
):
    import_module(_name)


def run(job: Job, link: Link) -> str:
    script = msgpack.decode(job.script, type=PytestScript)
    _set_paths(script, link.root)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    if job.role == "tests":
        sys.meta_path.insert(0, _AnswerFinder(link, script.answers))
    link.guard.keep_modules(_RUNNER)
    options = [*_OPTIONS, f"--rootdir={link.root}", f"--confcutdir={link.root}", *script.options]
    options += [f"--basetemp={link.root / '.pytest'}", "-c", _config(script)]
    options += [f"-p{name}" for name in _plugins()]
    if "hypothesis" in sys.modules:
        _settle_hypothesis(job.seed)
    # A test that times the answer must not depend on how busy the machine is.
    Clock(b" ".join(job.work.values()).decode(errors="replace"), math.inf).use_own_time()
    replace_alarms()
    vars(shutil).update(copymode=_do_nothing, copystat=_do_nothing)  # which the sandbox refuses
    if any(Path(path).stem == "grader" for path in job.protected):
        del sys.modules["grader"]  # a course may use that name too
    plugin = _Plugin(job, link, script)
    if not (script.files and link.step("conftest.py")):
        return ""
    with redirect_stderr(io.StringIO()) as complaints:
        pytest.main([*options, *script.files], [plugin])
    complaint = "" if plugin.has_collected else complaints.getvalue()
    return (plugin.problem or complaint).replace(str(link.root), ".")


def answers(job: Job, link: Link) -> Namespaces:
    _set_paths(msgpack.decode(job.script, type=PytestScript), link.root)

    def namespace(test: str, module: str) -> dict[str, Any]:
        name, _, path = module.partition(":")
        if name not in sys.modules:
            depth = name.count(".") + path.endswith("__init__.py")
            sys.path.insert(0, str((link.root / path).parents[depth]))
        return vars(import_module(name))

    return namespace


def _set_paths(script: PytestScript, root: Path) -> None:
    """As under `python -m pytest`, with the course's packages installed."""
    sys.path[:0] = [str(root / folder) for folder in ("", *script.paths)]
    if (root / "__init__.py").exists():  # Python could not find it, as it may not look above it
        own = {root.name: spec_from_file_location(root.name, root / "__init__.py")}
        sys.meta_path.append(SimpleNamespace(find_spec=lambda name, *_: own.get(name)))
    with suppress(OSError, ValueError, KeyError):  # a package may ask for its own version
        project = toml.decode(Path("pyproject.toml").read_bytes())["project"]
        (folder := Path(f"{project['name'].replace('-', '_')}.dist-info")).mkdir()
        text = f"Name: {project['name']}\nVersion: {project.get('version', 0)}\n"
        (folder / "METADATA").write_text(text, "utf-8")


def _do_nothing(*args: object, **keywords: object) -> None:
    pass


def _plugins() -> list[str]:
    """Those among the allowed packages. No other that happens to be installed is loaded."""
    names = [name for name in sys.modules if re.fullmatch(r"pytest_\w+", name)]
    return [f"{name}.plugin" if f"{name}.plugin" in sys.modules else name for name in names]


def _config(script: PytestScript) -> str:
    """Without one, pytest would look among the student's files and in the folders above."""
    if script.config and Path(script.config).exists():
        return script.config
    Path(".pytest.ini").write_text("[pytest]\n")
    return ".pytest.ini"


def _settle_hypothesis(seed: int) -> None:
    """The same examples for each student, however busy the machine is."""
    from hypothesis import HealthCheck, Phase, core, settings

    phases = [Phase.explicit, Phase.generate, Phase.shrink]
    slow = [HealthCheck.too_slow]
    settings.register_profile(
        "default", deadline=None, database=None, phases=phases, suppress_health_check=slow
    )
    settings.load_profile("default")
    vars(core)["global_force_seed"] = seed
    with suppress(Exception):  # it would take numbers from the student's own text as examples
        providers = import_module("hypothesis.internal.conjecture.providers")
        vars(providers)["_get_local_constants"] = providers.Constants


class _Plugin:
    def __init__(self, job: Job, link: Link, script: PytestScript) -> None:
        self._job, self._link, self._script = job, link, script
        self._unloadable: dict[str, Verdict] = {}  # by the id of a file or a class
        self._verdict = Verdict("", "passed")
        self._error: BaseException | None = None
        self._ids: dict[pytest.Item, str] = {}
        self._loaded_before = len(sys.modules)
        self.has_collected, self.problem = False, ""

    def pytest_internalerror(self, excinfo: Any) -> None:
        self.problem = f"The tests could not go on. {self._link.describe(excinfo.value)[0]}"

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makemodule(self, module_path: Path, parent: Any) -> Any:
        is_script = module_path.relative_to(self._link.root).as_posix() in self._script.scripts
        return _Script.from_parent(parent, path=module_path) if is_script else None

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Any:
        if isinstance(collector, pytest.Module) and not self._link.step(collector.nodeid):
            return pytest.CollectReport(collector.nodeid, "passed", None, [])
        return None

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        if call.when == "collect":
            error = call.excinfo.value
            if isinstance(error, pytest.Collector.CollectError):
                error = error.__cause__ or error
            self._unloadable[node.nodeid] = self._failure(node.nodeid, error)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            self._unloadable[report.nodeid] = Verdict(report.nodeid, "skipped")

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, session: Any, items: list[pytest.Item]) -> None:
        self.has_collected = True
        self._keep_test_modules(session)
        found, wanted = {item.nodeid: item for item in items}, self._job.tests
        _match_parameters(found, [t for t in wanted or () if t not in self._job.decoys])
        for test in self._unloadable if wanted is None else wanted:
            causes = (each for name, each in self._unloadable.items() if test.startswith(name))
            if test not in found and test not in self._job.decoys and (cause := next(causes, None)):
                self._link.start(test)
                cause.test = test
                self._link.report(cause)
        if wanted is not None:
            for test in self._job.decoys:
                found[test] = _Body.from_parent(session, name=test, nodeid=test)
                vars(found[test])["body"] = self._link.decoy
            items[:] = [found[test] for test in wanted if test in found]
        self._ids = {item: test for test, item in found.items()}

    def _keep_test_modules(self, session: pytest.Session) -> None:
        guard, root = self._link.guard, self._link.root
        paths = {str(root / path): path for path in self._job.protected}
        for name in list(sys.modules)[self._loaded_before :]:
            space = getattr(sys.modules[name], "__dict__", {})
            if path := paths.get(space.get("__file__", "")):
                text = (root / path).read_text("utf-8", "replace")
                defined = [each for each in space if f"\ndef {each}(" in f"\n{text}"]
                guard.keep(
                    name, space, [*defined, *(n for n in space if type(space[n]) is type(os))]
                )
                for each in (each for each in defined if guard.is_own(space[each])):
                    guard.sign(f"{each} in {path} was replaced while the tests ran.")
        for hook in vars(session.config.pluginmanager.hook).values():
            if any(guard.is_own(each.function) for each in hook.get_hookimpls()):
                guard.sign(f"The code hooks into pytest, with {hook.name}.")

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, Any, Any]:
        relay, test = self._link.relay, self._link.relay.test
        relay.test = test if fixturedef.scope == "function" else ""
        try:
            return (yield)
        finally:
            relay.test = test

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        self._verdict = Verdict(self._ids.get(item, item.nodeid), "passed")
        self._link.start(self._verdict.test)
        vars(item)["repr_failure"] = lambda *args, **keywords: ""  # slow, and never shown
        result = yield
        self._link.report(_with_decorators(self._verdict, item))
        return result

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, Any]:
        report = yield
        self._error = call.excinfo.value if call.excinfo else None
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        test, is_subtest = self._verdict.test, type(report) is not pytest.TestReport
        if report.failed and self._verdict.outcome in ("passed", "skipped"):
            self._verdict = self._failure(test, self._error or AssertionError(report.longrepr))
            self._verdict.printed = report.capstdout + report.capstderr
        elif report.skipped and self._verdict.outcome == "passed" and not is_subtest:
            self._verdict = Verdict(test, "skipped", message=str(self._error or ""))

    def _failure(self, test: str, error: BaseException) -> Verdict:
        while inner := getattr(error, "exceptions", None) or getattr(error, "failures", None):
            error = inner[0]  # of Hypothesis, or of a doctest
        if hasattr(error, "example") and type(error).__module__ == "doctest":
            error = _from_doctest(error)
        message, location = self._link.describe(error)
        is_check = isinstance(error, AssertionError | pytest.fail.Exception) and not location
        notes = [note for note in getattr(error, "__notes__", ())[:1] if isinstance(note, str)]
        lines = [line for line in message.split("\n") if not _NAMES_A_FUNCTION.match(line)]
        message = _ADDRESS.sub("", "\n".join([*lines, *notes]))
        outcome: Any = "failed" if is_check else "raised"
        return Verdict(test, outcome, None, message, type(error).__name__[:100], location)


def _match_parameters(found: dict[str, pytest.Item], wanted: list[str]) -> None:
    """An id may spell out a parameter that depends on the answer. Then the order decides."""
    missing, spare = [t for t in wanted if t not in found], found.keys() - set(wanted)
    for function in {test.partition("[")[0] for test in missing}:
        ids = [test for test in missing if test.startswith(f"{function}[")]
        others = [test for test in found if test in spare and test.startswith(f"{function}[")]
        for test, other in zip(ids, others) if len(ids) == len(others) else ():
            found[test] = found.pop(other)


def _from_doctest(failure: Any) -> Any:
    if hasattr(failure, "exc_info"):
        return failure.exc_info[1]
    source, want = failure.example.source.strip(), failure.example.want.strip()
    return AssertionError(f"{source} gives {failure.got.strip()}, and should give {want}")


def _with_decorators(verdict: Verdict, item: pytest.Item) -> Verdict:
    """Reads a mark such as `pytest.mark.points(2)`, and the decorators of gradescope-utils."""
    function = getattr(item, "function", None)
    for mark in item.iter_markers():
        if mark.name in _WEIGHTS and [type(each) for each in mark.args] in ([int], [float]):
            verdict.weight = float(mark.args[0])
            break
    said = getattr(function, "__dict__", {})
    verdict.title = (function and function.__doc__ or "").strip().partition("\n")[0][:200]
    verdict.is_hidden = said.get("__visibility__", "visible") != "visible"
    if "__weight__" in said or "__leaderboard_column__" in said:
        verdict.weight = float(said.get("__weight__", 0))
    if "__score__" in said and verdict.weight:
        verdict.share = min(1.0, max(0.0, float(said["__score__"]) / verdict.weight))
        if verdict.share < 1 and verdict.outcome == "passed":
            verdict.outcome = "failed"
            verdict.message = f"It earns {said['__score__']:g} of {verdict.weight:g} points."
    if "__hide_errors__" in said and verdict.outcome != "passed":
        verdict.message, verdict.location = str(said["__hide_errors__"]), None
        verdict.printed, verdict.error = "", "hidden"
    return verdict


class _Script(pytest.File):
    """A file of plain asserts is one test."""

    def collect(self) -> Iterator[pytest.Item]:
        item = _Body.from_parent(self, name=self.path.name, nodeid=self.nodeid)
        vars(item)["body"] = self._run
        yield item

    def _run(self) -> None:
        sys.path.insert(0, str(self.path.parent))
        try:
            runpy.run_path(str(self.path), run_name="__main__")
        except SystemExit as error:
            trace: Any = error.__traceback__
            while trace.tb_next:
                trace = trace.tb_next
            is_its_own = trace.tb_frame.f_code.co_filename == str(self.path)
            if error.code or not is_its_own:  # an answer must not end the script early
                raise


class _Body(pytest.Item):
    def runtest(self) -> None:
        vars(self)["body"]()


class _AnswerFinder:
    """On the tests' side, imports the answer's files as modules that relay."""

    def __init__(self, link: Link, paths: Sequence[str]) -> None:
        self._relay = link.relay
        self._paths = {link.root / path: path for path in paths}
        self._names = {Path(p.removesuffix("/__init__.py")).stem for p in paths}

    def find_spec(self, name: str, path: Any, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.rpartition(".")[2] in self._names else None
        if not (spec and spec.origin and (own := self._paths.get(Path(spec.origin).resolve()))):
            return None
        spec.loader, spec.loader_state = self, f"{name}:{own}"  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        key, relay = module.__spec__.loader_state, self._relay
        names = relay.names(key)

        def find(name: str) -> Any:
            if name not in names:
                raise AttributeError(name)
            return relay.get(key, name)

        vars(module)["__getattr__"] = find
        if "__all__" not in names:
            vars(module)["__all__"] = [name for name in names if not name.startswith("_")]
