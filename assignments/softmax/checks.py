"""Inputs, points, examples and public checks for `softmax`."""

import numpy as np

from grader.author import Assignment, close

assignment = Assignment("Scores, probabilities and classification losses", number=1)


def scores(d):
    return d.floats(d.size("N"), d.size("C", least=2), scale=d.number(0.5, 3), extreme=1000)


def labelled(d):
    s = scores(d)
    return s, d.integers(len(s), below=s.shape[1])


def labels(d):
    N, C = d.size("N"), d.size("C", least=2)
    return d.integers(N, below=C), C


def distributions(d):
    N, C = d.size("N"), d.size("C", least=2)
    return d.probabilities(N, C), d.probabilities(N, C)


def with_margin(d):
    return *labelled(d), d.number(0.1, 5)


def clear_of_margins(d, s, y, margin):
    d.assume(np.abs(s - s[np.arange(len(y)), y, None] + margin) > 1e-6)


def off_the_kink(d):
    s, y, margin = with_margin(d)
    clear_of_margins(d, s, y, margin)
    return s, y, margin


def linear(d):
    N, D, C = d.size("N"), d.size("D"), d.size("C", least=2)
    W, X = d.floats(D, C, scale=0.7), d.floats(N, D)
    if d.extreme:
        X = X * 999.9 / np.abs(X @ W).max()
    return W, X, d.integers(N, below=C), d.number(0.01, 3, edges=[0])


def linear_off_the_kink(d):
    W, X, y, lam = linear(d)
    clear_of_margins(d, X @ W, y, 1)
    return W, X, y, lam


softmax = assignment.exercise(
    "softmax",
    scores,
    points=10,
    hint=[
        "Write the formula for one row first. Which axis do you sum over, and what shape must that sum have to divide the row?",
        "Adding a constant to a row changes nothing. Which constant keeps every exp at most 1?",
        "Subtract each row's own maximum before the exponential. Keep the axis of both the maximum and the sum, as the primer in the handout shows.",
    ],
)
softmax.example(
    [[2, 1, 0.1], [0, 0, 3]], gives=[[0.659, 0.2424, 0.0986], [0.0453, 0.0453, 0.9094]], tol=1e-4
)


@softmax.property
def rows_sum_to_one(f, s):
    """Each row sums to 1."""
    close(f(s).sum(axis=1), 1)


log_softmax = assignment.exercise(
    "log_softmax",
    scores,
    points=8,
    uses=["softmax"],
    hint=[
        "A probability can be stored as 0 although its logarithm is an ordinary number. So do not take the log of your softmax.",
        "Take the logarithm of the formula on paper first: the log of a quotient is a difference.",
        "Shift each row as in softmax. Then subtract one number from each shifted row: the log of the sum of its exponentials.",
    ],
)
log_softmax.example([[2, 1, 0.1]], gives=[[-0.417, -1.417, -2.317]], tol=1e-3)


@log_softmax.property
def exponentials_sum_to_one(f, s):
    """The exponentials of each row sum to 1."""
    close(np.exp(f(s)).sum(axis=1), 1)


@log_softmax.edge
def finite_past_underflow(f):
    """Stays accurate where the softmax underflows to 0."""
    # At -744 the softmax is not yet 0, but has lost its digits.
    scores = np.array([[0.0, -744.0], [0.0, -800.0], [1000.0, -1000.0]])
    close(f(scores), [[0, -744], [0, -800], [0, -2000]])


one_hot = assignment.exercise(
    "one_hot",
    labels,
    points=5,
    hint=[
        "What shape does the result have, and how many ones are in each row?",
        "Start from zeros. A pair of index arrays picks one element in each row.",
        "One index array counts the rows from 0 to N - 1. The other holds the labels.",
    ],
)
one_hot.example([2, 0], 4, gives=[[0, 0, 1, 0], [1, 0, 0, 0]])


@one_hot.property
def marks_the_label(f, y, C):
    """Each row has a 1 in its label's column."""
    close(f(y, C)[np.arange(len(y)), y], 1)


@one_hot.edge
def keeps_absent_classes(f, y, C):
    """Classes absent from y keep their column."""
    close(f(y, C + 2)[:, C:], 0)


LAST_OF_MANY = np.eye(1, 300, 299)  # its label does not fit in 8 bits


@one_hot.edge
def encodes_many_classes(f):
    """Works for hundreds of classes."""
    close(f(np.array([299]), 300), LAST_OF_MANY)


predict = assignment.exercise(
    "predict",
    scores,
    points=5,
    ties=True,
    integers=True,
    uses=["softmax"],
    hint=[
        "You want the place of the largest score, not its value. Along which axis do classes lie?",
        'The name of the numpy function that gives the place of a maximum starts with "arg". It already takes the first of equal values.',
    ],
)
predict.example([[1, 3, 2], [5, 0, 4]], gives=[1, 0])


@predict.edge
def first_of_equals(f):
    """On a tie, the lowest index wins."""
    close(f(np.array([[0.0, 2.0, 2.0], [1.0, 1.0, 1.0]])), [1, 0])


@predict.edge
def ties_and_near_ties(f):
    """The lowest index wins an exact tie, and the highest score wins a near one."""
    patterns = np.arange(16)[:, None] >> np.arange(4) & 1
    for scores in (patterns, np.tile(patterns, 5), 1e-5 * patterns - 1000):
        close(f(scores.astype(float)), [0, 0, 1, 0, 2, 0, 1, 0, 3, 0, 1, 0, 2, 0, 1, 0])


@predict.edge
def predicts_among_many_classes(f):
    """Works for hundreds of classes."""
    close(f(LAST_OF_MANY), [299])


cross_entropy = assignment.exercise(
    "cross_entropy",
    distributions,
    points=10,
    nonfinite=True,
    hint=[
        "Do one row by hand. You sum over the classes, and then take the mean over the rows.",
        "In floating point, 0 * log(0) is nan. Can you leave those terms out before multiplying?",
        "A boolean mask can pick the elements whose target is positive. After that the rows are gone, so divide by N yourself.",
    ],
)
cross_entropy.example([[0.7, 0.2, 0.1]], [[0.5, 0.3, 0.2]], gives=1.1217, tol=1e-4)


@cross_entropy.property
def least_at_the_targets(f, probs, targets):
    """No prediction does better than the targets themselves."""
    assert f(targets, targets) <= f(probs, targets) + 1e-9, "Other probabilities scored lower."


@cross_entropy.edge
def zero_targets_add_nothing(f):
    """A target of 0 adds nothing, even at a probability of 0."""
    close(f(np.array([[0.5, 0.5, 0.0]]), np.array([[1.0, 0.0, 0.0]])), np.log(2))


@cross_entropy.edge
def impossible_targets_cost_infinity(f):
    """A probability of 0 under a positive target gives infinity."""
    for target in (0.5, 1e-20):
        close(f(np.array([[1.0, 0.0]]), np.array([[1 - target, target]])), np.inf)


softmax_loss = assignment.exercise(
    "softmax_loss",
    labelled,
    points=12,
    uses=["log_softmax", "one_hot", "cross_entropy"],
    hint=[
        "Each sample adds one term. Which element of its row is that?",
        "A probability can underflow to 0 while its logarithm is an ordinary number.",
        "Start from log_softmax. Pick the true class in each row with a pair of index arrays, as in one_hot. Then take the mean and change its sign.",
    ],
)
softmax_loss.example(
    [[3.2, 5.1, -1.7], [1.3, 2.5, 2], [0, 4, 1]], [0, 2, 1], gives=1.0841, tol=1e-4
)


@softmax_loss.sanity
def starts_at_log_c(f, s, y):
    """Scores near 0 give a loss of log C."""
    close(f(1e-7 * s, y), np.log(s.shape[1]), tol=1e-5)


softmax_loss_grad = assignment.exercise(
    "softmax_loss_grad",
    labelled,
    points=12,
    uses=["softmax", "log_softmax", "one_hot"],
    hint=[
        "For one sample the loss is log(sum(exp(s))) - s[y]. Differentiate it, then average.",
        "The handout works this out for one sample. The first term gives the probabilities, and the second affects only the true class.",
        "Each row needs two things that you have already written: its probabilities and its one-hot label. Because the loss is a mean, the whole row is divided by N.",
    ],
)
softmax_loss_grad.example(
    [[0, 0], [1, 0], [0, 3]],
    [0, 1, 1],
    gives=[[-0.1667, 0.1667], [0.2437, -0.2437], [0.0158, -0.0158]],
    tol=1e-4,
)
softmax_loss_grad.gradient(of="softmax_loss")

svm_loss = assignment.exercise(
    "svm_loss",
    with_margin,
    points=8,
    uses=["one_hot"],
    hint=[
        "Work out the first row of the example by hand. It has one term for each wrong class.",
        "Subtract each row's true score from the whole row. What does the true class then add?",
        "Make the true scores a column of shape (N, 1), so that they line up with the rows. Cut each term at 0, and leave out the true class's own term.",
    ],
)
svm_loss.example([[3.2, 5.1, -1.7], [1.3, 2.5, 2], [0, 4, 1]], [0, 2, 1], 2, gives=2.5667, tol=1e-4)


@svm_loss.sanity
def starts_at_the_margins(f, s, y, margin):
    """Scores near 0 give a loss of (C - 1) * margin."""
    close(f(1e-7 * s, y, margin), (s.shape[1] - 1) * margin, tol=1e-4)


svm_loss_grad = assignment.exercise(
    "svm_loss_grad",
    off_the_kink,
    points=10,
    uses=["one_hot"],
    hint=[
        "Each positive term involves two scores. How does it move when each of them rises?",
        "A term that is 0 has no slope. A positive term has slope 1 for the wrong class's score, and -1 for the true score.",
        "Mark the positive terms with 1. The true class's element is then minus the number of marks in its row. Remember that the loss is a mean.",
    ],
)
svm_loss_grad.example(
    [[3.2, 5.1, -1.7], [1.3, 2.5, 2], [0, 4, 1]],
    [0, 2, 1],
    2,
    gives=[[-0.3333, 0.3333, 0], [0.3333, 0.3333, -0.6667], [0, 0, 0]],
    tol=1e-4,
)
svm_loss_grad.gradient(of="svm_loss")


def assert_subgradient(grad):
    """For the scores [2, 1, 1.5, 0] with label 0 and margin 1, where class 1 is on the kink."""
    assert -1e-9 <= grad[1] <= 1 + 1e-9, "On the kink the slope must lie between 0 and 1."
    close(grad, [-1 - grad[1], grad[1], 1, 0])


@svm_loss_grad.edge
def subgradient_on_the_kink(f):
    """Gives a subgradient where a margin is met exactly."""
    assert_subgradient(f(np.array([[2, 1, 1.5, 0]]), np.array([0]), 1.0)[0])


@svm_loss_grad.edge
def default_margin_is_one(f):
    """The margin is 1 unless given."""
    close(f(np.array([[1.0, 0.001, -0.001]]), np.array([0])), [[-1, 1, 0]])


linear_softmax_loss = assignment.exercise(
    "linear_softmax_loss",
    linear,
    points=10,
    uses=["softmax_loss", "softmax_loss_grad"],
    hint=[
        "Compute the scores, and give them to the two functions that you already have. Get lam = 0 right first.",
        "You have the gradient for the scores. Which product with X has the shape of W?",
        "X is (N, D), the gradient for the scores is (N, C), and dW is (D, C), so the product sums over the samples. Then add the penalty to the loss, and its gradient to dW.",
    ],
)
linear_softmax_loss.example(
    [[1, -1]], [[0.5], [2], [-1]], [0, 1, 1], 0.1, gives=(1.5861, [[0.6701, -0.6701]]), tol=1e-4
)
linear_softmax_loss.gradient()


@linear_softmax_loss.sanity
def small_weights_give_log_c(f, W, X, y):
    """Small random weights give a loss of about log C."""
    close(f(1e-5 * W, X, y, 0.0)[0], np.log(W.shape[1]), tol=1e-3)


@linear_softmax_loss.edge
def large_scores_that_lie_close(f):
    """Accurate when the scores of each row lie together, near 1000 or -1000."""
    W = np.array([[999.0, 1000.0]])
    close(f(W, np.array([[1.0]]), np.array([0]), 0.0)[0], np.log(1 + np.e))
    close(f(W, np.array([[1.0], [-1.0]]), np.array([0, 1]), 0.0)[0], np.log(1 + np.e))


linear_svm_loss = assignment.exercise(
    "linear_svm_loss",
    linear_off_the_kink,
    points=10,
    uses=["svm_loss", "svm_loss_grad"],
    hint=[
        "Only the loss of the scores differs from linear_softmax_loss. Penalise both results.",
        "Follow the same steps: the scores, their loss and gradient with a margin of 1, the chain rule back to W, and then the penalty.",
    ],
)
linear_svm_loss.example(
    [[1, -1, 0]],
    [[0.25], [2], [-3]],
    [0, 1, 1],
    0.1,
    gives=(3.1833, [[0.6, -1.35, 0.75]]),
    tol=1e-4,
)
linear_svm_loss.gradient()


@linear_svm_loss.sanity
def small_weights_give_c_less_one(f, W, X, y):
    """Small random weights give a loss of about C - 1."""
    close(f(1e-5 * W, X, y, 0.0)[0], W.shape[1] - 1, tol=1e-3)


@linear_svm_loss.edge
def subgradient_for_weights(f):
    """Gives a subgradient where a margin is met exactly."""
    loss, dW = f(np.array([[2, 1, 1.5, 0]]), np.ones((1, 1)), np.array([0]), 0.0)
    close(loss, 0.5)
    assert_subgradient(dW[0])


@linear_svm_loss.edge
def penalty_past_the_margins(f):
    """Once every margin is exceeded, the penalty and its gradient remain."""
    W = 3 * np.eye(2)
    close(f(W, np.eye(2), np.arange(2), 0.5), (4.5, W / 2))
