import torch

from grader.author import Assignment, close, step

assignment = Assignment("Layers", allow=["torch"])


def floats(d, *shape, **options):
    return torch.tensor(d.floats(*shape, **options)).float()


def scores(d):
    return (floats(d, d.size("N"), d.size("C"), extreme=500),)


def labelled(d):
    (x,) = scores(d)
    return x, torch.tensor(d.integers(len(x), below=x.shape[1]))


def normalised(d):
    D = d.size("D")
    return D, d.number(1e-3, 1), step("forward", floats(d, d.size("N"), D))


def attended(d):
    D = d.size("D")
    return D, d.size("H"), d.choice([True, False]), step("forward", floats(d, d.size("T"), D))


def descent(d):
    D = d.size("D")
    steps = (step("step", floats(d, D, 2), floats(d, D) if n else None) for n in range(3))
    return [floats(d, D, 2), floats(d, D)], d.number(0.05, 1), d.number(0.1, 0.9), *steps


softmax = assignment.exercise("softmax", scores, forbid=["torch.softmax"])
softmax.example([[0, 0]], gives=[[0.5, 0.5]])
assignment.exercise("cross_entropy", labelled, forbid=["torch.nn.functional.cross_entropy"])
assignment.exercise("LayerNorm", normalised, forbid=["torch.nn.LayerNorm"]).gradient()
assignment.exercise("Attention", attended, uses=["softmax"]).gradient()
assignment.exercise("Swish", lambda d: step("apply", floats(d, *d.shape()))).gradient()
assignment.exercise("Momentum", descent)


@softmax.property
def rows_sum_to_one(f, x):
    """Each row sums to 1."""
    close(f(x).sum(axis=1), 1)
