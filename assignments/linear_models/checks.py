"""Inputs, points, examples and public checks for `linear_models`."""

import numpy as np

from grader.author import Assignment, close

assignment = Assignment("Regularised regression and classification", number=3)

SOLVER_TOLERANCE = 1e-6


def powers(d):
    return d.uniform(d.size("N"), low=-2, high=2), d.integer(2, 10, edges=[1, 15])


def strength(d):
    return d.number(0.01, 10, edges=[0])


def data(d, N, D):
    """Off centre, so that the bias matters."""
    return d.floats(N, D) + d.floats(D, scale=0.5), d.floats(N, scale=2) + d.floats(1, scale=2)


def regression(d):
    N, D = d.size("N"), d.size("D")
    return d.floats(D + 1), *data(d, N, D)


def penalised(d):
    return *regression(d), strength(d)


def mixed(d):
    return *penalised(d), d.number(0.1, 0.9, edges=[0, 1])


def to_fit(d):
    return *data(d, d.size("N"), d.size("D")), d.number(1e-3, 100, edges=[1e-3, 1e6])


def logits(d):
    return d.floats(*d.shape(), scale=d.number(0.5, 3), extreme=1000)


def classifier(d, X, *classes):
    """Weights whose outputs reach 1000 in the extreme cases, and saturate nothing in the rest."""
    D = X.shape[1]
    theta = d.floats(D + 1, *classes, scale=1.5 / np.sqrt(D + 1))
    largest = np.abs(theta[0] + X @ theta[1:]).max()
    if d.extreme:
        return theta * 999.9 / largest
    d.assume(largest < 10)
    return theta


def unlabelled(d):
    X = d.floats(d.size("N"), d.size("D"))
    return classifier(d, X), X


def binary(d):
    theta, X = unlabelled(d)
    return theta, X, d.integers(len(X), below=2)


def multiclass(d):
    X, C = d.floats(d.size("N"), d.size("D")), d.size("C", least=2)
    return classifier(d, X, C), X, d.integers(len(X), below=C), strength(d)


def folded(d):
    k = d.integer(2, 4)
    # A fold of one row is an edge case.
    N = d.size("N", least=k if d.mode in ("thin", "simple") else 2 * k)
    X, y = data(d, N, d.size("D", most=4))
    return X, y, 10 ** d.uniform(d.size("L", most=3), low=-3, high=2), k


# The examples' plane 1 + 3 x1 - 0.5 x2 predicts 4, 0 and 3, and so misses by 1, -2 and 3.
PLANE = [1, 3, -0.5], [[1, 0], [0, 2], [1, 2]], [3, 2, 0]

polynomial_features = assignment.exercise(
    "polynomial_features",
    powers,
    points=4,
    large=200,
    hint=[
        "The result has a row for each value of x and a column for each power.",
        "A column of values and a row of exponents broadcast to a table. Which exponents?",
        "Give x a second axis of length 1. The exponents start at 1 and include `degree`, but a range stops before its end.",
    ],
)
polynomial_features.example([2, -3], 3, gives=[[2, 4, 8], [-3, 9, -27]])


@polynomial_features.property
def starts_with_x(f, x, degree):
    """The first column is x itself."""
    close(f(x, degree)[:, 0], x)


mse_loss = assignment.exercise(
    "mse_loss",
    regression,
    points=5,
    hint=[
        "First compute the model's output for every sample. The handout has the formula.",
        "theta has one more element than X has columns. Are your predictions (N,), as y is?",
        "Split theta into the bias, which comes first, and the weights. Square each error before you take the mean. There is no 1/2.",
    ],
)
mse_loss.example(*PLANE, gives=4.6667, tol=1e-4)


@mse_loss.sanity
def perfect_fit_costs_nothing(f, theta, X):
    """Targets that equal the predictions give a loss of 0."""
    close(f(theta, X, theta[0] + X @ theta[1:]), 0)


mse_loss_grad = assignment.exercise(
    "mse_loss_grad",
    regression,
    points=7,
    uses=["mse_loss"],
    hint=[
        "First find the slope of the loss for one output z[i]. It holds the 2 from the square and the 1/N from the mean.",
        "How much does one prediction move with a weight, and how much with the bias?",
        "The bias acts like the weight of a feature that is always 1. With a column of ones in front of X, one matrix product sums over the samples for all of theta.",
    ],
)
mse_loss_grad.example(*PLANE, gives=[1.3333, 2.6667, 1.3333], tol=1e-4)
mse_loss_grad.gradient(of="mse_loss")


@mse_loss_grad.sanity
def flat_at_a_perfect_fit(f, theta, X):
    """Targets that equal the predictions give a gradient of 0."""
    close(f(theta, X, theta[0] + X @ theta[1:]), 0)


ridge_loss = assignment.exercise(
    "ridge_loss",
    penalised,
    points=4,
    uses=["mse_loss"],
    hint=[
        "You already have the data term. Only the penalty is new.",
        "The data term is a mean and the penalty is a sum. Which elements of theta does it cover?",
        "Leave out the first element of theta. Square the rest and add them up, and remember the 1/2.",
    ],
)
ridge_loss.example(*PLANE, 0.4, gives=6.5167, tol=1e-4)

ridge_loss_grad = assignment.exercise(
    "ridge_loss_grad",
    penalised,
    points=5,
    uses=["mse_loss_grad", "ridge_loss"],
    hint=[
        "The gradient of a sum is the sum of the gradients. What does the penalty add for the bias?",
        "Each weight appears in one term of the penalty, where the square's 2 cancels the 1/2. The bias gets nothing. Do not change theta itself.",
    ],
)
ridge_loss_grad.example(*PLANE, 0.4, gives=[1.3333, 3.8667, 1.1333], tol=1e-4)
ridge_loss_grad.gradient(of="ridge_loss")

ridge_fit = assignment.exercise(
    "ridge_fit",
    to_fit,
    points=10,
    uses=["ridge_loss_grad"],
    tolerance=SOLVER_TOLERANCE,
    large=250,  # a solver written with loops takes D**3 steps
    hint=[
        "At the minimum the gradient is 0, and this gradient is linear in theta. So you need no descent.",
        "Set your ridge gradient to 0 and collect the terms in theta. Keep track of the 2 and the N.",
        "With a column of ones in front of X, the equations have a square matrix of size D + 1. The penalty adds to its diagonal, except in the place of the bias. np.linalg.solve does the rest.",
    ],
)
ridge_fit.example([[0], [1], [2]], [1, 3, 5], 4, gives=[2.5, 0.5])


@ridge_fit.property
def errors_average_zero(f, X, y, lam):
    """The bias is free, so the fit's errors average 0."""
    theta = f(X, y, lam)
    close(np.mean(theta[0] + X @ theta[1:]), np.mean(y), tol=1e-4)


@ridge_fit.edge(cases=2)
def huge_lam_is_flat(f, X, y):
    """A huge lam gives the flat line through the mean of y."""
    close(f(X, y, 1e6), [y.mean(), *np.zeros(X.shape[1])], tol=1e-3)


lasso_loss = assignment.exercise(
    "lasso_loss",
    penalised,
    points=4,
    uses=["ridge_loss"],
    hint=[
        "Only the penalty differs from ridge_loss. The bias is still free.",
        "Lasso charges for the size of each weight, whatever its sign. It has no factor of 1/2.",
    ],
)
lasso_loss.example(*PLANE, 0.4, gives=6.0667, tol=1e-4)

lasso_loss_grad = assignment.exercise(
    "lasso_loss_grad",
    penalised,
    points=5,
    kinks=True,
    uses=["ridge_loss_grad", "lasso_loss"],
    hint=[
        "Only the penalty's part differs from ridge_loss_grad.",
        "Draw |w|. What is its slope on each side, and what does the docstring ask for at 0?",
        "The slope of |w| is the sign of w, and numpy's sign function gives 0 at 0. The bias gets no penalty.",
    ],
)
lasso_loss_grad.example(*PLANE, 0.4, gives=[1.3333, 3.0667, 0.9333], tol=1e-4)
lasso_loss_grad.gradient(of="lasso_loss")


@lasso_loss_grad.edge
def slope_near_zero(f):
    """The penalty has no slope at a weight of 0, and its full slope right beside it."""
    theta = np.array([0, 0, 1e-9, -1e-9])
    close(f(theta, np.zeros((2, 3)), np.zeros(2), 2.0), [0, 0, 2, -2])


elastic_net_loss = assignment.exercise(
    "elastic_net_loss",
    mixed,
    points=4,
    uses=["ridge_loss", "lasso_loss"],
    hint=[
        "You have written both penalties already. This loss takes a share of each.",
        "Try l1_ratio = 1 and l1_ratio = 0 on paper. Is the data term counted exactly once?",
        "The two shares add up to 1. So if you mix the whole lasso loss and the whole ridge loss, the data term is counted once.",
    ],
)
elastic_net_loss.example([1, -4], [[0], [1]], [0, 0], 0.5, 0.25, gives=8.5)

elastic_net_loss_grad = assignment.exercise(
    "elastic_net_loss_grad",
    mixed,
    points=5,
    kinks=True,
    uses=["ridge_loss_grad", "lasso_loss_grad", "elastic_net_loss"],
    hint=[
        "You have differentiated both penalties already. Each keeps its share of the mix.",
        "Mix the lasso gradient and the ridge gradient in the same way as you mixed the two losses.",
    ],
)
elastic_net_loss_grad.example([1, -4], [[0], [1]], [0, 0], 0.5, 0.25, gives=[-2, -4.625])
elastic_net_loss_grad.gradient(of="elastic_net_loss")


@elastic_net_loss_grad.edge
def mixed_slope_near_zero(f):
    """The penalty has no slope at a weight of 0, and its full slope right beside it."""
    theta = np.array([0, 0, 1e-9, -1e-9])
    close(f(theta, np.zeros((2, 3)), np.zeros(2), 4.0, 0.5), [0, 0, 2, -2])


sigmoid = assignment.exercise(
    "sigmoid",
    logits,
    points=4,
    hint=[
        "Try your formula by hand at t = 1000 and at t = -1000.",
        "exp(1000) is infinity. Does your formula ever divide infinity by infinity?",
        "One safe way takes the exponential only of numbers that are not positive, with one form of the sigmoid for each sign of t. Another finds the log of the sigmoid first: see np.logaddexp.",
    ],
)
sigmoid.example([-2, 0, 2], gives=[0.1192, 0.5, 0.8808], tol=1e-4)


@sigmoid.property
def symmetric(f, t):
    """sigmoid(-t) is 1 - sigmoid(t)."""
    close(f(-t), 1 - f(t))


logistic_loss = assignment.exercise(
    "logistic_loss",
    binary,
    points=8,
    uses=["sigmoid"],
    hint=[
        "Compute the logits as in mse_loss. What happens to log(1 - p) when p rounds to 1?",
        "Write log(p) and log(1 - p) in terms of the logit, so that p is never formed. See np.logaddexp.",
        "A sample with the label 1 costs log(1 + exp(-z)), and one with the label 0 costs log(1 + exp(z)). Since 1 is exp(0), each is the log of a sum of two exponentials.",
    ],
)
logistic_loss.example([-1, 2], [[0], [1], [2]], [0, 1, 0], gives=1.2250, tol=1e-4)


@logistic_loss.sanity
def starts_at_log_two(f, theta, X, y):
    """theta = 0 gives a loss of log 2."""
    close(f(np.zeros_like(theta), X, y), np.log(2))


@logistic_loss.edge
def confident_answers(f):
    """A logit of +-1000 costs 1000 under the wrong label, and nothing under the right one."""
    theta, X = np.array([0.0, 1000.0]), np.array([[1.0], [-1.0]])
    close(f(theta, X, np.array([0, 1])), 1000)
    close(f(theta, X, np.array([1, 0])), 0)


@logistic_loss.edge
def saturated_probability(f):
    """Accurate for logits of 50 and -50, where p or 1 - p rounds to 1."""
    close(f(np.array([0.0, 50.0]), np.array([[1.0], [-1.0]]), np.array([0, 1])), 50)


logistic_loss_grad = assignment.exercise(
    "logistic_loss_grad",
    binary,
    points=7,
    uses=["mse_loss_grad", "logistic_loss"],
    hint=[
        "Differentiate one sample's loss by its logit, and simplify until no division is left.",
        "What is left is the difference between the predicted probability and the label. From there, go back to theta as in mse_loss_grad, but with no 2.",
    ],
)
logistic_loss_grad.example([-1, 2], [[0], [1], [2]], [0, 1, 0], gives=[0.3175, 0.5454], tol=1e-4)
logistic_loss_grad.gradient(of="logistic_loss")


@logistic_loss_grad.edge
def confident_errors_still_pull(f):
    """A sample that is wrong by a logit of 1000 keeps its full gradient."""
    close(f(np.array([0.0, 1000.0]), np.array([[1.0], [-1.0]]), np.array([0, 1])), [0, 1])


@logistic_loss_grad.edge
def gradient_at_a_saturated_probability(f):
    """Accurate for logits of 50 and -50, where p or 1 - p rounds to 1."""
    close(f(np.array([0.0, 50.0]), np.array([[1.0], [-1.0]]), np.array([0, 1])), [0, 1])


logistic_predict = assignment.exercise(
    "logistic_predict",
    unlabelled,
    points=3,
    uses=["sigmoid"],
    hint=[
        "Which logits give a probability of at least 0.5?",
        "The sigmoid always rises, and it is 0.5 at a logit of 0. So the sign of the logit decides. Take care with exactly 0.",
    ],
)
logistic_predict.example([-1, 2], [[0], [0.6], [2]], gives=[0, 1, 1])


@logistic_predict.edge
def undecided_gives_one(f):
    """A logit of exactly 0 gives 1."""
    close(f(np.array([-1.0, 2.0]), np.array([[0.5], [0.0]])), [1, 0])


@logistic_predict.edge
def close_calls(f):
    """Tells apart the logits just above and just below 0."""
    close(f(np.array([0.0, 1.0]), np.array([[1e-6], [-1e-6]])), [1, 0])


softmax_regression_loss = assignment.exercise(
    "softmax_regression_loss",
    multiclass,
    points=7,
    uses=["logistic_loss"],
    hint=[
        "Compute the (N, C) scores first. Row 0 of Theta holds one bias for each class.",
        "Shift each row of scores, and stay with log-probabilities. Row 0 of Theta is not penalised.",
        "The data term is the softmax loss of the first assignment: minus the mean log-probability of the true classes. Do not divide the penalty by N.",
    ],
)
softmax_regression_loss.example(
    [[1, 0], [1, -1]], [[0.5], [-1], [2]], [1, 1, 0], 0.1, gives=0.9156, tol=1e-4
)


@softmax_regression_loss.sanity
def starts_at_log_c(f, Theta, X, y, lam):
    """Theta = 0 gives a loss of log C."""
    close(f(np.zeros_like(Theta), X, y, lam), np.log(Theta.shape[1]))


# Theta, X, y and lam for one sample whose scores are 999 and 1000.
CLOSE_SCORES = np.array([[999.0, 1000.0], [0.0, 0.0]]), np.ones((1, 1)), np.array([0]), 0.0


@softmax_regression_loss.edge
def large_scores_that_lie_close(f):
    """Accurate when all the scores are near 1000."""
    close(f(*CLOSE_SCORES), np.log(1 + np.e))


softmax_regression_loss_grad = assignment.exercise(
    "softmax_regression_loss_grad",
    multiclass,
    points=8,
    uses=["logistic_loss_grad", "softmax_regression_loss"],
    hint=[
        "Find the gradient for the (N, C) scores first. Each class then works like one linear model.",
        "For the scores, the gradient is the probabilities minus the one-hot labels, divided by N. The biases collect its column sums.",
        "With a column of ones in front of X, one matrix product gives the data part for all of Theta. Then add the penalty's gradient to every row but row 0.",
    ],
)
softmax_regression_loss_grad.example(
    [[1, 0], [1, -1]],
    [[0.5], [-1], [2]],
    [1, 1, 0],
    0.1,
    gives=[[0.381, -0.381], [0.1527, -0.1527]],
    tol=1e-4,
)
softmax_regression_loss_grad.gradient(of="softmax_regression_loss")


@softmax_regression_loss_grad.edge
def gradient_for_large_scores_that_lie_close(f):
    """Accurate when all the scores are near 1000."""
    close(f(*CLOSE_SCORES), np.e / (1 + np.e) * np.array([[-1, 1], [-1, 1]]))


cross_validate_ridge = assignment.exercise(
    "cross_validate_ridge",
    folded,
    points=10,
    uses=["ridge_fit", "mse_loss", "ridge_loss"],
    tolerance=SOLVER_TOLERANCE,
    hint=[
        "You need one fit for each pair of a lam and a fold. Write it for one pair first.",
        "Split the row numbers, not the data. The penalty belongs to the fit and not to its score.",
        "np.array_split cuts the row numbers into folds. Fit on the rows outside a fold, and score with mse_loss on the rows inside it. Then take the mean over the folds.",
    ],
)
cross_validate_ridge.example(
    [[0], [1], [2], [3]], [0, 2, 1, 5], [0.5, 3], 3, gives=[6.6317, 6.1512], tol=1e-4
)


@cross_validate_ridge.sanity(cases=2)
def constant_targets_are_easy(f, X, y, lams, k):
    """The bias alone predicts constant targets, so every error is 0."""
    close(f(X, np.full_like(y, 3), lams, k), 0, tol=SOLVER_TOLERANCE)
