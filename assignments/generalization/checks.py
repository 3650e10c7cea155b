"""Inputs, points, examples and public checks for `generalization`."""

import numpy as np

from grader.author import Assignment, close, formula

assignment = Assignment("Doing well on new data", number=7, cpu=5)

SOLVER_TOLERANCE = 1e-6


def to_split(d):
    N = d.size("N", least=3 if d.mode in ("thin", "simple") else 6)
    X, y, order = d.floats(N, d.size("D")), d.floats(N), d.rng().permutation(N)
    n_val = d.integer(1, N - 2)
    return X, y, order, n_val, d.integer(1, N - 1 - n_val)


def points(d, name):
    x = d.uniform(d.size(name), low=-1, high=1)
    return x, d.floats(len(x)) + d.floats(1)


def degree(d):
    return d.integer(2, 8, edges=[1, 12])


def polynomial(d):
    return d.floats(degree(d) + 1), points(d, "N")[0]


def curve_to_fit(d):
    return *points(d, "N"), degree(d), d.number(1e-4, 10, edges=[1e-6, 1e3])


def two_sets(d):
    lams = 10 ** d.uniform(d.size("L", most=4), low=-4, high=1)
    return *points(d, "N"), *points(d, "V"), degree(d), lams


def ensemble(d):
    M, N = d.size("M"), d.size("N")
    return d.floats(M, N) + d.floats(N), d.floats(N)


def slope(d, D):
    # The curvature is at most 2, so rounding errors never grow. The odd offset keeps each step
    # from landing exactly on 0, where rounding would decide a sign.
    a, c = d.uniform(D, low=0.5, high=2), d.floats(D) + 0.1234
    return formula("lambda w: a * np.tanh(w - c)", a=a, c=c)


def training_run(d):
    D = d.size("D")
    # A validation loss with bumps, so that it can improve again after a setback.
    val_fn = formula("lambda w: np.sum(np.sin(9 * w + phase))", phase=d.floats(D) + 0.4321)
    start = slope(d, D), val_fn, d.floats(D, scale=3), d.number(0.05, 0.3)
    return *start, d.integer(1, 5, edges=[1, 100]), d.integer(3, 14, edges=[0, 1])


def penalised(d):
    w = d.floats(d.size("D"), scale=d.number(0.3, 3), extreme=1000)
    return w, d.number(0.01, 10, edges=[0])


def descent(d):
    D = d.size("D")
    l1, l2 = d.number(0.05, 2, edges=[0]), d.number(0.05, 1, edges=[0])
    rate, steps = d.number(0.05, 0.6), d.integer(2, 7, edges=[0, 1])
    return slope(d, D), d.floats(D), l1, l2, rate, steps, d.number(0.05, 2, edges=[0])


def net(d):
    """Off centre, so that the bias matters."""
    N, D = d.size("N"), d.size("D")
    X, y = d.floats(N, D) + d.floats(D, scale=0.5), d.floats(N, scale=2) + d.floats(1, scale=2)
    return X, y, d.number(0.03, 2), d.number(0.1, 0.9, edges=[0, 1])


def net_from_weights(d):
    X, *rest = net(d)
    return d.floats(X.shape[1]), X, *rest


def net_with_sweeps(d):
    return *net(d), d.integer(2, 4, edges=[1])


split_data = assignment.exercise(
    "split_data",
    to_split,
    points=5,
    hint=[
        "How many rows are left for training? Work with the row numbers first.",
        "Cut `order` into three consecutive pieces. An array of row numbers picks those rows from an array.",
        "Use the same piece for X and for y, so that each sample keeps its own target.",
    ],
)
split_data.example(
    [[0], [1], [2], [3], [4], [5]],
    [10, 11, 12, 13, 14, 15],
    [4, 0, 3, 5, 1, 2],
    2,
    1,
    gives=([[4], [0], [3]], [14, 10, 13], [[5], [1]], [15, 11], [[2]], [12]),
)


@split_data.property
def each_sample_once(f, X, y, order, n_val, n_test):
    """The three sets together hold each target once."""
    close(np.sort(np.concatenate(f(X, y, order, n_val, n_test)[1::2])), np.sort(y))


polynomial_predict = assignment.exercise(
    "polynomial_predict",
    polynomial,
    points=4,
    large=200,
    hint=[
        "Which power of x does each element of theta multiply? The bias has one too.",
        "A column of values and a row of exponents broadcast to a table of powers. One matrix product then sums each row.",
    ],
)
polynomial_predict.example([1, -2, 4], [-1, 0, 0.25, 1], gives=[7, 1, 0.75, 3])


@polynomial_predict.sanity
def bias_at_zero(f, theta):
    """At x = 0 the polynomial is its bias."""
    close(f(theta, np.zeros(2)), theta[0])


polynomial_fit = assignment.exercise(
    "polynomial_fit",
    curve_to_fit,
    points=8,
    uses=["polynomial_predict"],
    tolerance=SOLVER_TOLERANCE,
    large=200,
    hint=[
        "This is ridge regression, with the powers of x as its features.",
        "Set the gradient to 0 and collect the terms in theta. Keep track of the 2 and the N.",
        "The equations have a square matrix of size degree + 1. The penalty adds to its diagonal, except in the place of the bias. np.linalg.solve does the rest.",
    ],
)
polynomial_fit.example([-1, 0, 1], [1, 0, 5], 2, 4, gives=[1.8, 0.5, 0.3])


@polynomial_fit.sanity(cases=2)
def constant_targets_need_no_weights(f, x, y, degree, lam):
    """The bias is free, so it alone fits constant targets."""
    close(f(x, np.full_like(y, 3), degree, lam), [3] + [0] * degree, tol=SOLVER_TOLERANCE)


@polynomial_fit.edge(cases=2)
def huge_lam_is_flat(f, x, y, degree):
    """A huge lam gives nearly the flat line through the mean of y."""
    close(f(x, y, degree, 1e3), [y.mean()] + [0] * degree, tol=0.05)


validation_curve = assignment.exercise(
    "validation_curve",
    two_sets,
    points=8,
    uses=["polynomial_fit"],
    tolerance=SOLVER_TOLERANCE,
    large=200,
    hint=[
        "Write it for one lam first. How many fits does one lam need, and how many errors?",
        "One fit, on the training set, predicts for both sets. The penalty belongs to the fit and not to its errors.",
    ],
)
validation_curve.example(
    [-1, 0, 1],
    [1, 0, 5],
    [0.5, -0.5],
    [1, 2],
    2,
    [4, 1],
    gives=([3.12, 1.4484], [0.7031, 1.1613]),
    tol=1e-4,
)


@validation_curve.property
def same_set_same_error(f, x, y, _x_val, _y_val, degree, lams):
    """Where the two sets are the same, so are the two errors."""
    close(*f(x, y, x.copy(), y.copy(), degree, lams), tol=SOLVER_TOLERANCE)


bias_variance = assignment.exercise(
    "bias_variance",
    ensemble,
    points=8,
    hint=[
        "Do one point by hand: one column of predictions. Along which axis do the models lie?",
        "Both results start from the mean prediction at each point, of shape (N,). Only one of them uses truth.",
        "For the bias, take the mean over the models, subtract, and only then square. Take the mean over the points last.",
    ],
)
bias_variance.example([[1, 5], [2, 2], [6, 8]], [2, 8], gives=(5, 5.3333), tol=1e-4)


@bias_variance.property
def add_up_to_the_error(f, predictions, truth):
    """The squared bias and the variance add up to the mean squared error."""
    close(sum(f(predictions, truth)), np.mean((predictions - truth) ** 2))


train_early_stopping = assignment.exercise(
    "train_early_stopping",
    training_run,
    points=10,
    ties=True,
    hint=[
        "What do you need to remember about the best step so far? What is the best before any step?",
        "Keep the best loss, its step and its weights. Descent goes on from the current weights, not from the best.",
        "`best_w = w` makes no copy, so an update with `-=` would change both. Stop when the current step is `patience` steps after the best.",
    ],
)
# From 0 the weight goes to 4, 6, 7, 7.5, 7.75 and 7.875.
train_early_stopping.example(
    formula("lambda w: w - 8"),
    formula("lambda w: (w[0] - 6.25) ** 2"),
    [0],
    0.5,
    2,
    6,
    gives=([6], 2),
)


def along(losses):
    """Arguments with which step t reaches w = [t], and has the validation loss losses[t]."""
    val_fn = formula("lambda w: losses[round(w[0])]", losses=np.array(losses, dtype=float))
    return formula("lambda w: -np.ones(1)"), val_fn, np.zeros(1), 1.0


@train_early_stopping.sanity
def waits_for_patience_steps(f):
    """With a patience of 2, the losses 5, 3, 4, 2, 2.5, 2.2, 1 stop at step 5 and keep step 3."""
    close(f(*along([5, 3, 4, 2, 2.5, 2.2, 1, 1]), 2, 6), ([3], 3))


@train_early_stopping.edge
def a_tie_is_no_improvement(f):
    """A loss that only equals the best is not a new best."""
    close(f(*along([3, 1, 1, 1, 1, 1]), 2, 4), ([1], 1))


@train_early_stopping.edge
def any_decrease_counts(f):
    """A tiny decrease is a new best, and losses may be negative or huge."""
    close(f(*along([2e-13, 1e-13, 2, 2, 2]), 1, 3), ([1], 1))
    close(f(*along([1, 1 - 1e-13, 2, 2, 2]), 1, 3), ([1], 1))
    close(f(*along([-1, -3, -2, -2, -2]), 1, 3), ([1], 1))
    close(f(*along([3e30, 1e30, 2e30, 2e30, 2e30]), 1, 3), ([1], 1))


l2_norm_penalty = assignment.exercise(
    "l2_norm_penalty",
    penalised,
    points=4,
    hint=[
        "The L2 norm is the length of w. What is the length of [3, -4]?",
        "Square, sum, and only then take the root. lam stays outside the root, and there is no 1/2.",
    ],
)
l2_norm_penalty.example([3, -4, 12], 0.1, gives=1.3)


@l2_norm_penalty.property
def grows_in_proportion(f, w, lam):
    """Weights 3 times as large cost 3 times as much."""
    close(f(w, lam), 3 * f(w / 3, lam))


l2_norm_penalty_grad = assignment.exercise(
    "l2_norm_penalty_grad",
    penalised,
    points=5,
    kinks=True,
    uses=["l2_norm_penalty"],
    hint=[
        "Use the chain rule: the root is the outer function, and the sum of squares is the inner one.",
        "The root's 1/2 cancels the square's 2. The result points along w, and its length is lam.",
        "You divide by the norm, so treat a norm of exactly 0 separately. Do not add a small constant.",
    ],
)
l2_norm_penalty_grad.example([3, -4], 0.1, gives=[0.06, -0.08])
l2_norm_penalty_grad.gradient(of="l2_norm_penalty")


@l2_norm_penalty_grad.edge
def tiny_weights_keep_their_slope(f):
    """The gradient has the length lam even where the norm is only 5e-12."""
    close(f(np.array([3e-12, -4e-12]), 1.0), [0.6, -0.8])


descent_path = assignment.exercise(
    "descent_path",
    descent,
    points=9,
    large=200,
    hint=[
        "The gradient of the whole loss has three terms. Do the example's first step by hand.",
        "The rate scales all three terms. Compute it from lr again at each step, with t = 0 at the first.",
        "Collect the start, and then a new array after each step. With `-=`, every row that you collected would be the same array.",
    ],
)
descent_path.example(
    formula("lambda w: w - 1"),
    [4, -1],
    2,
    0.5,
    0.5,
    3,
    1,
    gives=[[4, -1], [0.5, 1.25], [0.0625, 0.5312], [-0.1198, 0.2318]],
    tol=1e-4,
)


@descent_path.sanity
def l1_hops_across_zero(f):
    """With a fixed rate and L1 alone, a small weight jumps across 0 and back."""
    path = f(formula("lambda w: 0 * w"), np.array([0.25]), 1.0, 0.0, 1.0, 3)
    close(path[:, 0], [0.25, -0.75, 0.25, -0.75])


@descent_path.edge
def slope_near_zero(f):
    """The L1 penalty has no slope at a weight of 0, and its full slope right beside it."""
    path = f(formula("lambda w: 0 * w"), np.array([0, 1e-10, -1e-10]), 1.0, 0.0, 0.5, 1)
    close(path[1], [0, -0.5, 0.5])


elastic_net_sweep = assignment.exercise(
    "elastic_net_sweep",
    net_from_weights,
    points=10,
    large=300,
    hint=[
        "The handout derives the best value of one weight. Write that for one j, and then loop.",
        "The residual for weight j leaves out that weight's own term, and uses the newest values of all the others. Work on a copy of w.",
        "The L1 part is the threshold, and the L2 part goes in the denominator. If the threshold gives 0, do not divide: the denominator may be 0 too.",
    ],
)
elastic_net_sweep.example(
    [1, 1, 1],
    [[1, 2, 0], [1, -1, 1], [2, 0, -1]],
    [1, 5, 3],
    2,
    0.75,
    gives=[1.4444, -0.2077, 0.3588],
    tol=1e-4,
)


@elastic_net_sweep.sanity
def strong_l1_gives_zeros(f, w, X, y):
    """Under a strong L1 penalty every weight becomes 0."""
    close(f(w, X, y, 1e6, 1.0), 0)


@elastic_net_sweep.edge(cases=2)
def column_of_zeros(f, w, X, y, lam):
    """A column of zeros gets the weight 0 and changes no other, also under L1 alone."""
    expected = np.append(0.0, f(w, X, y, lam, 1.0))
    close(f(np.append(1.0, w), np.column_stack([np.zeros_like(y), X]), y, lam, 1.0), expected)


elastic_net_fit = assignment.exercise(
    "elastic_net_fit",
    net_with_sweeps,
    points=7,
    uses=["elastic_net_sweep"],
    large=300,
    hint=[
        "There are three stages: centre the data, sweep, and find the bias. Keep the means for the last one.",
        "Each sweep starts from the result of the one before it. The best bias makes the errors average 0.",
        "So the prediction for the mean row of X must be the mean of y. Solve that for the bias, and put it first.",
    ],
)
elastic_net_fit.example(
    [[0, 1], [1, 5], [5, 3]], [1, 6, 8], 2, 0.25, 2, gives=[1.0903, 0.8499, 0.7366], tol=1e-4
)


@elastic_net_fit.property
def errors_average_zero(f, X, y, *settings):
    """The bias is free, so the fit's errors average 0."""
    theta = f(X, y, *settings)
    close(theta[0] + X.mean(axis=0) @ theta[1:], y.mean(), tol=1e-6)


def wide_problem(d):
    """60 training samples and 200 new ones. Of 120 features, three similar pairs matter."""
    rng = d.rng()
    X, useful = rng.normal(size=(260, 120)), rng.choice(120, 6, replace=False)
    X[:, useful] = 0.9 * np.repeat(rng.normal(size=(260, 3)), 2, axis=1) + 0.44 * X[:, useful]
    X = X.round(1)
    weights = np.repeat(rng.choice([-1, 1], 3), 2)
    y = rng.uniform(3, 9) + X[:, useful] @ weights + rng.normal(0, 0.5, 260)
    return X[:60], y[:60], X[60:], y[60:]


def R2(targets, predictions):
    return 1 - np.mean((predictions - targets) ** 2) / np.var(targets)


assignment.metric(
    "fit_and_predict",
    wide_problem,
    R2,
    {0.5: 0, 0.9: 1},
    points=12,
    uses=["split_data", "elastic_net_fit"],
    hint=[
        "Most of the features are useless. Which penalty drops features, and how can you choose its strength without the new targets?",
        "Hold out about a quarter of the training rows. Fit the rest with an l1_ratio near 1, for a few values of lam that are each about 3 times the last.",
        "Keep the lam with the lowest error on the rows that you held out. Fit again on all the training rows, and remember the bias when you predict.",
    ],
)


assignment.question(
    "honest_error",
    """
    A classmate has 40 samples with 100 features. They try 500 settings of `lam` and `l1_ratio`.
    For each, they fit the elastic net to 30 samples and measure the error on the other 10. They
    report the lowest of those 500 errors as the error to expect on new data.

    Is that number likely to be too high, too low or about right, and why? How should they get an
    honest estimate? The winning setting has a very small `lam`, and a training error near 0. Is
    bias or variance the larger worry for that model, and why? Answer in five to eight sentences.
    """,
    points=10,
)
