"""Known mistakes in `softmax`."""

import numpy as np

from grader.author import mistake

from . import reference

CLAMPS = {"eps": [1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15, 1e-16, 1e-20, 1e-30, 1e-300]}
PADDINGS = {"eps": [1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10], "shift": [True, False]}
PADDED_SUM = "You add a small constant to the sum that you divide by, so a row no longer sums to 1. Once a row is shifted by its maximum, that sum cannot be 0."
UNSHIFTED = (
    "Your result is right on ordinary scores, but exp overflows or underflows on large ones. "
    "Adding a constant to a row changes nothing, so you can shift each row first."
)
GLOBAL_SHIFT = (
    "You shift by the largest score of the whole batch, so a row far below it underflows to 0. "
    "Each row needs its own shift."
)
LOG_OF_ZERO = (
    "You take the log of a probability that has already underflowed to 0. "
    "Work with log-probabilities from start to end."
)
CLAMPED = (
    "You add a small constant or clip before the log. That avoids infinity, but the result is "
    "wrong for very small probabilities."
)
SUMMED = "Your {0} is N times too large (N = {{N}} here). The loss is a mean, so divide by the number of samples."
OTHER_AXES = {"axis": [0, None]}
OTHER_AXIS = "Your softmax normalises each column or the whole batch. Each row needs its own sum."
TRUE_CLASS = "Your sum includes a term for the true class. The sum leaves out j = y."


def naive(scores, shift=0):
    weights = np.exp(scores - shift)
    return weights / weights.sum(axis=1, keepdims=True)


def normalised_along(scores, axis):
    return np.exp(scores) / np.exp(scores).sum(axis=axis)


def picked(table, y):
    return table[np.arange(len(y)), y]


def shortfalls(scores, y, margin):
    return scores - picked(scores, y)[:, None] + margin


def rivals(scores, y):
    return 1 - reference.one_hot(y, scores.shape[1])


@mistake("softmax", UNSHIFTED)
def unshifted(scores):
    return naive(scores)


@mistake("softmax", GLOBAL_SHIFT)
def global_shift(scores):
    return naive(scores, scores.max())


@mistake(
    "softmax",
    "That is a sigmoid of each score. A softmax divides each exponential by the sum of its row.",
)
def sigmoid_of_each(scores):
    return 1 / (1 + np.exp(-scores))


@mistake("softmax", "You divide the scores by their sum. Softmax normalises their exponentials.")
def share_of_the_sum(scores):
    return scores / scores.sum(axis=1, keepdims=True)


@mistake("softmax", "Your columns sum to 1, not your rows. The classes lie along axis 1.")
def by_column(scores):
    return reference.softmax(scores.T).T


@mistake("softmax", "You shift each row, but divide by the sum of the whole batch, not of the row.")
def one_denominator(scores):
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return weights / weights.sum()


@mistake(
    "softmax",
    "A row's sum or maximum has lost its axis, so it is matched with the columns, not the rows. Look up `keepdims`.",
    vary={"keep": [True, False]},
)
def dropped_axis(scores, *, keep=True):
    weights = np.exp(scores - scores.max(axis=1, keepdims=keep))
    return weights / weights.sum(axis=1)


@mistake("softmax", PADDED_SUM, minor=True, vary=PADDINGS)
def padded_sum(scores, *, eps=1e-6, shift=True):
    weights = np.exp(scores - shift * scores.max(axis=1, keepdims=True))
    return weights / (weights.sum(axis=1, keepdims=True) + eps)


@mistake("log_softmax", UNSHIFTED, vary={"split": [True, False]})
def log_unshifted(scores, *, split=True):
    if split:
        return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))
    return np.log(naive(scores))


@mistake("log_softmax", GLOBAL_SHIFT)
def log_global_shift(scores):
    shifted = scores - scores.max()
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


@mistake("log_softmax", LOG_OF_ZERO)
def log_of_softmax(scores):
    return np.log(reference.softmax(scores))


@mistake("log_softmax", CLAMPED, minor=True, vary=CLAMPS)
def log_with_eps(scores, *, eps=1e-12):
    return np.log(reference.softmax(scores) + eps)


@mistake("log_softmax", CLAMPED, minor=True, vary=CLAMPS)
def log_clipped(scores, *, eps=1e-12):
    return np.log(np.maximum(reference.softmax(scores), eps))


@mistake(
    "log_softmax",
    "The error in each row equals its maximum: you shift the scores in only one of the two terms.",
    vary={"sign": [1, -1]},
)
def half_shifted(scores, *, sign=1):
    return reference.log_softmax(scores) + sign * scores.max(axis=1, keepdims=True)


@mistake("one_hot", "You take the number of columns from the largest label. Use `num_classes`.")
def columns_from_labels(y, num_classes):
    return np.eye(y.max() + 1)[y]


@mistake(
    "one_hot",
    "Your ones fill whole columns, as happens with `[:, y]` or with rows that are all one list. Each row needs its own one.",
)
def whole_columns(y, num_classes):
    table = np.zeros((len(y), num_classes))
    table[:, y] = 1
    return table


@mistake("one_hot", "Your ones are one column too far to the left. Labels count from 0.")
def labels_from_one(y, num_classes):
    return np.eye(num_classes)[y - 1]


@mistake("predict", "You return the highest score itself, not the index of its class.")
def best_score(scores):
    return scores.max(axis=1)


@mistake("predict", "You pick the class with the lowest score.")
def worst_class(scores):
    return scores.argmin(axis=1)


@mistake("predict", "On a tie you pick the highest index. The lowest should win.")
def last_of_equals(scores):
    return scores.shape[1] - 1 - scores[:, ::-1].argmax(axis=1)


@mistake(
    "predict",
    "Your search for the best score starts from 0, so a row of negative scores always gives class 0.",
)
def starts_from_zero(scores):
    return np.maximum(scores, 0).argmax(axis=1)


@mistake(
    "cross_entropy",
    "Where target and probability are both 0 you compute 0 * log(0), which is nan. Such terms add nothing.",
)
def zero_times_log_zero(probs, targets):
    return -np.sum(targets * np.log(probs)) / len(probs)


@mistake("cross_entropy", CLAMPED, minor=True, vary=CLAMPS)
def entropy_with_eps(probs, targets, *, eps=1e-12):
    return reference.cross_entropy(probs + eps, targets)


@mistake("cross_entropy", CLAMPED, minor=True, vary=CLAMPS)
def entropy_clipped(probs, targets, *, eps=1e-12):
    return reference.cross_entropy(np.maximum(probs, eps), targets)


@mistake(
    "cross_entropy",
    "You skip every probability of 0, but where the target is positive the result should be infinity.",
)
def skips_zero_probabilities(probs, targets):
    return reference.cross_entropy(probs, targets * (probs > 0))


@mistake(
    "cross_entropy",
    "You divide by the number of terms, not by the number of rows. Sum over the classes, then average over rows.",
)
def mean_of_elements(probs, targets):
    return reference.cross_entropy(probs, targets) / probs.shape[1]


@mistake(
    "cross_entropy",
    "You keep only each row's largest target. Targets need not be one-hot, and every class counts.",
)
def hard_targets(probs, targets):
    return -np.log(picked(probs, targets.argmax(axis=1))).mean()


@mistake(
    "cross_entropy",
    "That is the binary cross-entropy of each element. Here each row is one distribution, so there is no 1 - p term.",
    vary={"per_element": [False, True]},
)
def binary_entropy(probs, targets, *, per_element=False):
    terms = targets * np.log(probs) + (1 - targets) * np.log(1 - probs)
    return -terms.mean() if per_element else -terms.sum() / len(probs)


@mistake(
    "cross_entropy", "You multiply the targets by the probabilities themselves. The log is missing."
)
def entropy_without_log(probs, targets):
    return -np.sum(targets * probs) / len(probs)


@mistake(
    "cross_entropy",
    "You replace the probabilities by their one-hot argmax. Cross-entropy takes the probabilities themselves.",
    vary={"eps": [1e-8, 1e-9, 1e-10, 1e-12, 1e-15]},
)
def hard_predictions(probs, targets, *, eps=1e-12):
    hard = reference.one_hot(probs.argmax(axis=1), probs.shape[1])
    return reference.cross_entropy(np.maximum(hard, eps), targets)


@mistake("cross_entropy", "You use base-2 logarithms. The course uses natural ones.")
def entropy_in_bits(probs, targets):
    return reference.cross_entropy(probs, targets) / np.log(2)


@mistake("softmax_loss", UNSHIFTED, vary={"split": [True, False]})
def loss_unshifted(scores, y, *, split=False):
    return -picked(log_unshifted(scores, split=split), y).mean()


@mistake("softmax_loss", GLOBAL_SHIFT, vary={"split": [True, False]})
def loss_global_shift(scores, y, *, split=False):
    return loss_unshifted(scores - scores.max(), y, split=split)


@mistake("softmax_loss", LOG_OF_ZERO, vary={"masked": [False, True]})
def loss_of_probabilities(scores, y, *, masked=False):
    logs = log_of_softmax(scores)
    return -(logs * (1 - rivals(scores, y)) if masked else picked(logs, y)).sum() / len(y)


@mistake("softmax_loss", CLAMPED, minor=True, vary=CLAMPS)
def loss_with_eps(scores, y, *, eps=1e-8):
    return -picked(log_with_eps(scores, eps=eps), y).mean()


@mistake("softmax_loss", CLAMPED, minor=True, vary=CLAMPS)
def loss_clipped(scores, y, *, eps=1e-12):
    return -picked(log_clipped(scores, eps=eps), y).mean()


@mistake("softmax_loss", SUMMED.format("loss"))
def loss_summed(scores, y):
    return reference.softmax_loss(scores, y) * len(y)


@mistake(
    "softmax_loss",
    "Indexing with `[:, y]` pairs every sample with every label. Each sample should use only its own label.",
)
def every_label(scores, y):
    return -reference.log_softmax(scores)[:, y].mean()


@mistake(
    "softmax_loss", "You take the log of the mean probability. The loss is the mean of the logs."
)
def log_of_mean(scores, y):
    return -np.log(picked(reference.softmax(scores), y).mean())


@mistake(
    "softmax_loss",
    "You use only the true class's score. The sum in the softmax depends on all the other classes too.",
)
def unnormalised(scores, y):
    return -picked(scores, y).mean()


@mistake("softmax_loss", "You average the probabilities themselves. The log is missing.")
def loss_without_log(scores, y):
    return -picked(reference.softmax(scores), y).mean()


@mistake("softmax_loss", OTHER_AXIS, vary=OTHER_AXES)
def loss_along_other_axis(scores, y, *, axis=0):
    return -np.log(picked(normalised_along(scores, axis), y)).mean()


@mistake("softmax_loss_grad", SUMMED.format("gradient"))
def gradient_summed(scores, y):
    return reference.softmax_loss_grad(scores, y) * len(y)


@mistake("softmax_loss_grad", UNSHIFTED)
def gradient_unshifted(scores, y):
    return (naive(scores) - 1 + rivals(scores, y)) / len(y)


@mistake("softmax_loss_grad", GLOBAL_SHIFT)
def gradient_global_shift(scores, y):
    return gradient_unshifted(scores - scores.max(), y)


@mistake("softmax_loss_grad", PADDED_SUM, minor=True, vary=PADDINGS)
def gradient_padded_sum(scores, y, *, eps=1e-6, shift=True):
    return (padded_sum(scores, eps=eps, shift=shift) - 1 + rivals(scores, y)) / len(y)


@mistake(
    "softmax_loss_grad",
    "Your gradient leaves out the true class's own term, so its rows do not sum to 0.",
)
def no_true_class_term(scores, y):
    return reference.softmax(scores) / len(y)


@mistake(
    "softmax_loss_grad",
    "Only the true class has a gradient in your result, but the softmax depends on every score.",
)
def true_class_only(scores, y):
    return reference.softmax_loss_grad(scores, y) * (1 - rivals(scores, y))


@mistake(
    "softmax_loss_grad",
    "Indexing with `[:, y]` changes whole columns. Each row has its own true class.",
)
def gradient_whole_columns(scores, y):
    grad = reference.softmax(scores)
    grad[:, y] -= 1
    return grad / len(y)


@mistake(
    "softmax_loss_grad",
    "Only one of your two terms is divided by N. Check your brackets.",
    vary={"first": [True, False]},
)
def gradient_half_averaged(scores, y, *, first=True):
    probs, true = reference.softmax(scores), 1 - rivals(scores, y)
    return probs / len(y) - true if first else probs - true / len(y)


@mistake(
    "softmax_loss_grad",
    "Your gradient uses the scores or their log-probabilities. It should use the probabilities.",
    vary={"logs": [False, True]},
)
def gradient_without_softmax(scores, y, *, logs=False):
    start = reference.log_softmax(scores) if logs else scores
    return (start - 1 + rivals(scores, y)) / len(y)


@mistake("softmax_loss_grad", OTHER_AXIS, vary=OTHER_AXES)
def gradient_along_other_axis(scores, y, *, axis=0):
    return (normalised_along(scores, axis) - 1 + rivals(scores, y)) / len(y)


@mistake("svm_loss", TRUE_CLASS)
def counts_true_class(scores, y, margin=1.0):
    return reference.svm_loss(scores, y, margin) + margin


@mistake("svm_loss", "Your margin is always 1. Use the `margin` argument.")
def fixed_margin(scores, y, margin=1.0):
    return reference.svm_loss(scores, y)


@mistake(
    "svm_loss",
    "You count only the largest term of each sample, as some texts do. Here every wrong class adds its term.",
)
def worst_rival(scores, y, margin=1.0):
    return (np.maximum(0, shortfalls(scores, y, margin)) * rivals(scores, y)).max(axis=1).mean()


@mistake(
    "svm_loss",
    "You subtract the wrong class's score from the true one. The loss should rise when a wrong class's score rises.",
)
def reversed_difference(scores, y, margin=1.0):
    return reference.svm_loss(-scores, y, margin)


@mistake(
    "svm_loss",
    "You drop every term that equals the margin, so a wrong class with the same score as the true class adds nothing.",
)
def drops_ties(scores, y, margin=1.0):
    terms = np.maximum(0, shortfalls(scores, y, margin))
    return terms[terms != margin].sum() / len(y)


@mistake(
    "svm_loss",
    "A wrong class that is more than the margin below the true class lowers your loss. No term may be less than 0.",
)
def no_hinge(scores, y, margin=1.0):
    return (shortfalls(scores, y, margin) * rivals(scores, y)).sum() / len(y)


@mistake(
    "svm_loss",
    "You add up a row's terms before you take the maximum with 0. Take it for each term separately.",
)
def hinge_of_sum(scores, y, margin=1.0):
    return np.maximum(0, (shortfalls(scores, y, margin) * rivals(scores, y)).sum(axis=1)).mean()


@mistake(
    "svm_loss",
    "You subtract the margin. A wrong class should add to the loss until its score is that far below the true score.",
)
def margin_subtracted(scores, y, margin=1.0):
    return reference.svm_loss(scores, y, -margin)


@mistake("svm_loss", "You square each term, as the squared hinge loss does. This one is linear.")
def squared_hinge(scores, y, margin=1.0):
    return (np.maximum(0, shortfalls(scores, y, margin)) ** 2 * rivals(scores, y)).sum() / len(y)


@mistake("svm_loss_grad", SUMMED.format("gradient"))
def hinge_gradient_summed(scores, y, margin=1.0):
    return reference.svm_loss_grad(scores, y, margin) * len(y)


@mistake(
    "svm_loss_grad", "The true class's gradient is missing. Its score is in every term of its row."
)
def rivals_only(scores, y, margin=1.0):
    return reference.svm_loss_grad(scores, y, margin) * rivals(scores, y)


@mistake(
    "svm_loss_grad",
    "Your gradient counts the true class once per sample. It should count once for each positive term of that sample.",
    vary={"always": [True, False]},
)
def pushed_once(scores, y, margin=1.0, *, always=True):
    grad = rivals_only(scores, y, margin)
    pushed = always | grad.any(axis=1, keepdims=True)
    return grad - pushed * (1 - rivals(scores, y)) / len(y)


@mistake("svm_loss_grad", TRUE_CLASS)
def gradient_counts_true_class(scores, y, margin=1.0):
    return reference.svm_loss_grad(scores, y, margin) - (1 - rivals(scores, y)) / len(y)


@mistake(
    "svm_loss_grad",
    "You use the size of each term as its slope. A positive term has the same slope however large it is.",
)
def terms_as_slopes(scores, y, margin=1.0):
    terms = np.maximum(0, shortfalls(scores, y, margin)) * rivals(scores, y)
    return (terms - terms.sum(axis=1, keepdims=True) * (1 - rivals(scores, y))) / len(y)


def penalised(data_loss, W, X, y, lam, in_loss, in_gradient):
    loss, dW = data_loss(W, X, y, 0)
    return loss + in_loss * lam * np.sum(W**2), dW + in_gradient * lam * W


NO_HALF = "You use lam * sum(W**2), as some texts do. This course's penalty has a factor of 1/2."
PER_SAMPLE = "You divide the penalty by N, as some texts do. Here only the data loss is a mean."
NOT_IN_GRADIENT = "The penalty is in your loss but missing from dW."
NOT_IN_LOSS = "The penalty is in your dW but missing from the loss."
UNEQUAL = (
    "The penalty's factor differs between your loss and your dW. The derivative of W**2 / 2 is W."
)
DATA_SUMMED = "The data part of your dW is N times too large (N = {N} here). The loss is a mean."


@mistake("linear_softmax_loss", NO_HALF)
def softmax_penalty_without_half(W, X, y, lam):
    return reference.linear_softmax_loss(W, X, y, 2 * lam)


@mistake("linear_softmax_loss", PER_SAMPLE)
def softmax_penalty_per_sample(W, X, y, lam):
    return reference.linear_softmax_loss(W, X, y, lam / len(y))


@mistake("linear_softmax_loss", NOT_IN_GRADIENT)
def softmax_gradient_unpenalised(W, X, y, lam):
    return penalised(reference.linear_softmax_loss, W, X, y, lam, 0.5, 0)


@mistake("linear_softmax_loss", NOT_IN_LOSS)
def softmax_loss_unpenalised(W, X, y, lam):
    return penalised(reference.linear_softmax_loss, W, X, y, lam, 0, 1)


@mistake("linear_softmax_loss", UNEQUAL, vary={"factors": [(0.5, 2), (1, 1), (0.5, 0.5)]})
def softmax_unequal_factors(W, X, y, lam, *, factors=(0.5, 2)):
    return penalised(reference.linear_softmax_loss, W, X, y, lam, *factors)


@mistake("linear_softmax_loss", DATA_SUMMED)
def softmax_data_gradient_summed(W, X, y, lam):
    loss, dW = reference.linear_softmax_loss(W, X, y, lam)
    return loss, (dW - lam * W) * len(y) + lam * W


@mistake("linear_svm_loss", NO_HALF)
def svm_penalty_without_half(W, X, y, lam):
    return reference.linear_svm_loss(W, X, y, 2 * lam)


@mistake("linear_svm_loss", PER_SAMPLE)
def svm_penalty_per_sample(W, X, y, lam):
    return reference.linear_svm_loss(W, X, y, lam / len(y))


@mistake("linear_svm_loss", NOT_IN_GRADIENT)
def svm_gradient_unpenalised(W, X, y, lam):
    return penalised(reference.linear_svm_loss, W, X, y, lam, 0.5, 0)


@mistake("linear_svm_loss", NOT_IN_LOSS)
def svm_loss_unpenalised(W, X, y, lam):
    return penalised(reference.linear_svm_loss, W, X, y, lam, 0, 1)


@mistake("linear_svm_loss", UNEQUAL, vary={"factors": [(0.5, 2), (1, 1), (0.5, 0.5)]})
def svm_unequal_factors(W, X, y, lam, *, factors=(0.5, 2)):
    return penalised(reference.linear_svm_loss, W, X, y, lam, *factors)


@mistake("linear_svm_loss", DATA_SUMMED)
def svm_data_gradient_summed(W, X, y, lam):
    loss, dW = reference.linear_svm_loss(W, X, y, lam)
    return loss, (dW - lam * W) * len(y) + lam * W


def through(loss_of, gradient_of, W, X, y, lam):
    return loss_of(X @ W, y) + lam / 2 * np.sum(W**2), X.T @ gradient_of(X @ W, y) + lam * W


@mistake("linear_softmax_loss", UNSHIFTED)
def linear_unshifted(W, X, y, lam):
    return through(loss_unshifted, gradient_unshifted, W, X, y, lam)


@mistake("linear_softmax_loss", GLOBAL_SHIFT)
def linear_global_shift(W, X, y, lam):
    return through(loss_global_shift, gradient_global_shift, W, X, y, lam)


@mistake("linear_softmax_loss", LOG_OF_ZERO)
def linear_of_probabilities(W, X, y, lam):
    return through(loss_of_probabilities, reference.softmax_loss_grad, W, X, y, lam)


@mistake("linear_softmax_loss", CLAMPED, minor=True, vary=CLAMPS)
def linear_with_eps(W, X, y, lam, *, eps=1e-8):
    return through(
        lambda s, y: loss_with_eps(s, y, eps=eps), reference.softmax_loss_grad, W, X, y, lam
    )


@mistake("linear_softmax_loss", CLAMPED, minor=True, vary=CLAMPS)
def linear_clipped(W, X, y, lam, *, eps=1e-12):
    return through(
        lambda s, y: loss_clipped(s, y, eps=eps), reference.softmax_loss_grad, W, X, y, lam
    )


@mistake(
    "linear_softmax_loss",
    "Your dW leaves out the true class's own term, so it does not depend on the labels.",
)
def linear_without_true_class(W, X, y, lam):
    return through(reference.softmax_loss, no_true_class_term, W, X, y, lam)


@mistake("linear_softmax_loss", OTHER_AXIS, vary=OTHER_AXES)
def linear_along_other_axis(W, X, y, lam, *, axis=0):
    return through(
        lambda s, y: loss_along_other_axis(s, y, axis=axis),
        lambda s, y: gradient_along_other_axis(s, y, axis=axis),
        W,
        X,
        y,
        lam,
    )


@mistake("linear_svm_loss", TRUE_CLASS)
def linear_counts_true_class(W, X, y, lam):
    return through(counts_true_class, reference.svm_loss_grad, W, X, y, lam)


@mistake(
    "linear_svm_loss",
    "Your dW counts the true class once per sample. It should count once for each positive term of that sample.",
    vary={"always": [True, False]},
)
def linear_pushed_once(W, X, y, lam, *, always=True):
    return through(reference.svm_loss, lambda s, y: pushed_once(s, y, always=always), W, X, y, lam)


@mistake(
    "linear_svm_loss",
    "Your dW leaves out the true class's column. Its score is in every term of its row.",
)
def linear_rivals_only(W, X, y, lam):
    return through(reference.svm_loss, rivals_only, W, X, y, lam)
