"""Inputs, points, examples and public checks for `optimizers`."""

import numpy as np

from grader.author import Assignment, Failure, close, formula, likely

assignment = Assignment("Steps, schedules and stopping", number=5)


def function_and_point(d):
    # Rounding moves a difference by about 1e-16 * |f| / h. With at most 50 elements |f| <= 51, and
    # h >= 1e-5, so that stays under 1e-9. The exercise's tolerance allows at least 1e-8.
    limits = d.choice([(50,), (5, 10), (10, 5), (2, 5, 5)])
    shape = [d.size(f"the length of axis {axis}", most=most) for axis, most in enumerate(limits)]
    x, a, b = d.floats(*shape), d.floats(*shape), d.floats(*shape, scale=0.5)
    f = formula("lambda x: np.sin(a * x).sum() + np.cos(np.vdot(b, x))", a=a, b=b)
    return f, x, d.number(1e-5, 1)


def weights_and_gradient(d):
    shape = d.shape()
    w, grad = d.floats(*shape), d.floats(*shape, scale=d.number(0.2, 4), extreme=1000)
    # A valid form such as v + (1 - beta) * (grad**2 - v) rounds a very small square away.
    return w, np.sign(grad) * np.maximum(np.abs(grad), 0.01)


def rate(d):
    return d.number(0.003, 2)


def memory(d):
    """A decay rate from 0.1 to 0.999, and 0 at the edge."""
    return round(1 - d.number(0.001, 0.9, edges=[1]), 7)


def epsilon(d):
    return d.number(1e-8, 2)


def strength(d):
    return d.number(0.01, 3, edges=[0])


def plain(d):
    return *weights_and_gradient(d), rate(d)


def with_velocity(d):
    w, grad = weights_and_gradient(d)
    return w, grad, d.floats(*w.shape), rate(d), memory(d)


def with_cache(d):
    w, grad = weights_and_gradient(d)
    return w, grad, d.uniform(*w.shape, high=4), rate(d), epsilon(d)


def with_fading_cache(d):
    *start, eps = with_cache(d)
    return *start, memory(d), eps


def with_moments(d):
    w, grad = weights_and_gradient(d)
    t, beta1, beta2 = d.integer(1, 15, edges=[1, 10_000]), memory(d), memory(d)
    # The moments have had t - 1 steps to grow from 0.
    mean, variance = d.floats(*w.shape), d.uniform(*w.shape, high=2)
    m, v = (1 - beta1 ** (t - 1)) * mean, (1 - beta2 ** (t - 1)) * (mean**2 + variance)
    return w, grad, m, v, t, rate(d), beta1, beta2, epsilon(d)


def with_moments_and_decay(d):
    *start, beta1, beta2, eps = with_moments(d)
    return *start, strength(d), beta1, beta2, eps


def with_threshold(d):
    return *weights_and_gradient(d), d.number(0.03, 2), strength(d)


def schedule(d):
    return rate(d), d.number(0.001, 5, edges=[0]), d.integer(1, 100, edges=[0, 10**6])


def epoch(d):
    n = d.size("n", least=2)
    return n, d.integer(2, n, edges=[1, n, n + 1, 100]), d.rng()


def long_epoch(d):
    return 600, 200, d.rng()


def uneven_epoch(d):
    return 50, 16, d.rng()


def validation_curve(d):
    # A random walk, long enough to improve again after a setback.
    walk = np.cumsum(d.floats(3 * d.size("a third of the epochs") - 2))
    return np.exp(walk / 8), d.integer(1, 5, edges=[1, 1000])


def descent(d):
    # The curvature is at most 2 and lr is under 1, so rounding errors never grow.
    shape = d.shape()
    a, c = d.uniform(*shape, low=0.5, high=2), d.floats(*shape)
    grad_fn = formula("lambda w: a * np.tanh(w - c)", a=a, c=c)
    return grad_fn, d.floats(*shape, scale=2), d.number(0.01, 0.9), d.integer(1, 8, edges=[0, 1])


numerical_gradient = assignment.exercise(
    "numerical_gradient",
    function_and_point,
    points=10,
    tolerance=1e-6,
    large=50,
    hint=[
        "Start with one element. You need two values of f: with that element moved up by h, and down by h.",
        "Move one element at a time, whatever the shape: np.ndindex visits them all. Is every other element where it began?",
        "Move a fresh copy of x for each call, so that nothing needs to be put back. The two points are 2h apart.",
    ],
)
numerical_gradient.example(
    formula("lambda x: x[0, 0] ** 3 * x[0, 1]"), [[1, 2]], 0.1, gives=[[6.02, 1]]
)


@numerical_gradient.sanity(cases=2)
def exact_on_a_quadratic(f, _, x):
    """Centred differences are exact on a quadratic, even with a large h."""
    close(f(formula("lambda x: np.vdot(x, x)"), x, 0.5), 2 * x)


@numerical_gradient.sanity(cases=2)
def flat_where_unused(f, _, x):
    """An element on which the function does not depend has a slope of 0."""
    close(f(formula("lambda x: x.flat[0] ** 2"), x, 0.5).ravel()[1:], 0)


@numerical_gradient.edge
def default_step_size(f):
    """h is 1e-5 unless given."""
    # The centred difference of a cube at 0 is h**2.
    close(f(formula("lambda x: np.sum(1e10 * x**3)"), np.zeros(2)), 1, tol=1e-6)


@numerical_gradient.edge
def passes_the_whole_array(f):
    """f is given arrays of the shape of x."""
    corner = formula("lambda x: x[0, 1] * x[1, 0]")
    close(f(corner, np.array([[1.0, 2.0], [3.0, 4.0]]), 0.25), [[0, 3], [2, 0]])


sgd_step = assignment.exercise(
    "sgd_step",
    plain,
    points=4,
    hint=[
        "The gradient points uphill. Build a new array, so that the caller keeps the old weights.",
        "Return the new weights, not the change. An operator such as `-=` would change the caller's array.",
    ],
)
sgd_step.example([1, 2], [10, -5], 0.1, gives=[0, 2.5])


@sgd_step.property
def rests_at_a_zero_gradient(f, w, grad, lr):
    """A gradient of 0 leaves the weights where they are."""
    close(f(w, np.zeros_like(grad), lr), w)


momentum_step = assignment.exercise(
    "momentum_step",
    with_velocity,
    points=8,
    uses=["sgd_step"],
    hint=[
        "Update the velocity first, and move with the new one. Which of the two lines holds lr?",
        "The new velocity is the faded old one plus the whole gradient. lr enters only when w moves. Return both new arrays.",
    ],
)
momentum_step.example([1, 2], [1, -2], [10, 0], 0.1, gives=([0, 2.2], [10, -2]))

nesterov_step = assignment.exercise(
    "nesterov_step",
    with_velocity,
    points=8,
    uses=["sgd_step", "momentum_step"],
    hint=[
        "The velocity is that of momentum_step. Only the direction of the move differs, and it uses the new velocity.",
        "The direction is this gradient plus beta times the new velocity, and lr scales all of it. Return the velocity, not the direction.",
    ],
)
nesterov_step.example([1, 2], [1, -2], [10, 0], 0.1, gives=([0, 2.38], [10, -2]))


@momentum_step.property
@nesterov_step.property
def no_momentum_is_sgd(f, w, grad, v, lr):
    """With beta = 0 the step is that of SGD."""
    close(f(w, grad, v, lr, 0.0), (w - lr * grad, grad))


@momentum_step.sanity(cases=2)
@nesterov_step.sanity(cases=2)
def velocity_fades(f, w, grad, v, lr, beta):
    """With no gradient, the velocity fades by the factor beta."""
    close(f(w, np.zeros_like(grad), v, lr, beta)[1], beta * v)


adagrad_step = assignment.exercise(
    "adagrad_step",
    with_cache,
    points=7,
    uses=["sgd_step"],
    hint=[
        "Add this gradient's square to the cache before you divide by it. Is eps inside the root or outside?",
        "Each weight has its own element of the cache, so do not sum anything. Add eps after the root, inside the denominator's brackets. Return the new cache.",
    ],
)
adagrad_step.example([1, 2], [3, -1], [16, 0], 0.5, 1, gives=([0.75, 2.25], [25, 1]))

rmsprop_step = assignment.exercise(
    "rmsprop_step",
    with_fading_cache,
    points=8,
    uses=["sgd_step", "adagrad_step"],
    hint=[
        "Only the cache's line differs from AdaGrad. Its two weights add up to 1: which goes with the past?",
        "`decay` is the share of the old cache that is kept. The new square gets the rest. Then move w as AdaGrad does, with the new cache.",
    ],
)
rmsprop_step.example([1, 2], [2, -4], [4, 0], 0.3, 0.75, 1, gives=([0.8, 2.4], [4, 4]))


@adagrad_step.edge(cases=2)
@rmsprop_step.edge(cases=2)
def finite_at_a_zero_gradient(f, w):
    """A gradient of 0 with an empty cache leaves the weights where they are."""
    zeros = np.zeros_like(w)
    close(f(w, zeros, zeros, 0.1), (w, zeros))


adam_step = assignment.exercise(
    "adam_step",
    with_moments,
    points=13,
    uses=["sgd_step", "momentum_step", "adagrad_step", "rmsprop_step"],
    hint=[
        "Follow the docstring in order: update both moments, correct them, and then move w.",
        "Give the corrected moments names of their own: they move w, but they are not what you return.",
        "Each moment is corrected with its own beta, and only beta is raised to the power t. Use t as it is given. eps goes after the root.",
    ],
)
adam_step.example(
    [1, 2],
    [10, -1],
    [2, 0],
    [4, 0],
    2,
    0.5,
    0.6,
    0.8,
    1,
    gives=([0.55, 2.179], [5.2, -0.4], [23.2, 0.2]),
    tol=1e-4,
)


@adam_step.sanity
def first_step_is_lr(f, w, grad):
    """The first step moves each weight by about lr, whatever the size of its gradient."""
    zeros, away_from_zero = np.zeros_like(w), grad + 0.1 * np.sign(grad)
    close(f(w, away_from_zero, zeros, zeros, 1, 0.1)[0], w - 0.1 * np.sign(grad), tol=1e-5)


@adam_step.sanity(cases=2)
def steady_gradient_keeps_the_moments(f, w, grad):
    """Averages that already equal the gradient and its square stay as they are."""
    close(f(w, grad, grad, grad**2, 500, 0.1)[1:], (grad, grad**2))


adamw_step = assignment.exercise(
    "adamw_step",
    with_moments_and_decay,
    points=8,
    uses=["sgd_step", "adam_step"],
    hint=[
        "The decay never meets the gradient or the moments. Keep the old w until you have used it.",
        "Call adam_step with all of its settings, not only the required ones. Then subtract the decay, computed from the weights that you were given.",
    ],
)
adamw_step.example(
    [1, 2],
    [10, -1],
    [2, 0],
    [4, 0],
    2,
    0.5,
    0.1,
    0.6,
    0.8,
    1,
    gives=([0.5, 2.079], [5.2, -0.4], [23.2, 0.2]),
    tol=1e-4,
)


@adamw_step.sanity
def only_decays_at_a_zero_gradient(f, w):
    """With no gradient and no history, the weights shrink by the factor 1 - lr * lam."""
    zeros = np.zeros_like(w)
    close(f(w, zeros, zeros, zeros, 1, 0.1, 2.0), (0.8 * w, zeros, zeros))


proximal_l1_step = assignment.exercise(
    "proximal_l1_step",
    with_threshold,
    points=8,
    uses=["sgd_step"],
    hint=[
        "There are two stages: a plain descent step, and then a move towards 0. Do the example by hand.",
        "After the descent step, treat each element's size and sign separately. How small can a size get?",
        "Reduce each element's size by the threshold, but not below 0. Then give it back the sign that it had after the descent step.",
    ],
)
proximal_l1_step.example([1, -1, 0.3], [2, 0, 2], 0.1, 2, gives=[0.6, -0.8, 0])


@proximal_l1_step.property
def no_penalty_is_sgd(f, w, grad, lr):
    """With lam = 0 the step is that of SGD."""
    close(f(w, grad, lr, 0.0), w - lr * grad)


@proximal_l1_step.edge
def on_the_threshold(f):
    """Right where the descent step lands on the threshold, or on 0."""
    close(f(np.array([1.0, -1.0, 0.5, 0.0]), np.array([0.0, 0.0, 1.0, 0.0]), 0.5, 2.0), 0)


inverse_time_decay = assignment.exercise(
    "inverse_time_decay",
    schedule,
    points=4,
    hint=[
        "At t = 0 the rate is lr itself, and at t = 1 / decay it is half of that. Check the brackets.",
        "The whole sum is the denominator. Use t as it is given: it counts the steps already taken.",
    ],
)
inverse_time_decay.example(0.1, 0.5, 6, gives=0.025)


@inverse_time_decay.property
def starts_at_lr(f, lr, decay):
    """At t = 0 the rate is lr."""
    close(f(lr, decay, 0), lr)


# Its worked example is in its docstring. The only case with one right answer is n = 1, and credit
# for that would go to an answer of all zeros.
minibatches = assignment.exercise(
    "minibatches",
    epoch,
    points=8,
    integers=True,
    hint=[
        "Shuffle all the indices once, with rng, and only then cut. A slice may run past the end.",
        "rng.permutation gives the shuffled indices. A batch starts at every multiple of batch_size that is below n.",
    ],
)


@minibatches.accepts
def each_index_once(batches, n):
    """The batches have the stated sizes, and hold each index once."""
    indices = np.sort(np.concatenate(batches))
    if np.array_equal(indices, np.arange(n)):
        return
    cause = None
    if np.array_equal(indices, np.arange(n) + 1):
        cause = "Your indices run from 1 to n. They should count from 0."
    elif np.isin(indices, np.arange(n)).all():
        cause = "Some indices appear more than once and others never, as when drawing with replacement. An epoch visits each one once."
    raise Failure(f"The batches do not hold each index from 0 to {n - 1} once.", cause)


def shuffled_order(f, n, batch_size, rng):
    """The indices of a valid epoch, end to end."""
    batches = f(n, batch_size, rng)
    each_index_once(batches, n)
    return np.concatenate(batches).astype(int)


def offspring(rng):
    """Another generator. A call to `f` gets a copy, and so does not advance `rng`."""
    return np.random.default_rng(int(rng.integers(2**31)))


@minibatches.sanity(inputs=long_epoch, cases=1)
def mixes_the_indices(f, n, batch_size, rng):
    """Every index is as likely as any other to land in a batch."""
    order = shuffled_order(f, n, batch_size, rng)
    batches = order.reshape(-1, batch_size)
    if np.all(np.ptp(batches, axis=1) == batch_size - 1):
        raise Failure(
            "Each batch is a run of neighbouring indices.",
            "Your batches hold the same indices as they would with no shuffle. Shuffle all the indices before you cut them.",
        )
    # A batch samples without replacement, for which the bound in `likely` holds too.
    for group in (batches * 3 // n, batches % 3):
        counts = (group[:, :, None] == np.arange(3)).sum(axis=1)
        assert likely(counts, batch_size, 1 / 3), "The batches are far from evenly mixed."


@minibatches.sanity(inputs=uneven_epoch, cases=1)
def follows_the_generator(f, n, batch_size, rng):
    """The same generator state gives the same batches, and another state gives others."""
    first, again = (shuffled_order(f, n, batch_size, rng) for _ in range(2))
    if not np.array_equal(first, again):
        raise Failure(
            "Two calls with the same generator state gave different batches.",
            "Your shuffle uses something other than `rng`, such as `np.random` or a generator of your own. Use only the one that is passed in.",
        )
    if np.array_equal(first, shuffled_order(f, n, batch_size, offspring(rng))):
        raise Failure(
            "Two different generators gave the same batches.",
            "Your order is the same whatever `rng` is, so every epoch would be alike. Draw the shuffle from `rng`, with no seed of your own.",
        )


@minibatches.edge(cases=1)
def tosses_a_fair_coin(f, _n, _batch_size, rng):
    """With two indices, each comes first about half of the time."""
    swaps = sum(shuffled_order(f, 2, 1, offspring(rng))[0] for _ in range(36))
    assert likely(swaps, 36, 0.5), f"Index 1 came first in {swaps} of 36 epochs."


@minibatches.edge(cases=1)
def fewest_indices(f, _n, _batch_size, rng):
    """Right for one index or two, whatever the batch size."""
    for n, batch_size in ((1, 1), (1, 5), (2, 5)):
        shuffled_order(f, n, batch_size, rng)


early_stopping = assignment.exercise(
    "early_stopping",
    validation_curve,
    points=9,
    ties=True,
    hint=[
        "Go through the handout's table by hand. What do you need to remember from one epoch to the next?",
        "Walk through the epochs and remember the best so far. How long ago was it?",
        "Only a strictly lower loss moves the best epoch. Stop as soon as the current epoch is `patience` epochs after the best. If that never happens, the stop is the last epoch.",
    ],
)
early_stopping.example([5, 3, 4, 2, 2.5, 2.2, 1], 2, gives=(3, 5))


@early_stopping.sanity
def runs_on_while_improving(f):
    """A loss that keeps falling runs to the last epoch."""
    close(f(np.array([4.0, 3.0, 2.0, 1.0]), 1), (3, 3))


@early_stopping.edge
def a_tie_is_no_improvement(f):
    """A loss that only equals the best is no improvement."""
    close(f(np.array([3.0, 1.0, 1.0, 1.0, 1.0]), 2), (1, 3))


@early_stopping.edge
def any_sign_and_size(f):
    """Right for negative and huge losses, and for the smallest improvements."""
    curve = np.array([3.0, 2.0, 4.0, 1.0, 2.0, 3.0, 0.0])
    for losses in (
        curve - 10,
        curve - 2,
        curve - 1,
        1e30 * curve,
        1e-13 * curve,
        1 + 1e-13 * curve,
    ):
        close(f(losses, 2), (3, 5))


gradient_descent = assignment.exercise(
    "gradient_descent",
    descent,
    points=5,
    uses=["sgd_step"],
    hint=[
        "Each step needs the gradient at the weights that the last one reached.",
        "Call grad_fn inside the loop, and return after the loop. With 0 steps the loop does not run at all.",
    ],
)
gradient_descent.example(formula("lambda w: 2 * w"), [8, -4], 0.125, 2, gives=[4.5, -2.25])


@gradient_descent.edge(cases=2)
def no_steps_no_change(f, grad_fn, w, lr):
    """After 0 steps the weights are where they began."""
    close(f(grad_fn, w, lr, 0), w)


@gradient_descent.edge
def takes_every_step(f):
    """Takes every step, however small the gradient."""
    close(f(formula("lambda w: 1e-12 * w"), np.ones(2), 5e11, 3), 0.125)


@gradient_descent.edge
def gradient_may_be_the_weights(f):
    """Right when grad_fn returns the very array that it is given."""
    close(f(formula("lambda w: w"), np.array([8.0, -16.0]), 0.25, 2), [4.5, -9])
