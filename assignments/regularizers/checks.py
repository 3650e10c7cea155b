"""Inputs, points, examples and public checks for `regularizers`."""

from statistics import NormalDist

import numpy as np

from grader.author import Assignment, Failure, close, likely

assignment = Assignment("Penalties and other ways to generalise", number=2)


def weights(d):
    return d.floats(*d.shape(), scale=d.number(0.3, 3), extreme=1000)


def strength(d):
    return d.number(0.001, 10, edges=[0])


def penalised(d):
    return weights(d), strength(d)


def mixed(d):
    return *penalised(d), d.number(0, 1, edges=[0, 1])


def one_largest(d):
    W, lam = penalised(d)
    *_, second, first = np.sort(np.append(np.abs(W), 0))
    d.assume(first - second > 1e-6)
    return W, lam


def columns(d):
    W = d.floats(d.size("D"), d.size("C"), scale=d.number(0.3, 3), extreme=1000)
    return W, d.number(0.2, 8)


def descending(d):
    W = weights(d)
    return W, d.floats(*W.shape), d.number(0.001, 1, edges=[1]), strength(d)


def under_a_prior(d):
    # Outside the edge cases, even the product of all the densities stays within range.
    many = d.mode == "large"
    sigma = d.number(0.3, 0.4) if many else d.number(0.03, 30)
    scale = sigma * (0.7 if many else d.number(0.3, 2))
    return d.floats(*d.shape(), scale=scale, extreme=1000), sigma


def chance_settings(d):
    return d.number(0.1, 0.9, edges=[0, 0.01, 0.98]), d.rng(), d.choice([True, True, True, False])


def units(d):
    return d.floats(*d.shape()), *chance_settings(d)


def masked(d):
    shape, p = d.shape(), d.number(0.1, 0.9, edges=[0])
    mask = np.where(d.integers(*shape, below=3) == 1, 0, 1 / (1 - p)) if p else np.ones(shape)
    return d.floats(*shape), mask


def batch(d):
    N, D = d.size("N", least=4 if d.extreme else 1), d.size("D")
    x = d.floats(N, D, scale=d.number(0.5, 3))
    if N > 1 and d.mode not in ("ties", "simple"):
        # A column that is nearly constant by chance would magnify rounding errors.
        x = x + (x - x.mean(axis=0)) * np.maximum(0.5 / x.std(axis=0) - 1, 0)
    offset = d.uniform(D, low=-9e4, high=9e4) if d.extreme else d.floats(D)
    return x + offset, d.floats(D), d.floats(D), d.number(1e-6, 3)


def batch_backward(d):
    x, gamma, _, eps = batch(d)
    return d.floats(*x.shape), x, gamma, eps


def block(d):
    N, D = d.size("N"), d.size("D")
    return d.floats(N, D), d.floats(N, D), *chance_settings(d)


PEAKED, SPREAD = np.array([1.0, 0, 0, 0]), np.full(4, 0.25)

l2_penalty = assignment.exercise(
    "l2_penalty",
    penalised,
    points=4,
    hint=[
        "Every element counts once, whatever the shape. Which constant stands in front?",
        "Square each weight first, and then sum over all the axes. It is a sum and not a mean, and it has a factor of 1/2.",
    ],
)
l2_penalty.example([[1, -2, 0], [4, 3, -1]], 0.1, gives=1.55)


@l2_penalty.sanity
def prefers_spread_weights(f):
    """Prefers [1/4, 1/4, 1/4, 1/4] to [1, 0, 0, 0]."""
    assert f(SPREAD, 1.0) < f(PEAKED, 1.0), "The spread weights did not cost less."


l2_penalty_grad = assignment.exercise(
    "l2_penalty_grad",
    penalised,
    points=4,
    uses=["l2_penalty"],
    hint=[
        "Each weight appears in one term of the sum. Differentiate that term alone.",
        "The 2 from the square cancels the 1/2. Do not sum: the result has one slope for each weight.",
    ],
)
l2_penalty_grad.example([[1, -2], [0, 3]], 0.1, gives=[[0.1, -0.2], [0, 0.3]])
l2_penalty_grad.gradient(of="l2_penalty")

l1_penalty = assignment.exercise(
    "l1_penalty",
    penalised,
    points=4,
    hint=[
        "A negative weight costs as much as a positive one, and must not cancel it.",
        "Take the absolute values first, and then sum over all the axes. This penalty has no 1/2.",
    ],
)
l1_penalty.example([[1, -2, 0], [4, 3, -1]], 0.1, gives=1.1)


@l1_penalty.sanity
def indifferent_to_spreading(f):
    """[1/4, 1/4, 1/4, 1/4] and [1, 0, 0, 0] tie."""
    close(f(SPREAD, 1.0), f(PEAKED, 1.0))


l1_penalty_grad = assignment.exercise(
    "l1_penalty_grad",
    penalised,
    points=4,
    kinks=True,
    uses=["l1_penalty"],
    hint=[
        "Draw |w|. What is its slope to the left of 0, and to the right?",
        "The slope depends only on the sign of the weight, and numpy's sign function gives 0 at 0. Remember lam.",
    ],
)
l1_penalty_grad.example([[1, -2], [4, 3]], 0.1, gives=[[0.1, -0.1], [0.1, 0.1]])
l1_penalty_grad.gradient(of="l1_penalty")


@l1_penalty_grad.edge
def zero_only_at_zero(f):
    """The subgradient is 0 at 0, and tiny weights have their full slope."""
    close(f(np.array([0.0, -0.0, 1e-12, -1e-12]), 2.0), [0, 0, 2, -2])


elastic_net_penalty = assignment.exercise(
    "elastic_net_penalty",
    mixed,
    points=5,
    uses=["l1_penalty", "l2_penalty"],
    hint=[
        "You have written both penalties already. Which one is left when l1_ratio is 1?",
        "The two shares add up to 1. Each of your penalties already holds lam, so do not multiply by it again.",
    ],
)
elastic_net_penalty.example([[1, -2], [0, 3]], 0.1, 0.25, gives=0.675)

elastic_net_penalty_grad = assignment.exercise(
    "elastic_net_penalty_grad",
    mixed,
    points=5,
    kinks=True,
    uses=["l1_penalty_grad", "l2_penalty_grad", "elastic_net_penalty"],
    hint=[
        "The gradient of a weighted sum is the same weighted sum of the gradients.",
        "Mix your two gradient functions with the same shares that you used for the penalties.",
    ],
)
elastic_net_penalty_grad.example([1, -2, 3], 0.1, 0.25, gives=[0.1, -0.175, 0.25])
elastic_net_penalty_grad.gradient(of="elastic_net_penalty")


@elastic_net_penalty_grad.edge
def mixed_zero_only_at_zero(f):
    """The subgradient is 0 at 0, and tiny weights have their full slope."""
    close(f(np.array([0.0, -0.0, 1e-12, -1e-12]), 2.0, 0.25), [0, 0, 0.5, -0.5])


max_norm_penalty = assignment.exercise(
    "max_norm_penalty",
    penalised,
    points=4,
    uses=["l1_penalty"],
    hint=[
        "Only one weight matters, whatever the shape of W. Which one is it in the example?",
        "The weight of largest magnitude may be the smallest number in W.",
        "Take the absolute values first, and then the maximum over all the axes.",
    ],
)
max_norm_penalty.example([[1, -4], [0, 3]], 0.1, gives=0.4)

max_norm_penalty_grad = assignment.exercise(
    "max_norm_penalty_grad",
    one_largest,
    points=7,
    uses=["max_norm_penalty", "l1_penalty_grad"],
    hint=[
        "Move each weight a little, in turn. Which moves change the penalty, and in which direction?",
        "Only the weight of largest magnitude has a slope, and it is the slope that the L1 penalty would give it. On a tie, choose just one of them.",
        "argmax gives a place in the flattened array. Look up np.unravel_index or `.flat` to use that place in an array of any shape.",
    ],
)
max_norm_penalty_grad.example([[1, -4], [0, 3]], 0.1, gives=[[0, -0.1], [0, 0]])
max_norm_penalty_grad.gradient(of="max_norm_penalty")


@max_norm_penalty_grad.edge
def subgradient_on_a_tie(f):
    """Gives a subgradient where weights tie for the largest magnitude."""
    lam = 0.5
    for W in ([2, 1, 2], [[1, -3], [3, 0]], [[-2, -2], [-2, 1]], [[0, 0], [0, 0]], [0]):
        W = np.array(W, dtype=float)
        grad = f(W, lam)
        # Together, these two conditions are the subgradient inequality for this norm.
        size = np.abs(grad).sum()
        assert size <= lam + 1e-8, (
            f"The slopes' magnitudes add up to {size:g}; no subgradient's exceed lam = {lam}."
        )
        assert np.sum(grad * W) >= lam * np.abs(W).max() - 1e-7, (
            "The tied weights must share the whole slope, each in its own direction."
        )


@max_norm_penalty_grad.edge
def a_near_tie_is_no_tie(f):
    """The largest magnitude takes the whole slope, however close the next one is."""
    close(f(np.array([999.999, -1000.0]), 2.0), [0, -2])


max_norm_project = assignment.exercise(
    "max_norm_project",
    columns,
    points=8,
    uses=["l2_penalty"],
    hint=[
        "Compute the L2 norm of each column first. Along which axis do you sum?",
        "Find one factor for each column. What must it be for a short column, or one of zeros?",
        "A long column is multiplied by the radius over its norm, and any other by 1. If you never divide by less than the radius, one formula covers both.",
    ],
)
max_norm_project.example([[3, 0.3], [4, 0.4]], 2, gives=[[1.2, 0.3], [1.6, 0.4]])


@max_norm_project.sanity
def within_the_radius(f, W, radius):
    """No column is longer than the radius."""
    assert np.all(np.linalg.norm(f(W, radius), axis=0) <= radius + 1e-7), "A column is too long."


@max_norm_project.edge
def spares_short_columns(f):
    """Columns that are short, zero or exactly at the radius keep their values."""
    close(f(np.array([[6.0, 0, 3, 1], [8, 0, -4, -2]]), 5.0), [[3, 0, 3, 1], [4, 0, -4, -2]])


weight_decay_step = assignment.exercise(
    "weight_decay_step",
    descending,
    points=5,
    uses=["l2_penalty_grad"],
    hint=[
        "The formula has two terms. Which of them holds lam, and which hold lr?",
        "Shrink the old weights, then step. Build a new array, so that the caller's W stays as it is.",
    ],
)
weight_decay_step.example([1, -2], [3, 1], 0.1, 0.5, gives=[0.65, -2])


@weight_decay_step.edge
def decays_without_a_gradient(f):
    """The weights decay also where the gradient is 0, even past 0."""
    close(f(np.array([1.0, -2.0]), np.zeros(2), 2.0, 1.5), [-2, 4])


gaussian_prior_nll = assignment.exercise(
    "gaussian_prior_nll",
    under_a_prior,
    points=7,
    uses=["l2_penalty"],
    hint=[
        "A density far from 0 is stored as 0, so do not compute the densities themselves.",
        "Take the logarithm of one density on paper. How many times does its constant appear?",
        "Each weight adds its square over twice the variance, and half the log of 2 pi times the variance. The number of weights is the size of W, not its length.",
    ],
)
gaussian_prior_nll.example([[1, -2], [0, 3]], 2, gives=8.1983, tol=1e-4)


@gaussian_prior_nll.edge
def many_weights(f):
    """Stays accurate where the product of the densities underflows."""
    close(f(np.ones((40, 50)), 1.0), 1000 * (1 + np.log(2 * np.pi)))


# Dropout and stochastic depth are random, so their checks ask what was dropped and how often.


def near(actual, expected):
    return np.abs(actual - expected) <= 1e-6 * (1 + np.abs(expected))


def refute(wrong, message, cause):
    if wrong:
        raise Failure(message, cause=cause)


def trial(d):
    """Settings for a random experiment: a middling chance, and generators in ten states."""
    return d.number(0.35, 0.65), [d.rng() for _ in range(10)]


def low_and_high(d):
    """A low chance and a high one, each with a generator."""
    return (d.number(0.1, 0.25), d.rng()), (d.number(0.75, 0.9), d.rng())


def waves(*shape):
    """Distinct values of both signs."""
    return np.cos(np.arange(np.prod(shape))).reshape(shape)


def dropped_units(f, x, p, rng):
    return f(x, p, rng)[1] == 0


def skipped_rows(f, x, p, rng):
    return near(f(x, 2 + x, p, rng), x).all(axis=1)


def assert_repeatable(first, second):
    refute(
        not np.array_equal(first, second),
        "Two calls with generators in the same state dropped different things.",
        "Some of your randomness does not come from `rng`. Draw from that generator alone, "
        "not from `np.random` or from a new one.",
    )


def assert_independent(dropped, p, what):
    """Neighbours, and items half an axis apart, are both dropped with chance p * p."""
    refute(
        np.all(dropped == dropped.flat[0]),
        f"All {dropped.size:,} {what} were treated alike.",
        f"You drop all the {what} of a batch or none. Each needs a random draw of its own.",
    )
    for axis in range(dropped.ndim):
        lines = np.moveaxis(dropped, axis, 0)
        refute(
            np.all(lines == lines[0]),
            f"The mask repeats along axis {axis}.",
            f"Your units share their draws along axis {axis}. Each element of `x` needs its own.",
        )
    for axis in range(dropped.ndim):
        lines = np.moveaxis(dropped, axis, 0)
        for both in (lines[::2] & lines[1::2], np.logical_and(*np.split(lines, 2))):
            assert likely(both.sum(), both.size, p * p), (
                f"Of {both.size:,} pairs of {what}, {both.mean():.0%} were both dropped. "
                f"Independent draws with chance {p} give about {p * p:.0%}."
            )


def assert_varied(draws, what):
    """Of 100 items, a right answer drops no one count with a chance above 0.09."""
    refute(
        all(np.array_equal(each, draws[0]) for each in draws),
        f"{len(draws)} different generators dropped the same {what}.",
        f"You drop the same {what} whatever the state of `rng`. Draw from it, and set no seed.",
    )
    refute(
        len({each.sum() for each in draws}) == 1,
        f"{len(draws)} different generators each dropped exactly {draws[0].sum()} {what}.",
        f"You drop a fixed number of {what}. With independent draws, that number varies too.",
    )


def assert_rate(draws, chances, what):
    counts, total = [each.sum() for each in draws], draws[0].size
    if likely(counts, total, chances):
        return
    p = np.array(chances)
    seen = " and ".join(f"{n / total:.0%} at p = {c}" for n, c in zip(counts, chances))
    message = f"Of {total:,} {what}, the share dropped was {seen}."
    refute(
        likely(counts, total, 1 - p),
        message,
        f"You keep {what} with chance `p`, as some texts do. Here `p` is the chance to drop.",
    )
    below = np.array([[NormalDist().cdf(edge) for edge in edges] for edges in (p, 1 - p)])
    refute(
        any(likely(counts, total, rates) for rates in (*below, *(1 - below))),
        message,
        f"You drop {what} as often as a normal draw would. Only a uniform draw from 0 to 1 "
        "falls below `p` with chance `p`.",
    )
    raise Failure(message, cause=f"You do not drop {what} independently with chance `p`.")


def assert_blind_to(x, dropped, p):
    groups = [x < 0, x == 0, x > 0]
    counts, sizes = [dropped[group].sum() for group in groups], [group.sum() for group in groups]
    refute(
        not likely(counts, sizes, p),
        "Negative, zero and positive values are not all dropped with chance p.",
        "Your chance of dropping is not `p` for every value of `x`. Decide from `rng` alone.",
    )


dropout = assignment.exercise(
    "dropout",
    units,
    points=12,
    hint=[
        "Make the mask first. The output then follows from it. What is the mask when not training?",
        "A uniform draw from 0 to 1 falls below p with chance p. How many draws do you need?",
        "Draw one uniform number from rng for each element of x. Keep the elements whose draw is not below p, and scale the mask so that its expected value is 1.",
    ],
)
dropout.example([1, -2, 3], 0.5, np.random.default_rng(0), False, gives=([1, -2, 3], [1, 1, 1]))


@dropout.accepts
def valid_mask(result, x, p, rng, training):
    """The mask holds only the values that it may, and out is x * mask."""
    out, mask = result
    kept, consistent = mask[mask != 0], near(out, x * mask).all()
    refute(
        not consistent and near(mask, x * out).all(),
        "The second result is x times the first.",
        "You return `(mask, out)`. The order is `(out, mask)`.",
    )
    if not training:
        refute(
            not (near(mask, 1).all() and near(out, x).all()),
            "With training=False, out must equal x and the mask must be all 1.",
            "When not training, inverted dropout neither drops nor scales, and its mask is all 1.",
        )
    elif not near(kept, 1 / (1 - p)).all():
        stray = kept[~near(kept, 1 / (1 - p))][0]
        message = f"The mask holds {stray:.6g}, where only 0 and {1 / (1 - p):.6g} may appear."
        refute(
            near(kept, 1).all() and near(out, x * mask / (1 - p)).all() and out.any(),
            message,
            "You scale `out` but not `mask`. The mask must include the factor, for the backward pass.",
        )
        refute(
            near(kept, 1).all(),
            message,
            "In training your mask holds 1 for kept units. Inverted dropout scales them up, "
            "so that the mean stays the same.",
        )
        refute(
            near(kept * p, 1).all(),
            message,
            "You scale by 1/p, as do texts in which `p` is the chance to keep. "
            "Here it is the chance to drop.",
        )
        raise Failure(message, cause="Your mask holds values other than 0 and 1/(1 - p).")
    refute(
        not consistent,
        "out differs from x * mask.",
        "Your `out` is not `x` times the mask that you return. Draw one mask, and scale only once.",
    )


@dropout.sanity(inputs=trial, cases=1)
def same_state_same_mask(f, p, rngs):
    """The same generator state gives the same mask."""
    assert_repeatable(*(dropped_units(f, waves(10, 10), p, rngs[0]) for _ in range(2)))


@dropout.sanity(inputs=trial, cases=1)
def units_are_independent(f, p, rngs):
    """Units are dropped independently, along every axis."""
    assert_independent(dropped_units(f, waves(40, 50), p, rngs[0]), p, "units")
    assert_independent(dropped_units(f, waves(8, 10, 6), p, rngs[1]), p, "units")


@dropout.sanity(inputs=trial, cases=1)
def masks_vary(f, p, rngs):
    """Other generator states drop other units, and not always the same number."""
    assert_varied([dropped_units(f, waves(10, 10), p, rng) for rng in rngs], "units")


@dropout.sanity(inputs=low_and_high, cases=1)
def drops_with_chance_p(f, *trials):
    """A unit is dropped with chance p."""
    draws = [dropped_units(f, waves(50, 60), p, rng) for p, rng in trials]
    assert_rate(draws, [p for p, _ in trials], "units")


@dropout.edge(inputs=trial, cases=1)
def mask_ignores_the_values(f, p, rngs):
    """A unit's chance does not depend on its value, even where that is 0."""
    x = waves(900).round()
    assert_blind_to(x, dropped_units(f, x, p, rngs[0]), p)


@dropout.edge(inputs=trial, cases=1)
def drops_nothing_at_zero(f, _, rngs):
    """With p = 0 nothing is dropped."""
    x = waves(5, 6)
    close(f(x, 0.0, rngs[0]), (x, np.ones(x.shape)))


@dropout.edge(inputs=trial, cases=1)
def may_drop_everything(f, _, rngs):
    """With p near 1, every unit may be dropped."""
    assert not all(f(np.ones(2), 0.9999, rng)[1].any() for rng in rngs[:3]), (
        "A unit is always kept."
    )


def assert_rare(dropped, p):
    assert likely(dropped.sum(), dropped.size, p), (
        f"With p = {p}, {dropped.sum()} of {dropped.size} were dropped. Is p rounded?"
    )


@dropout.edge(inputs=trial, cases=1)
def chances_finer_than_a_percent(f, _, rngs):
    """p need not be a whole percentage."""
    for p in (0.0001, 0.9999):
        assert_rare(f(np.ones(2500), p, rngs[0])[1] == 0, p)


dropout_grad = assignment.exercise(
    "dropout_grad",
    masked,
    points=3,
    uses=["dropout"],
    hint=[
        "Once the mask is drawn, each output is its input times a constant.",
        "That constant is the element of the mask, with its scale already in it. The chain rule multiplies dout by it.",
    ],
)
dropout_grad.example([1, -2, 4], [1.25, 0, 1.25], gives=[1.25, 0, 5])
dropout_grad.gradient(
    of=lambda x, mask: x * mask, at=lambda dout, mask: (np.ones(mask.shape), mask), upstream="dout"
)

batch_norm = assignment.exercise(
    "batch_norm",
    batch,
    points=8,
    hint=[
        "Each feature has its own mean and variance. Along which axis do the samples lie?",
        "Take the mean and the variance down each column, so that both have shape (D,). Add eps inside the root. Scale by gamma before you add beta.",
    ],
)
batch_norm.example([[1, 0], [3, 4]], [2, 3], [1, 5], gives=[[-1, 2], [3, 8]], tol=1e-4)


@batch_norm.property
def column_means_are_beta(f, x, gamma, beta, eps):
    """Each column of the result has the mean beta."""
    close(f(x, gamma, beta, eps).mean(axis=0), beta, tol=1e-7)


@batch_norm.edge
def constant_column_gives_beta(f):
    """A constant column stays finite: it comes out as beta."""
    x = np.array([[0.1, 1], [0.1, 2], [0.1, 6]])
    close(f(x, np.array([2.0, 1]), np.array([0.5, 0]))[:, 0], 0.5)


# Its variance is 6e-6, so that with the default eps the root is 0.004.
NARROW = np.array([[-0.003], [0], [0.003]])


@batch_norm.edge
def default_eps(f):
    """eps is 1e-5 unless given."""
    close(f(NARROW, np.ones(1), np.zeros(1)), [[-0.75], [0], [0.75]])


batch_norm_grad = assignment.exercise(
    "batch_norm_grad",
    batch_backward,
    points=12,
    uses=["batch_norm"],
    hint=[
        "Start with dbeta and dgamma. What does each of the two multiply in the forward pass?",
        "An input reaches the output by three paths: directly, through the mean and through the variance.",
        "The handout derives the path through the mean: it subtracts a column's mean gradient. The path through the variance subtracts the normalised input times another column mean. All three paths share the factor gamma over the spread.",
    ],
)
batch_norm_grad.example(
    [[1], [0], [0]],
    [[0], [1], [2]],
    [2],
    0.5,
    gives=([[0.7054], [-0.6172], [-0.0882]], [-0.9258], [1]),
    tol=1e-4,
)
batch_norm_grad.gradient(
    of="batch_norm",
    upstream="dout",
    wrt=["x", "gamma", "beta"],
    at=lambda dout, x, gamma, eps: (x, gamma, np.zeros(gamma.shape), eps),
)


@batch_norm_grad.edge
def default_eps_backward(f):
    """eps is 1e-5 unless given."""
    close(f(np.array([[0.0], [0], [1]]), NARROW, np.ones(1))[1], [0.75])


stochastic_depth = assignment.exercise(
    "stochastic_depth",
    block,
    points=8,
    uses=["dropout"],
    hint=[
        "This is dropout on the branch alone. x always passes through as it is.",
        "You need one draw for each sample. What shape lets it apply to a whole row?",
        "A column of shape (N, 1) broadcasts over each row. Each of its elements is 0 or 1/(1 - p) in training, and 1 otherwise.",
    ],
)
stochastic_depth.example(
    [[1, 2]], [[10, 20]], 0.5, np.random.default_rng(0), False, gives=[[11, 22]]
)


@stochastic_depth.accepts
def valid_rows(out, x, residual, p, rng, training):
    """Each row either skips the branch or adds it, rightly scaled."""

    def rows_from(*options):
        return np.any([near(out, option).all(axis=1) for option in options], axis=0).all()

    if not training:
        refute(
            not rows_from(x + residual),
            "With training=False, the result must be x + residual.",
            "Your result is wrong when `training` is False. In this course all the "
            "skipping and scaling happens in training.",
        )
        return
    added = x + residual / (1 - p)
    if rows_from(x, added):
        return
    message = "A row is neither x nor x + residual/(1 - p)."
    refute(
        rows_from(x, x + residual),
        message,
        "In training you add the branch unscaled. Scale it up, so that the mean stays the same.",
    )
    refute(
        p > 0 and rows_from(x, x + residual / p),
        message,
        "You scale by 1/p, as do texts in which `p` is the chance to keep. "
        "Here it is the chance to skip.",
    )
    refute(
        np.all(near(out, x) | near(out, added)),
        message,
        "You skip the branch for only part of a row. One draw decides for a whole sample.",
    )
    refute(
        rows_from(x, 0, (x + residual) / (1 - p)),
        message,
        "You drop or scale `x` along with the branch. `x` always passes through as it is.",
    )
    raise Failure(message, cause="In training, some of your rows are neither of the two allowed.")


@stochastic_depth.sanity(inputs=trial, cases=1)
def same_state_same_rows(f, p, rngs):
    """The same generator state skips the same rows."""
    assert_repeatable(*(skipped_rows(f, waves(100, 2), p, rngs[0]) for _ in range(2)))


@stochastic_depth.sanity(inputs=trial, cases=1)
def rows_are_independent(f, p, rngs):
    """Rows skip the branch independently."""
    assert_independent(skipped_rows(f, waves(1000, 2), p, rngs[0]), p, "rows")


@stochastic_depth.sanity(inputs=trial, cases=1)
def skipped_rows_vary(f, p, rngs):
    """Other generator states skip other rows, and not always the same number."""
    assert_varied([skipped_rows(f, waves(100, 2), p, rng) for rng in rngs], "rows")


@stochastic_depth.sanity(inputs=low_and_high, cases=1)
def skips_with_chance_p(f, *trials):
    """A row skips the branch with chance p."""
    draws = [skipped_rows(f, waves(2000, 2), p, rng) for p, rng in trials]
    assert_rate(draws, [p for p, _ in trials], "rows")


@stochastic_depth.edge(inputs=trial, cases=1)
def skipping_ignores_the_values(f, p, rngs):
    """A row's chance does not depend on its values, even where they are 0."""
    x = waves(900, 1).round()
    assert_blind_to(x[:, 0], skipped_rows(f, x, p, rngs[0]), p)


@stochastic_depth.edge(inputs=trial, cases=1)
def skips_nothing_at_zero(f, _, rngs):
    """With p = 0 every row adds the branch."""
    x = waves(30, 2)
    close(f(x, 2 + x, 0.0, rngs[0]), 2 + 2 * x)


@stochastic_depth.edge(inputs=trial, cases=1)
def may_skip_everything(f, _, rngs):
    """With p near 1, every row may skip the branch."""
    x = np.zeros((2, 2))
    assert not all(f(x, x + 1, 0.9999, rng).any() for rng in rngs[:3]), "A row is always kept."


@stochastic_depth.edge(inputs=trial, cases=1)
def row_chances_finer_than_a_percent(f, _, rngs):
    """p need not be a whole percentage."""
    x = np.zeros((2500, 1))
    for p in (0.0001, 0.9999):
        assert_rare(f(x, x + 1, p, rngs[0]) == 0, p)
