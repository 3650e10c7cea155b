"""Known mistakes in `linear_models`."""

import numpy as np

from grader.author import mistake

from . import reference

EPSILONS = [1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15, 2.0**-52, 1e-16]
CLAMPS = {"eps": EPSILONS, "clip": [True, False]}
FROM_ZERO = {"at_zero": [1, -1]}
CLAMPED = (
    "You clip the probabilities, or add a small constant, before the log. That avoids infinity, "
    "but the loss is too small for a very wrong prediction. Take the log on paper instead."
)
HALVED = (
    "You halve the squared error, as some texts do. This course's mean squared error has no 1/2."
)
HALVED_SLOPE = (
    "The squared error's part of your gradient is half what it should be. Some texts put a 1/2 in "
    "that loss to cancel the 2 from the square; this course does not."
)
SUMMED = "You add up the samples' terms. The data term is their mean (N = {N} here)."
NO_HALF = "Your L2 penalty is lam * sum(w**2), as in some texts. This course's has a factor of 1/2."
NO_HALF_SLOPE = (
    "The L2 penalty's part of your gradient is twice as large as it should be. That is right for lam * sum(w**2), as some "
    "texts write it; this course's penalty has a factor of 1/2."
)
PER_SAMPLE = "You divide the penalty by N, as some texts do. Here only the data term is a mean."
PER_WEIGHT = "You average the penalty over the weights. It is a sum."
BIAS_PENALISED = "You penalise the bias too. The penalty covers only the weights that follow it."
NO_PENALTY = "The penalty is missing: your result is that of the data term alone."
NO_BIAS = "Your model's outputs leave out the bias."
BIAS_LAST = "You take the last element of theta as the bias. In this course it comes first."
BIAS_SLOPE_ZERO = (
    "Your gradient for the bias is 0. The bias is not penalised, but it still moves every output."
)
RIDGE_IS_L2 = "You use lasso's L1 penalty. Ridge is the one with the squared L2 norm."
LASSO_IS_L1 = "You use a squared L2 penalty, which is ridge. Lasso is the one with the L1 norm."
SLOPE_AT_ZERO = (
    "At a weight of exactly 0 you give |w| a slope of 1 or -1. The docstring asks for 0."
)
DIVIDED_BY_SIZE = (
    "You divide a weight by its size, which is 0/0 at a weight of 0. The slope there is 0."
)
RATIO_REVERSED = "Your two shares are swapped: `l1_ratio` is the share of the L1 penalty."
DATA_TWICE = "The squared error counts twice. The ridge and lasso losses each include it already."
INFINITE_RATIO = (
    "For a large logit, exp overflows and your sigmoid computes infinity divided by infinity, or "
    "infinity times 0. Rewrite it so that an overflow cannot happen or does no harm."
)
UNSHIFTED = (
    "Your result is right on ordinary scores, but exp overflows or underflows on large ones. "
    "Adding a constant to a row changes nothing, so you can shift each row first."
)
GLOBAL_SHIFT = (
    "You shift by the largest score of the whole batch, so a row far below it underflows to 0. "
    "Each row needs its own shift."
)


def output(theta, X):
    return theta[0] + X @ theta[1:]


def backward(slopes, X):
    """The gradient for theta, given each sample's slope for its output."""
    return reference._with_ones(X).T @ slopes / len(X)


def weights(theta):
    return reference._zero_bias(theta)


@mistake(
    "polynomial_features",
    "Your first column is x**0. The bias replaces the column of ones, so the powers run from 1 to `degree`.",
    vary={"extra": [1, 0]},
)
def from_power_zero(x, degree, *, extra=1):
    return x[:, None] ** np.arange(degree + extra)


@mistake("polynomial_features", "The last power is missing. A range stops before its end.")
def last_power_missing(x, degree):
    return x[:, None] ** np.arange(1, degree)


@mistake(
    "polynomial_features", "Your powers decrease from left to right. The first column is x itself."
)
def falling_powers(x, degree):
    return reference.polynomial_features(x, degree)[:, ::-1]


@mistake(
    "polynomial_features", "Your columns are the multiples x, 2x, 3x. Powers of x are expected."
)
def multiples(x, degree):
    return x[:, None] * np.arange(1, degree + 1)


@mistake("mse_loss", HALVED)
def mse_halved(theta, X, y):
    return reference.mse_loss(theta, X, y) / 2


@mistake("mse_loss", SUMMED)
def mse_summed(theta, X, y):
    return reference.mse_loss(theta, X, y) * len(y)


@mistake("mse_loss", "You return the root of the mean squared error. Do not take the root.")
def root_mse(theta, X, y):
    return np.sqrt(reference.mse_loss(theta, X, y))


@mistake(
    "mse_loss",
    "You square the mean error, so errors of opposite sign cancel. Square each one first.",
)
def square_of_mean(theta, X, y):
    return np.mean(output(theta, X) - y) ** 2


@mistake(
    "mse_loss",
    "You average the errors or their sizes. Each one should be squared.",
    vary={"size": [np.abs, np.positive, np.negative]},
)
def unsquared_errors(theta, X, y, *, size=np.abs):
    return np.mean(size(output(theta, X) - y))


@mistake(
    "mse_loss",
    "You compare every prediction with every target: an (N, 1) array minus an (N,) one broadcasts to (N, N).",
)
def every_pair(theta, X, y):
    return np.mean((output(theta, X)[:, None] - y) ** 2)


@mistake("mse_loss", NO_BIAS)
def mse_without_bias(theta, X, y):
    return reference.mse_loss(weights(theta), X, y)


@mistake("mse_loss", BIAS_LAST)
def mse_bias_last(theta, X, y):
    return reference.mse_loss(np.roll(theta, 1), X, y)


@mistake("mse_loss_grad", HALVED_SLOPE)
def mse_slope_halved(theta, X, y):
    return reference.mse_loss_grad(theta, X, y) / 2


@mistake("mse_loss_grad", SUMMED)
def mse_slope_summed(theta, X, y):
    return reference.mse_loss_grad(theta, X, y) * len(y)


@mistake("mse_loss_grad", BIAS_SLOPE_ZERO)
def mse_bias_slope_zero(theta, X, y):
    return weights(reference.mse_loss_grad(theta, X, y))


@mistake(
    "mse_loss_grad",
    "You return the gradient for the weights alone. The bias needs a gradient too, as the first element.",
)
def mse_bias_slope_missing(theta, X, y):
    return reference.mse_loss_grad(theta, X, y)[1:]


@mistake(
    "mse_loss_grad",
    "Only the bias's gradient is wrong: it is N times too large (N = {N} here). It is a mean too.",
)
def mse_bias_slope_summed(theta, X, y):
    grad = reference.mse_loss_grad(theta, X, y)
    return np.r_[grad[0] * len(y), grad[1:]]


@mistake(
    "mse_loss_grad", "Only the bias's gradient is wrong: it lacks the 2 that comes from the square."
)
def mse_bias_slope_halved(theta, X, y):
    grad = reference.mse_loss_grad(theta, X, y)
    return np.r_[grad[0] / 2, grad[1:]]


@mistake("mse_loss_grad", NO_BIAS)
def mse_slope_without_bias(theta, X, y):
    return reference.mse_loss_grad(weights(theta), X, y)


@mistake("mse_loss_grad", BIAS_LAST)
def mse_slope_bias_last(theta, X, y):
    return np.roll(reference.mse_loss_grad(np.roll(theta, 1), X, y), -1)


@mistake("ridge_loss", BIAS_PENALISED)
def ridge_bias_penalised(theta, X, y, lam):
    return reference.ridge_loss(theta, X, y, lam) + lam / 2 * theta[0] ** 2


@mistake(
    "ridge_loss", "You penalise the bias too, and your penalty lacks this course's factor of 1/2."
)
def ridge_of_all_without_half(theta, X, y, lam):
    return ridge_bias_penalised(theta, X, y, 2 * lam)


@mistake("ridge_loss", NO_HALF)
def ridge_without_half(theta, X, y, lam):
    return reference.ridge_loss(theta, X, y, 2 * lam)


@mistake("ridge_loss", PER_SAMPLE, vary={"factor": [1, 2]})
def ridge_per_sample(theta, X, y, lam, *, factor=1):
    return reference.ridge_loss(theta, X, y, factor * lam / len(y))


@mistake("ridge_loss", PER_WEIGHT)
def ridge_per_weight(theta, X, y, lam):
    return reference.ridge_loss(theta, X, y, lam / X.shape[1])


@mistake("ridge_loss", HALVED)
def ridge_data_halved(theta, X, y, lam):
    return reference.ridge_loss(theta, X, y, 2 * lam) / 2


@mistake("ridge_loss", RIDGE_IS_L2, vary={"factor": [1, 0.5]})
def ridge_as_lasso(theta, X, y, lam, *, factor=1):
    return reference.lasso_loss(theta, X, y, factor * lam)


@mistake("ridge_loss", "You penalise the length of w. Ridge penalises the square of that length.")
def ridge_norm_unsquared(theta, X, y, lam):
    return reference.mse_loss(theta, X, y) + lam / 2 * np.linalg.norm(theta[1:])


@mistake("ridge_loss_grad", BIAS_PENALISED)
def ridge_slope_bias_penalised(theta, X, y, lam):
    return reference.mse_loss_grad(theta, X, y) + lam * theta


@mistake(
    "ridge_loss_grad",
    "You penalise the bias too, and the penalty's part is twice as large as it should be: this course's L2 penalty has a factor of 1/2.",
)
def ridge_slope_of_all_without_half(theta, X, y, lam):
    return ridge_slope_bias_penalised(theta, X, y, 2 * lam)


@mistake("ridge_loss_grad", NO_HALF_SLOPE)
def ridge_slope_without_half(theta, X, y, lam):
    return reference.ridge_loss_grad(theta, X, y, 2 * lam)


@mistake(
    "ridge_loss_grad",
    "The penalty's part of your gradient is half what it should be. The square's 2 cancels the 1/2.",
)
def ridge_slope_keeps_half(theta, X, y, lam):
    return reference.ridge_loss_grad(theta, X, y, lam / 2)


@mistake("ridge_loss_grad", PER_SAMPLE, vary={"factor": [1, 2]})
def ridge_slope_per_sample(theta, X, y, lam, *, factor=1):
    return reference.ridge_loss_grad(theta, X, y, factor * lam / len(y))


@mistake("ridge_loss_grad", NO_PENALTY)
def ridge_slope_unpenalised(theta, X, y, lam):
    return reference.mse_loss_grad(theta, X, y)


@mistake("ridge_loss_grad", HALVED_SLOPE)
def ridge_slope_data_halved(theta, X, y, lam):
    return reference.ridge_loss_grad(theta, X, y, 2 * lam) / 2


@mistake("ridge_loss_grad", BIAS_SLOPE_ZERO)
def ridge_bias_slope_zero(theta, X, y, lam):
    return weights(reference.ridge_loss_grad(theta, X, y, lam))


@mistake("ridge_loss_grad", RIDGE_IS_L2)
def ridge_slope_as_lasso(theta, X, y, lam):
    return reference.lasso_loss_grad(theta, X, y, lam)


@mistake(
    "ridge_loss_grad",
    "You add the sum of all the weights to the gradient. Each weight's slope depends on that weight alone.",
    vary={"skip_bias": [True, False]},
)
def ridge_slope_of_sum(theta, X, y, lam, *, skip_bias=True):
    grad = reference.mse_loss_grad(theta, X, y)
    grad[int(skip_bias) :] += lam * theta[1:].sum()
    return grad


@mistake(
    "ridge_fit",
    "You minimise the sum of squared errors plus lam * sum(w**2), as many texts and scikit-learn do. "
    "ridge_loss has a mean and a 1/2, so derive the equations from its own gradient.",
)
def textbook_fit(X, y, lam):
    return reference.ridge_fit(X, y, 2 * lam / len(y))


@mistake(
    "ridge_fit",
    "Your penalty is twice as strong as it should be, as in texts that halve both terms or neither. "
    "In ridge_loss only the penalty has a 1/2.",
)
def fit_without_half(X, y, lam):
    return reference.ridge_fit(X, y, 2 * lam)


@mistake(
    "ridge_fit",
    "Your penalty is N times too weak (N = {N} here). The data term is a mean, so N appears in the equations.",
)
def fit_without_n(X, y, lam):
    return reference.ridge_fit(X, y, lam / len(y))


@mistake(
    "ridge_fit",
    "Your penalty has the wrong strength compared with the data term. Set the gradient of ridge_loss to 0, and keep its factors of 2 and N at every step.",
    vary={"weight": [(4, 0), (0.5, 0), (4, -1), (1, -2), (2, -2)]},
)
def fit_misweighted(X, y, lam, *, weight=(4, 0)):
    factor, power = weight
    return reference.ridge_fit(X, y, factor * lam * len(y) ** power)


@mistake(
    "ridge_fit",
    "You add the penalty to every element of the matrix. It belongs on the diagonal alone.",
    vary={"textbook": [True, False]},
)
def fit_without_identity(X, y, lam, *, textbook=True):
    A = reference._with_ones(X)
    return np.linalg.pinv(A.T @ A + (lam if textbook else len(y) * lam / 2)) @ A.T @ y


@mistake("ridge_fit", BIAS_PENALISED)
def fit_bias_penalised(X, y, lam):
    A = reference._with_ones(X)
    return np.linalg.solve(A.T @ A + len(y) * lam / 2 * np.eye(A.shape[1]), A.T @ y)


@mistake(
    "ridge_fit",
    "You use the textbook formula unchanged: it penalises the bias too, and it belongs to a loss "
    "with no mean and no 1/2. Derive the equations from the gradient of ridge_loss.",
)
def textbook_fit_bias_penalised(X, y, lam):
    return fit_bias_penalised(X, y, 2 * lam / len(y))


@mistake(
    "ridge_fit",
    "Your weights are right, but your bias is mean(y). That is right only when each column of X averages 0.",
)
def bias_is_mean_target(X, y, lam):
    return np.r_[y.mean(), reference.ridge_fit(X, y, lam)[1:]]


@mistake(
    "ridge_fit",
    "You fit a model with no bias, and return only D weights. theta starts with the bias.",
    vary={"textbook": [False, True]},
)
def fit_without_bias(X, y, lam, *, textbook=False):
    added = lam if textbook else len(y) * lam / 2
    return np.linalg.solve(X.T @ X + added * np.eye(X.shape[1]), X.T @ y)


@mistake("ridge_fit", "You return the bias last. In this course it comes first.")
def fit_bias_last(X, y, lam):
    return np.roll(reference.ridge_fit(X, y, lam), -1)


@mistake("lasso_loss", BIAS_PENALISED)
def lasso_bias_penalised(theta, X, y, lam):
    return reference.lasso_loss(theta, X, y, lam) + lam * abs(theta[0])


@mistake("lasso_loss", LASSO_IS_L1, vary={"factor": [1, 2]})
def lasso_as_ridge(theta, X, y, lam, *, factor=1):
    return reference.ridge_loss(theta, X, y, factor * lam)


@mistake("lasso_loss", "You halve the L1 penalty. Only the L2 penalty has a 1/2.")
def lasso_halved(theta, X, y, lam):
    return reference.lasso_loss(theta, X, y, lam / 2)


@mistake("lasso_loss", PER_SAMPLE, vary={"factor": [1, 0.5]})
def lasso_per_sample(theta, X, y, lam, *, factor=1):
    return reference.lasso_loss(theta, X, y, factor * lam / len(y))


@mistake("lasso_loss", PER_WEIGHT)
def lasso_per_weight(theta, X, y, lam):
    return reference.lasso_loss(theta, X, y, lam / X.shape[1])


@mistake("lasso_loss", HALVED)
def lasso_data_halved(theta, X, y, lam):
    return reference.lasso_loss(theta, X, y, 2 * lam) / 2


@mistake(
    "lasso_loss",
    "You add the weights with their signs, so they can cancel. Take the absolute value of each before the sum.",
    vary={"after": [False, True]},
)
def lasso_signed(theta, X, y, lam, *, after=False):
    total = theta[1:].sum()
    return reference.mse_loss(theta, X, y) + lam * (abs(total) if after else total)


@mistake("lasso_loss_grad", BIAS_PENALISED)
def lasso_slope_bias_penalised(theta, X, y, lam):
    return reference.mse_loss_grad(theta, X, y) + lam * np.sign(theta)


@mistake("lasso_loss_grad", SLOPE_AT_ZERO, vary=FROM_ZERO)
def lasso_slope_at_zero(theta, X, y, lam, *, at_zero=1):
    return reference.lasso_loss_grad(theta, X, y, lam) + lam * at_zero * weights(theta == 0)


@mistake("lasso_loss_grad", DIVIDED_BY_SIZE)
def lasso_slope_divided(theta, X, y, lam):
    return reference.mse_loss_grad(theta, X, y) + lam * weights(theta / np.abs(theta))


@mistake(
    "lasso_loss_grad",
    "You divide each weight by its size plus a small constant, which shrinks the slope of small weights. "
    "Only a weight of exactly 0 needs care.",
    minor=True,
    vary={"eps": EPSILONS},
)
def lasso_slope_smoothed(theta, X, y, lam, *, eps=1e-8):
    return reference.mse_loss_grad(theta, X, y) + lam * weights(theta / (np.abs(theta) + eps))


@mistake("lasso_loss_grad", LASSO_IS_L1, vary={"factor": [1, 2]})
def lasso_slope_as_ridge(theta, X, y, lam, *, factor=1):
    return reference.ridge_loss_grad(theta, X, y, factor * lam)


@mistake(
    "lasso_loss_grad",
    "Your penalty has the wrong slope for negative weights. |w| falls as they rise.",
    vary={"below": [1, 0]},
)
def lasso_slope_unsigned(theta, X, y, lam, *, below=1):
    return reference.mse_loss_grad(theta, X, y) + lam * weights(np.where(theta > 0, 1, below))


@mistake("lasso_loss_grad", PER_SAMPLE)
def lasso_slope_per_sample(theta, X, y, lam):
    return reference.lasso_loss_grad(theta, X, y, lam / len(y))


@mistake("lasso_loss_grad", HALVED_SLOPE)
def lasso_slope_data_halved(theta, X, y, lam):
    return reference.lasso_loss_grad(theta, X, y, 2 * lam) / 2


@mistake("lasso_loss_grad", NO_PENALTY)
def lasso_slope_unpenalised(theta, X, y, lam):
    return reference.mse_loss_grad(theta, X, y)


def mixed_loss(theta, X, y, l1, l2):
    return reference.lasso_loss(theta, X, y, l1) + l2 / 2 * np.sum(theta[1:] ** 2)


def mixed_slope(theta, X, y, l1, l2):
    return reference.lasso_loss_grad(theta, X, y, l1) + l2 * weights(theta)


@mistake("elastic_net_loss", RATIO_REVERSED)
def net_reversed(theta, X, y, lam, l1_ratio):
    return reference.elastic_net_loss(theta, X, y, lam, 1 - l1_ratio)


@mistake("elastic_net_loss", NO_HALF)
def net_without_half(theta, X, y, lam, l1_ratio):
    return mixed_loss(theta, X, y, lam * l1_ratio, 2 * lam * (1 - l1_ratio))


@mistake("elastic_net_loss", BIAS_PENALISED)
def net_bias_penalised(theta, X, y, lam, l1_ratio):
    extra = l1_ratio * abs(theta[0]) + (1 - l1_ratio) / 2 * theta[0] ** 2
    return reference.elastic_net_loss(theta, X, y, lam, l1_ratio) + lam * extra


@mistake("elastic_net_loss", DATA_TWICE)
def net_data_twice(theta, X, y, lam, l1_ratio):
    return reference.elastic_net_loss(theta, X, y, lam, l1_ratio) + reference.mse_loss(theta, X, y)


@mistake("elastic_net_loss", HALVED)
def net_data_halved(theta, X, y, lam, l1_ratio):
    return reference.elastic_net_loss(theta, X, y, 2 * lam, l1_ratio) / 2


@mistake("elastic_net_loss", "`lam` scales only your L1 penalty. It should scale both.")
def net_l2_without_lam(theta, X, y, lam, l1_ratio):
    return mixed_loss(theta, X, y, lam * l1_ratio, 1 - l1_ratio)


@mistake("elastic_net_loss_grad", RATIO_REVERSED)
def net_slope_reversed(theta, X, y, lam, l1_ratio):
    return reference.elastic_net_loss_grad(theta, X, y, lam, 1 - l1_ratio)


@mistake("elastic_net_loss_grad", NO_HALF_SLOPE)
def net_slope_without_half(theta, X, y, lam, l1_ratio):
    return mixed_slope(theta, X, y, lam * l1_ratio, 2 * lam * (1 - l1_ratio))


@mistake(
    "elastic_net_loss_grad",
    "The L2 penalty's part of your gradient is half what it should be. The square's 2 cancels the 1/2.",
)
def net_slope_keeps_half(theta, X, y, lam, l1_ratio):
    return mixed_slope(theta, X, y, lam * l1_ratio, lam * (1 - l1_ratio) / 2)


@mistake("elastic_net_loss_grad", BIAS_PENALISED)
def net_slope_bias_penalised(theta, X, y, lam, l1_ratio):
    slopes = l1_ratio * np.sign(theta) + (1 - l1_ratio) * theta
    return reference.mse_loss_grad(theta, X, y) + lam * slopes


@mistake("elastic_net_loss_grad", DATA_TWICE)
def net_slope_data_twice(theta, X, y, lam, l1_ratio):
    return 2 * reference.elastic_net_loss_grad(theta, X, y, lam / 2, l1_ratio)


@mistake("elastic_net_loss_grad", SLOPE_AT_ZERO, vary=FROM_ZERO)
def net_slope_at_zero(theta, X, y, lam, l1_ratio, *, at_zero=1):
    extra = lam * l1_ratio * at_zero * weights(theta == 0)
    return reference.elastic_net_loss_grad(theta, X, y, lam, l1_ratio) + extra


@mistake("elastic_net_loss_grad", DIVIDED_BY_SIZE)
def net_slope_divided(theta, X, y, lam, l1_ratio):
    return lasso_slope_divided(theta, X, y, lam * l1_ratio) + lam * (1 - l1_ratio) * weights(theta)


@mistake("sigmoid", INFINITE_RATIO)
def overflowing_sigmoid(t):
    return np.exp(t) / (1 + np.exp(t))


@mistake(
    "sigmoid", "Your function falls as t rises: it is sigmoid(-t). Check the sign in the exponent."
)
def mirrored_sigmoid(t):
    return reference.sigmoid(-t)


@mistake(
    "sigmoid",
    "You compute 1 + exp(-t), not 1 divided by it. Are the denominator's brackets missing?",
)
def unbracketed_sigmoid(t):
    return 1 + np.exp(-t)


@mistake(
    "sigmoid",
    "You clip the result away from 0 and 1. The sigmoid comes as close to both as float64 allows.",
    minor=True,
    vary={"eps": [1e-5, 1e-6, 1e-7, 1e-8, 1e-9]},
)
def clipped_sigmoid(t, *, eps=1e-7):
    return np.clip(reference.sigmoid(t), eps, 1 - eps)


def plain_sigmoid(z):
    return 1 / (1 + np.exp(-z))


def binary_entropy(p, q, y):
    return -np.mean(y * np.log(p) + (1 - y) * np.log(q))


@mistake(
    "logistic_loss",
    "For a large logit p rounds to 0 or 1, and you take the log of 0. Write the loss in terms of the logit itself.",
    vary={"pick": [False, True], "mirror": [False, True]},
)
def log_of_saturated(theta, X, y, *, pick=False, mirror=False):
    z = output(theta, X)
    p = plain_sigmoid(z)
    q = plain_sigmoid(-z) if mirror else 1 - p
    return -np.log(np.where(y == 1, p, q)).mean() if pick else binary_entropy(p, q, y)


@mistake(
    "logistic_loss",
    "Your formula is right, but exp overflows for logits above about 709. You can find the log of 1 + exp(z) without computing exp(z).",
    vary={"form": [0, 1, 2]},
)
def overflowing_softplus(theta, X, y, *, form=0):
    z = output(theta, X)
    sign = (1, -1, 1 - 2 * y)[form]
    linear = (-y * z, (1 - y) * z, 0)[form]
    return np.mean(np.log1p(np.exp(sign * z)) + linear)


@mistake("logistic_loss", CLAMPED, minor=True, vary=CLAMPS)
def logistic_clamped(theta, X, y, *, eps=1e-12, clip=True):
    p = plain_sigmoid(output(theta, X))
    if clip:
        p = np.clip(p, eps, 1 - eps)
        return binary_entropy(p, 1 - p, y)
    return binary_entropy(p + eps, 1 - p + eps, y)


@mistake(
    "logistic_loss",
    "Samples with the label 0 add nothing to your loss. They have a term of their own.",
)
def positives_only(theta, X, y):
    return np.mean(y * np.logaddexp(0, -output(theta, X)))


@mistake(
    "logistic_loss",
    "One of your two terms has the wrong sign. Check that the minus sign applies to both.",
    vary={"sign": [1, -1]},
)
def logistic_half_negated(theta, X, y, *, sign=1):
    z = output(theta, X)
    return sign * np.mean(y * np.logaddexp(0, -z) - (1 - y) * np.logaddexp(0, z))


@mistake(
    "logistic_loss", "You treat p as the probability of the label 0. It is that of the label 1."
)
def labels_exchanged(theta, X, y):
    return reference.logistic_loss(theta, X, 1 - y)


@mistake(
    "logistic_loss",
    "You use the formula for labels of -1 and 1, as some texts do. Here they are 0 and 1.",
)
def signed_labels(theta, X, y):
    return np.mean(np.logaddexp(0, -y * output(theta, X)))


@mistake("logistic_loss", SUMMED)
def logistic_summed(theta, X, y):
    return reference.logistic_loss(theta, X, y) * len(y)


@mistake("logistic_loss", NO_BIAS)
def logistic_without_bias(theta, X, y):
    return reference.logistic_loss(weights(theta), X, y)


@mistake("logistic_loss_grad", SUMMED)
def logistic_slope_summed(theta, X, y):
    return reference.logistic_loss_grad(theta, X, y) * len(y)


@mistake(
    "logistic_loss_grad",
    "You compare the logits with the labels. The sigmoid is missing.",
    vary={"factor": [1, 2]},
)
def slope_without_sigmoid(theta, X, y, *, factor=1):
    return factor * backward(output(theta, X) - y, X)


@mistake(
    "logistic_loss_grad",
    "Your gradient keeps the sigmoid's slope p * (1 - p), as that of a squared error would. The logarithms cancel it.",
    vary={"factor": [1, 2]},
)
def sigmoid_slope_kept(theta, X, y, *, factor=1):
    p = reference.sigmoid(output(theta, X))
    return factor * backward((p - y) * p * (1 - p), X)


@mistake(
    "logistic_loss_grad",
    "You compare the predicted labels with the true ones, as a perceptron does. Use the probabilities.",
)
def perceptron_slope(theta, X, y):
    return backward(reference.logistic_predict(theta, X) - y, X)


@mistake("logistic_loss_grad", BIAS_SLOPE_ZERO)
def logistic_bias_slope_zero(theta, X, y):
    return weights(reference.logistic_loss_grad(theta, X, y))


@mistake(
    "logistic_loss_grad", "Your sigmoid falls as the logit rises. Check the sign in its exponent."
)
def logistic_slope_mirrored(theta, X, y):
    return reference.logistic_loss_grad(-theta, X, y)


@mistake("logistic_loss_grad", NO_BIAS)
def logistic_slope_without_bias(theta, X, y):
    return reference.logistic_loss_grad(weights(theta), X, y)


@mistake("logistic_loss_grad", INFINITE_RATIO)
def logistic_slope_overflows(theta, X, y):
    return backward(overflowing_sigmoid(output(theta, X)) - y, X)


@mistake(
    "logistic_loss_grad",
    "You divide by p or by 1 - p, which round to 0 for large logits. Cancel them on paper first.",
)
def uncancelled_slope(theta, X, y):
    p = plain_sigmoid(output(theta, X))
    return backward(((1 - y) / (1 - p) - y / p) * p * (1 - p), X)


@mistake(
    "logistic_predict",
    "A probability of exactly 0.5 gives 0 in your answer. It should give 1. (np.round takes 0.5 to 0.)",
)
def strict_threshold(theta, X):
    return (output(theta, X) > 0).astype(int)


@mistake(
    "logistic_predict",
    "You compare the logit with 0.5. That threshold is for the probability.",
    vary={"above": [np.greater_equal, np.greater]},
)
def logit_against_half(theta, X, *, above=np.greater_equal):
    return above(output(theta, X), 0.5).astype(int)


@mistake("logistic_predict", "You return the probabilities. Turn them into labels.")
def probabilities_returned(theta, X):
    return reference.sigmoid(output(theta, X))


@mistake("logistic_predict", "Your labels are -1 and 1, as in some texts. Here they are 0 and 1.")
def signed_predictions(theta, X):
    return 2 * reference.logistic_predict(theta, X) - 1


@mistake("logistic_predict", NO_BIAS)
def predict_without_bias(theta, X):
    return reference.logistic_predict(weights(theta), X)


def softmax(scores, shift):
    raised = np.exp(scores - shift)
    return raised / raised.sum(axis=1, keepdims=True)


def chances(Theta, X):
    return np.exp(reference._log_softmax(output(Theta, X)))


def loss_from(logs, Theta, y, lam):
    return -logs[np.arange(len(y)), y].mean() + lam / 2 * np.sum(Theta[1:] ** 2)


def slope_from(p, Theta, X, y, lam):
    return backward(p - np.eye(Theta.shape[1])[y], X) + lam * weights(Theta)


@mistake(
    "softmax_regression_loss", "You penalise the biases too. The penalty leaves out row 0 of Theta."
)
def softmax_bias_penalised(Theta, X, y, lam):
    return reference.softmax_regression_loss(Theta, X, y, lam) + lam / 2 * np.sum(Theta[0] ** 2)


@mistake(
    "softmax_regression_loss", "Your penalty leaves out column 0 of Theta. The biases are in row 0."
)
def softmax_column_spared(Theta, X, y, lam):
    return reference.softmax_regression_loss(Theta, X, y, 0) + lam / 2 * np.sum(Theta[:, 1:] ** 2)


@mistake("softmax_regression_loss", NO_HALF)
def softmax_without_half(Theta, X, y, lam):
    return reference.softmax_regression_loss(Theta, X, y, 2 * lam)


@mistake("softmax_regression_loss", PER_SAMPLE, vary={"factor": [1, 2]})
def softmax_per_sample(Theta, X, y, lam, *, factor=1):
    return reference.softmax_regression_loss(Theta, X, y, factor * lam / len(y))


@mistake("softmax_regression_loss", NO_PENALTY)
def softmax_unpenalised(Theta, X, y, lam):
    return reference.softmax_regression_loss(Theta, X, y, 0)


@mistake("softmax_regression_loss", SUMMED)
def softmax_summed(Theta, X, y, lam):
    return reference.softmax_regression_loss(Theta, X, y, lam / len(y)) * len(y)


@mistake("softmax_regression_loss", NO_BIAS)
def softmax_without_bias(Theta, X, y, lam):
    return reference.softmax_regression_loss(weights(Theta), X, y, lam)


@mistake(
    "softmax_regression_loss",
    "You take a sigmoid of each score. A softmax divides each exponential by the sum of its row.",
)
def sigmoid_of_each(Theta, X, y, lam):
    return loss_from(-np.logaddexp(0, -output(Theta, X)), Theta, y, lam)


@mistake(
    "softmax_regression_loss",
    "Your softmax normalises each column or the whole batch. Each row needs its own sum.",
    vary={"axis": [0, None]},
)
def softmax_along_other_axis(Theta, X, y, lam, *, axis=0):
    powers = np.exp(output(Theta, X))
    picked = (powers / powers.sum(axis=axis))[np.arange(len(y)), y]
    return -np.log(picked).mean() + lam / 2 * np.sum(Theta[1:] ** 2)


@mistake("softmax_regression_loss", UNSHIFTED, vary={"split": [False, True]})
def softmax_unshifted(Theta, X, y, lam, *, split=False, shift=0):
    scores = output(Theta, X) - shift
    if split:
        return loss_from(scores - np.log(np.exp(scores).sum(axis=1, keepdims=True)), Theta, y, lam)
    return loss_from(np.log(softmax(scores, 0)), Theta, y, lam)


@mistake("softmax_regression_loss", GLOBAL_SHIFT, vary={"split": [False, True]})
def softmax_global_shift(Theta, X, y, lam, *, split=False):
    return softmax_unshifted(Theta, X, y, lam, split=split, shift=output(Theta, X).max())


@mistake(
    "softmax_regression_loss",
    "You take the log of a probability that has already underflowed to 0. Work with log-probabilities from start to end.",
    vary={"masked": [False, True]},
)
def log_of_underflow(Theta, X, y, lam, *, masked=False):
    logs = np.log(chances(Theta, X))
    # A product with one-hot rows spreads 0 * log(0) from the other classes.
    return loss_from(logs, Theta, y, lam) + (np.sum(0 * logs) if masked else 0)


@mistake("softmax_regression_loss", CLAMPED, minor=True, vary=CLAMPS)
def softmax_clamped(Theta, X, y, lam, *, eps=1e-12, clip=True):
    p = chances(Theta, X)
    return loss_from(np.log(np.maximum(p, eps) if clip else p + eps), Theta, y, lam)


@mistake(
    "softmax_regression_loss_grad",
    "You penalise the biases too. The penalty leaves out row 0 of Theta.",
)
def softmax_slope_bias_penalised(Theta, X, y, lam):
    return reference.softmax_regression_loss_grad(Theta, X, y, 0) + lam * Theta


@mistake("softmax_regression_loss_grad", NO_HALF_SLOPE)
def softmax_slope_without_half(Theta, X, y, lam):
    return reference.softmax_regression_loss_grad(Theta, X, y, 2 * lam)


@mistake("softmax_regression_loss_grad", PER_SAMPLE, vary={"factor": [1, 2]})
def softmax_slope_per_sample(Theta, X, y, lam, *, factor=1):
    return reference.softmax_regression_loss_grad(Theta, X, y, factor * lam / len(y))


@mistake("softmax_regression_loss_grad", NO_PENALTY)
def softmax_slope_unpenalised(Theta, X, y, lam):
    return reference.softmax_regression_loss_grad(Theta, X, y, 0)


@mistake("softmax_regression_loss_grad", SUMMED)
def softmax_slope_summed(Theta, X, y, lam):
    return reference.softmax_regression_loss_grad(Theta, X, y, lam / len(y)) * len(y)


@mistake("softmax_regression_loss_grad", BIAS_SLOPE_ZERO)
def softmax_bias_slope_zero(Theta, X, y, lam):
    return weights(reference.softmax_regression_loss_grad(Theta, X, y, lam))


@mistake(
    "softmax_regression_loss_grad",
    "Your gradient does not depend on the labels. The true class's score has a term of its own.",
)
def no_true_class_term(Theta, X, y, lam):
    return backward(chances(Theta, X), X) + lam * weights(Theta)


@mistake(
    "softmax_regression_loss_grad",
    "You take a sigmoid of each score. A softmax divides each exponential by the sum of its row.",
)
def slope_of_sigmoids(Theta, X, y, lam):
    return slope_from(reference.sigmoid(output(Theta, X)), Theta, X, y, lam)


@mistake(
    "softmax_regression_loss_grad",
    "You take the number of classes from the largest label, but a class may be absent. Theta tells you C.",
)
def classes_from_labels(Theta, X, y, lam):
    return backward(chances(Theta, X) - np.eye(y.max() + 1)[y], X) + lam * weights(Theta)


@mistake("softmax_regression_loss_grad", UNSHIFTED)
def softmax_slope_unshifted(Theta, X, y, lam):
    return slope_from(softmax(output(Theta, X), 0), Theta, X, y, lam)


@mistake("softmax_regression_loss_grad", GLOBAL_SHIFT)
def softmax_slope_global_shift(Theta, X, y, lam):
    scores = output(Theta, X)
    return slope_from(softmax(scores, scores.max()), Theta, X, y, lam)


def splits(y, k):
    """Each fold's training rows and validation rows."""
    return holding_out(y, np.array_split(np.arange(len(y)), k))


def holding_out(y, folds):
    return [(np.delete(np.arange(len(y)), fold), fold) for fold in folds]


def fold_errors(X, y, lams, pairs, penalty=0):
    """(folds, L). `penalty` is the share of it that counts in the score."""
    return np.array(
        [
            [
                reference.ridge_loss(
                    reference.ridge_fit(X[train], y[train], lam), X[held], y[held], penalty * lam
                )
                for lam in lams
            ]
            for train, held in pairs
        ]
    )


@mistake(
    "cross_validate_ridge",
    "Your validation error includes the penalty. Use the penalty for the fit, and only the squared error for its score.",
)
def scored_with_penalty(X, y, lams, k):
    return fold_errors(X, y, lams, splits(y, k), penalty=1).mean(axis=0)


@mistake(
    "cross_validate_ridge",
    "You score each fit on the rows that it was fitted to. Score it on the fold that was held out.",
)
def training_error(X, y, lams, k):
    return fold_errors(X, y, lams, [(train, train) for train, _ in splits(y, k)]).mean(axis=0)


@mistake(
    "cross_validate_ridge",
    "You fit on all the rows, so each fold is scored by a model that has seen it.",
)
def fitted_on_everything(X, y, lams, k):
    return fold_errors(X, y, lams, [(slice(None), held) for _, held in splits(y, k)]).mean(axis=0)


@mistake(
    "cross_validate_ridge", "You fit on one fold and score on the rest. It should be the opposite."
)
def roles_exchanged(X, y, lams, k):
    return fold_errors(X, y, lams, [pair[::-1] for pair in splits(y, k)]).mean(axis=0)


@mistake(
    "cross_validate_ridge",
    "You average over all the rows at once, as some texts do, so a longer fold has more weight. Here each fold counts equally.",
)
def pooled(X, y, lams, k):
    pairs = splits(y, k)
    return np.average(
        fold_errors(X, y, lams, pairs), axis=0, weights=[len(held) for _, held in pairs]
    )


@mistake(
    "cross_validate_ridge",
    "Your folds all have N // k rows, so the last rows are never scored when k does not divide N.",
    vary={"fitted": [True, False]},
)
def remainder_dropped(X, y, lams, k, *, fitted=True):
    rows = np.arange(len(y) // k * k)
    pairs = holding_out(y if fitted else rows, np.split(rows, k))
    return fold_errors(X, y, lams, pairs).mean(axis=0)


@mistake(
    "cross_validate_ridge",
    "Your last fold takes all the rows left over. They go to the first folds, one each.",
)
def remainder_in_last_fold(X, y, lams, k):
    folds = np.split(np.arange(len(y)), len(y) // k * np.arange(1, k))
    return fold_errors(X, y, lams, holding_out(y, folds)).mean(axis=0)


@mistake(
    "cross_validate_ridge",
    "Your folds are consecutive, but the longer ones are in other places. The first N % k folds have the extra rows.",
)
def evenly_cut(X, y, lams, k):
    folds = np.split(np.arange(len(y)), len(y) * np.arange(1, k) // k)
    return fold_errors(X, y, lams, holding_out(y, folds)).mean(axis=0)


@mistake(
    "cross_validate_ridge",
    "You give the rows to the folds in turn, one at a time. Each fold is a block of consecutive rows.",
)
def dealt_in_turn(X, y, lams, k):
    folds = [np.arange(first, len(y), k) for first in range(k)]
    return fold_errors(X, y, lams, holding_out(y, folds)).mean(axis=0)


@mistake("cross_validate_ridge", "You add up the k fold errors. Take their mean.")
def folds_summed(X, y, lams, k):
    return reference.cross_validate_ridge(X, y, lams, k) * k


@mistake(
    "cross_validate_ridge",
    "Only the last fold counts in your result. Is each fold's error overwriting the one before?",
    vary={"divided": [False, True]},
)
def last_fold_only(X, y, lams, k, *, divided=False):
    return fold_errors(X, y, lams, splits(y, k))[-1] / (k if divided else 1)


@mistake(
    "cross_validate_ridge",
    "Each lam's result also includes the errors of the lams before it. Start again for each one.",
    vary={"mean": [True, False]},
)
def never_reset(X, y, lams, k, *, mean=True):
    totals = np.cumsum(reference.cross_validate_ridge(X, y, lams, k))
    return totals / np.arange(1, len(lams) + 1) if mean else totals


@mistake(
    "cross_validate_ridge",
    "You return the best lam. Return the error of each one, and leave the choice to the caller.",
)
def best_lam(X, y, lams, k):
    return lams[reference.cross_validate_ridge(X, y, lams, k).argmin()]
