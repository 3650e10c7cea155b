"""Imports the allowed packages once, with the parts that they would load late for each student."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec

from grader.errors import UsageError

# One core, no GPU and no compiler, wherever code runs, so that its marks are the same everywhere.
SETTINGS = {
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "VECLIB_MAXIMUM_THREADS": "1",  # numpy's BLAS on macOS
    "CUDA_VISIBLE_DEVICES": "",
    "TORCHDYNAMO_DISABLE": "1",  # `torch.compile` then leaves a function as it is
    "PYTORCH_JIT": "0",  # and so does `torch.jit.script`
    "JOBLIB_MULTIPROCESSING": "0",  # `n_jobs=` then needs no process
    "LOKY_MAX_CPU_COUNT": "1",
    "JAX_PLATFORMS": "cpu",
    "JAX_DISABLE_MOST_OPTIMIZATIONS": "1",  # cases are small, so compiling takes most of the time
    "NPROC": "1",  # the size of JAX's thread pools
    "MPLBACKEND": "agg",
}


def preload(allowed: Iterable[str]) -> None:
    """A name with a dot loads that submodule alone."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name in allowed:
            try:
                package = import_module(name)
            except Exception as error:
                raise UsageError(
                    f"Python cannot import the allowed package {name} here ({error}). Install it "
                    "beside lossgrade."
                ) from error
            with suppress(Exception):  # what fails here is tried again by the code that needs it
                _WARM_UPS.get(name.partition(".")[0], lambda: None)()
            if name != "numpy" and hasattr(package, "__path__"):
                _import_lazy_parts(name, set(getattr(package, "__all__", ())) - set(vars(package)))


def survives_fork() -> bool:
    """False once a library may have started threads, for which a forked process would wait."""
    torch, bridge = sys.modules.get("torch"), sys.modules.get("jax._src.xla_bridge")
    return not (torch and torch.get_num_threads() > 1) and not (bridge and bridge._backends)


def _import_lazy_parts(package: str, names: set[str]) -> None:
    for name in sorted(names):
        with suppress(Exception):
            if find_spec(f"{package}.{name}"):
                import_module(f"{package}.{name}")


def _warm_torch() -> None:
    """A first optimizer, or `backward` with an argument, imports for over a second."""
    torch = import_module("torch")
    layer = torch.nn.Linear(2, 2)
    optimizer = torch.optim.SGD(layer.parameters(), lr=1)
    optimizer.zero_grad()
    x = layer(torch.from_numpy(torch.ones(2, 2).numpy())).exp()
    ((x - x.max()) / x.sum() @ x**2).backward(x.detach())
    optimizer.step()


def _warm_sklearn() -> None:
    """On first use, scikit-learn reads /proc, which confined code may not do."""
    import_module("sklearn.cluster").KMeans(1).fit([[0.0], [1.0]])


def speed_up_jax() -> None:
    """Must not start JAX's backend, whose threads do not survive a fork."""
    # It more than halves the time, but a version that does not know the flag would abort.
    if find_spec("jaxlib") and import_module("jaxlib.version").__version__.startswith("0.10."):
        os.environ.setdefault("XLA_FLAGS", "--xla_cpu_use_fusion_emitters=false")


_WARM_UPS: dict[str, Callable[[], None]] = {
    "torch": _warm_torch,
    "sklearn": _warm_sklearn,
    "jax": speed_up_jax,
}
