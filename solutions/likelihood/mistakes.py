"""Known mistakes in `likelihood`."""

import math

import numpy as np

from grader.author import mistake

from . import reference

HALF_LOG_TAU = math.log(2 * math.pi) / 2
EPSILONS = [1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15, 1e-16, 2.0**-52]
NUDGES = {"eps": EPSILONS}
CLAMPS = {"eps": [*EPSILONS, 1e-20, 1e-30, 1e-100, 1e-300]}
LIMITS = {"limit": [5, 7, 10, 15]}
LOGIT_LIMITS = {"limit": [10, 15, 20, 30, 35, 50, 100, 250, 500, 700, 709]}

# For a tiny constant, adding it and clipping at it give the same results, so they share a sentence.
GUARDED = "You add a small constant or clip before a log. That avoids infinity, but the result is wrong for very unlikely outcomes."
PRODUCT = "You multiply the probabilities before taking the log, and the product underflows to 0. The log of a product is a sum."
DENSITY = "You compute each probability before you take its log, and for an unlikely target it underflows to 0. Take the log on paper first."
NO_CONSTANT = "Your result lacks the Gaussian's constant, log(2 pi) / 2, as many texts do. Here every constant is included."
PADDED_VARIANCE = "You add a small constant to the variance or use one as its lower limit, so the result is wrong for small variances. It is already positive."
CLIPPED_LOG_VARIANCE = "You clip the log variance. It may be anything from -20 to 20, and its exponential still fits in a float."
CLIPPED_LOG_RATE = "You clip the log rate. It may be anything from -20 to 20, and its exponential still fits in a float."
LOG_SIGMA = "You read column 1 as the log of the standard deviation, as some texts do. Here it is the log of the variance."
COLUMNS_EXCHANGED = (
    "You read the two columns in the wrong order. The mean comes first, then the log variance."
)
SIGMA_AS_VARIANCE = "You treat `sigma` as the variance. It is the standard deviation."
SATURATED = "Your result is right on ordinary logits, but on large ones exp overflows or the sigmoid rounds to 0 or 1 before the log. Simplify on paper, and see `np.logaddexp`."
NO_FACTORIAL = "Your result lacks log y!, as many texts do because it does not affect training. Here every constant is included."
RATE_GIVEN = "You treat the log rate as the rate itself. The rate is its exponential."
FACTORIAL = "You compute y! before you take its log. It is too large for numpy's integers from y = 21, and for floats from y = 171. Get its logarithm directly."
DEGREES = "You convert the angles from degrees. They are already in radians."
BITS = "You use base-2 logarithms, as information theory often does. The course uses natural ones."
PADDED_ZEROS = "You keep the log away from 0 with a small constant or a clip, which shifts the result. Leave the zeros out instead."
ZERO_LOG_ZERO = "Where q is 0 you multiply 0 by the log of 0, which gives nan or an error. Such terms add nothing."


def sigmoid(logits):
    return 1 / (1 + np.exp(-logits))


def picked(table, y):
    return table[np.arange(len(y)), y]


def density(mu, variance, y):
    return np.exp(-((y - mu) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)


def log_factorials(y):
    return np.array([math.lgamma(count + 1) for count in y])


def with_second_column(outputs, column):
    return np.column_stack([outputs[:, 0], column])


def log_loss(of_one, of_zero, y):
    return -np.mean(y * np.log(of_one) + (1 - y) * np.log(of_zero))


@mistake("log_likelihood", PRODUCT)
def log_of_product(probs):
    return np.log(np.prod(probs))


@mistake("log_likelihood", "You return the likelihood itself, not its logarithm.")
def plain_product(probs):
    return np.prod(probs)


@mistake(
    "log_likelihood",
    "You take the log of the sum. The likelihood is the product of the probabilities.",
)
def log_of_sum(probs):
    return np.log(np.sum(probs))


@mistake(
    "log_likelihood", "You multiply the logs. The log of a product is not the product of the logs."
)
def product_of_logs(probs):
    return np.prod(np.log(probs))


@mistake(
    "log_likelihood",
    "You return the mean negative log-likelihood. This exercise is neither negated nor averaged.",
)
def already_a_loss(probs):
    return -np.mean(np.log(probs))


@mistake(
    "log_likelihood", "You skip probabilities of 0, but one of them makes the whole product 0."
)
def skips_zero_factors(probs):
    return np.sum(np.log(probs[probs > 0]))


@mistake("log_likelihood", GUARDED, minor=True, vary=CLAMPS)
def factors_with_eps(probs, *, eps=1e-12):
    return reference.log_likelihood(probs + eps)


@mistake("log_likelihood", GUARDED, minor=True, vary=CLAMPS)
def factors_clipped(probs, *, eps=1e-12):
    return reference.log_likelihood(np.maximum(probs, eps))


@mistake("gaussian_nll", NO_CONSTANT)
def gaussian_without_constant(mu, sigma, y):
    return reference.gaussian_nll(mu, sigma, y) - HALF_LOG_TAU


@mistake(
    "gaussian_nll",
    "You keep only the squared error. The factor in front of the exponential adds a term too, and it depends on `sigma`.",
    vary={"constant": [0, HALF_LOG_TAU]},
)
def gaussian_without_normaliser(mu, sigma, y, *, constant=0):
    return np.mean((y - mu) ** 2) / (2 * sigma**2) + constant


@mistake("gaussian_nll", SIGMA_AS_VARIANCE)
def gaussian_of_variance(mu, sigma, y):
    return reference.gaussian_nll(mu, np.sqrt(sigma), y)


@mistake(
    "gaussian_nll",
    "Your log term is twice as large as it should be. The density has a square root in it.",
)
def gaussian_without_root(mu, sigma, y):
    return reference.gaussian_nll(mu, sigma, y) + np.log(sigma) + HALF_LOG_TAU


@mistake(
    "gaussian_nll", "Your log term has `sigma` under the root, where the density has its square."
)
def gaussian_root_of_sigma(mu, sigma, y):
    return reference.gaussian_nll(mu, sigma, y) - np.log(sigma) / 2


@mistake(
    "gaussian_nll",
    "Your log term has the wrong sign. The density divides by the root, and the loss negates its log.",
)
def gaussian_normaliser_negated(mu, sigma, y):
    return reference.gaussian_nll(mu, sigma, y) - 2 * (np.log(sigma) + HALF_LOG_TAU)


@mistake(
    "gaussian_nll",
    "Your squared-error term is twice as large as it should be. Look at the 2 in the density's exponent.",
)
def gaussian_without_half(mu, sigma, y):
    return reference.gaussian_nll(mu, sigma, y) + gaussian_without_normaliser(mu, sigma, y)


@mistake(
    "gaussian_nll",
    "You multiply the squared error by the variance. In `a / 2 * b`, Python does not divide by `b`.",
)
def gaussian_without_brackets(mu, sigma, y):
    return np.log(sigma) + HALF_LOG_TAU + np.mean((y - mu) ** 2) / 2 * sigma**2


@mistake(
    "gaussian_nll",
    "You sum the squared errors but count the log term once. Both are means over the samples.",
)
def gaussian_errors_summed(mu, sigma, y):
    return np.log(sigma) + HALF_LOG_TAU + np.sum((y - mu) ** 2) / (2 * sigma**2)


@mistake(
    "gaussian_nll",
    "You do not square the errors, so those of opposite signs cancel.",
    vary={"sign": [1, -1]},
)
def gaussian_unsquared(mu, sigma, y, *, sign=1):
    return HALF_LOG_TAU + np.log(sigma) + sign * np.mean(y - mu) / (2 * sigma**2)


@mistake(
    "gaussian_nll", "You count the log term N times but average the squared errors. Both are means."
)
def gaussian_normaliser_summed(mu, sigma, y):
    return reference.gaussian_nll(mu, sigma, y) + (len(y) - 1) * (HALF_LOG_TAU + np.log(sigma))


@mistake("gaussian_nll", DENSITY)
def gaussian_of_density(mu, sigma, y):
    return -np.mean(np.log(density(mu, sigma**2, y)))


@mistake("gaussian_nll", PRODUCT, minor=True)
def gaussian_of_product(mu, sigma, y):
    return -np.log(np.prod(density(mu, sigma**2, y))) / len(y)


@mistake("gaussian_nll", GUARDED, minor=True, vary=NUDGES)
def gaussian_with_eps(mu, sigma, y, *, eps=1e-12):
    return -np.mean(np.log(density(mu, sigma**2, y) + eps))


@mistake("gaussian_nll", PADDED_VARIANCE, minor=True, vary={**NUDGES, "pad": [np.add, np.maximum]})
def gaussian_padded(mu, sigma, y, *, eps=1e-8, pad=np.add):
    return reference.gaussian_nll(mu, np.sqrt(pad(sigma**2, eps)), y)


@mistake("gaussian_nll", PADDED_VARIANCE, minor=True, vary=NUDGES)
def gaussian_log_padded(mu, sigma, y, *, eps=1e-8):
    return np.log(2 * np.pi * sigma**2 + eps) / 2 + np.mean((y - mu) ** 2) / (2 * sigma**2)


@mistake(
    "gaussian_nll_grad",
    "Your dsigma is the gradient for the variance. It should be for the standard deviation.",
)
def gradient_for_variance(mu, sigma, y):
    dmu, dsigma = reference.gaussian_nll_grad(mu, sigma, y)
    return dmu, dsigma / (2 * sigma)


@mistake(
    "gaussian_nll_grad",
    "Your dsigma leaves out the log term of the loss, so a wider Gaussian would always look better.",
)
def dsigma_without_log_term(mu, sigma, y):
    dmu, dsigma = reference.gaussian_nll_grad(mu, sigma, y)
    return dmu, dsigma - 1 / sigma


@mistake(
    "gaussian_nll_grad",
    "In your dsigma the squared-error part has the wrong sign. That term falls as sigma grows.",
)
def dsigma_errors_negated(mu, sigma, y):
    dmu, dsigma = reference.gaussian_nll_grad(mu, sigma, y)
    return dmu, 2 / sigma - dsigma


@mistake(
    "gaussian_nll_grad",
    "In your dsigma the squared-error part is half what it should be. The derivative of a power has the exponent as a factor.",
)
def dsigma_errors_halved(mu, sigma, y):
    dmu, dsigma = reference.gaussian_nll_grad(mu, sigma, y)
    return dmu, (dsigma + 1 / sigma) / 2


@mistake(
    "gaussian_nll_grad",
    "In your dsigma the squared-error part has the wrong power of sigma. Differentiating lowers a power by one.",
)
def dsigma_wrong_power(mu, sigma, y):
    return (mu - y) / sigma**2 / len(y), 1 / sigma - np.mean((y - mu) ** 2) / sigma**2


@mistake(
    "gaussian_nll_grad",
    "Your dsigma has one value for each sample. All samples share one sigma, so their parts add up to one number.",
    vary={"averaged": [True, False]},
)
def dsigma_per_sample(mu, sigma, y, *, averaged=True):
    each = 1 / sigma - (y - mu) ** 2 / sigma**3
    return (mu - y) / sigma**2 / len(y), each / len(y) if averaged else each


@mistake(
    "gaussian_nll_grad",
    "Your dmu is one number. Each sample has a mean of its own, and so a gradient of its own.",
)
def dmu_reduced(mu, sigma, y):
    dmu, dsigma = reference.gaussian_nll_grad(mu, sigma, y)
    return dmu.sum(), dsigma


@mistake("gaussian_nll_grad", SIGMA_AS_VARIANCE)
def gradient_of_variance(mu, sigma, y):
    return gradient_for_variance(mu, np.sqrt(sigma), y)


@mistake(
    "variance_mle",
    "You divide by N - 1, as the unbiased sample variance does. Maximum likelihood makes no such correction.",
)
def unbiased(mu, y):
    return np.sum((y - mu) ** 2) / (len(y) - 1)


@mistake("variance_mle", "You return the standard deviation. The variance is its square.")
def standard_deviation(mu, y):
    return np.sqrt(reference.variance_mle(mu, y))


@mistake(
    "variance_mle",
    "You measure the errors' spread about their own mean, as `np.var` does. The Gaussian is centred on `mu`, so a constant error counts too.",
    vary={"ddof": [0, 1]},
)
def centred_errors(mu, y, *, ddof=0):
    return np.sum((y - mu - np.mean(y - mu)) ** 2) / (len(y) - ddof)


@mistake(
    "variance_mle",
    "You measure the targets' spread about their own mean. Each has its own predicted mean in `mu`.",
)
def variance_of_targets(mu, y):
    return np.var(y)


@mistake(
    "variance_mle",
    "You square the mean error, so errors of opposite signs cancel. Check where the square goes.",
)
def square_of_mean(mu, y):
    return np.mean(y - mu) ** 2


@mistake("heteroscedastic_nll", NO_CONSTANT)
def varying_without_constant(outputs, y):
    return reference.heteroscedastic_nll(outputs, y) - HALF_LOG_TAU


@mistake("heteroscedastic_nll", LOG_SIGMA)
def varying_of_log_sigma(outputs, y):
    return reference.heteroscedastic_nll(outputs * [1, 2], y)


@mistake("heteroscedastic_nll", COLUMNS_EXCHANGED)
def varying_exchanged(outputs, y):
    return reference.heteroscedastic_nll(outputs[:, ::-1], y)


@mistake(
    "heteroscedastic_nll",
    "You use column 1 without undoing its logarithm. It holds the log of the variance.",
    vary={"power": [2, 1]},
)
def varying_without_exp(outputs, y, *, power=2):
    return reference.heteroscedastic_nll(
        with_second_column(outputs, np.log(outputs[:, 1] ** power)), y
    )


@mistake(
    "heteroscedastic_nll",
    "The log variance has no term of its own in your loss, so a huge variance would always lower the loss.",
)
def variance_is_free(outputs, y):
    return reference.heteroscedastic_nll(outputs, y) - outputs[:, 1].mean() / 2


@mistake(
    "heteroscedastic_nll",
    "Your log-variance term is twice as large as it should be. The density divides by the root of the variance.",
)
def log_variance_unhalved(outputs, y):
    return reference.heteroscedastic_nll(outputs, y) + outputs[:, 1].mean() / 2


@mistake(
    "heteroscedastic_nll",
    "You multiply each squared error by its variance. With a larger variance, the same error should add less to the loss.",
)
def times_the_variance(outputs, y):
    mu, log_var = outputs.T
    return HALF_LOG_TAU + np.mean(log_var + (y - mu) ** 2 * np.exp(log_var)) / 2


@mistake(
    "heteroscedastic_nll",
    "Your squared-error term is twice as large as it should be. The density's exponent has a 2 in its denominator.",
)
def varying_without_half(outputs, y):
    errors = (y - outputs[:, 0]) ** 2 / np.exp(outputs[:, 1])
    return reference.heteroscedastic_nll(outputs, y) + errors.mean() / 2


@mistake(
    "heteroscedastic_nll",
    "You combine an (N, 1) column with the (N,) targets, so broadcasting pairs every row with every target. Check your slices' shapes.",
)
def every_target(outputs, y):
    mu, log_var = outputs[:, :1], outputs[:, 1:]
    return HALF_LOG_TAU + np.mean(log_var + (y - mu) ** 2 * np.exp(-log_var)) / 2


@mistake("heteroscedastic_nll", DENSITY)
def varying_of_density(outputs, y):
    return -np.mean(np.log(density(outputs[:, 0], np.exp(outputs[:, 1]), y)))


@mistake(
    "heteroscedastic_nll",
    PADDED_VARIANCE,
    minor=True,
    vary={"eps": EPSILONS[:7], "pad": [np.add, np.maximum], "in_log": [True, False]},
)
def varying_padded(outputs, y, *, eps=1e-8, pad=np.add, in_log=True):
    mu, log_var = outputs.T
    variance = pad(np.exp(log_var), eps)
    return (
        HALF_LOG_TAU
        + np.mean((np.log(variance) if in_log else log_var) + (y - mu) ** 2 / variance) / 2
    )


@mistake("heteroscedastic_nll", CLIPPED_LOG_VARIANCE, minor=True, vary=LIMITS)
def varying_clipped(outputs, y, *, limit=10):
    return reference.heteroscedastic_nll(
        with_second_column(outputs, outputs[:, 1].clip(-limit, limit)), y
    )


@mistake("heteroscedastic_nll_grad", LOG_SIGMA)
def gradient_of_log_sigma(outputs, y):
    return reference.heteroscedastic_nll_grad(outputs * [1, 2], y) * [1, 2]


@mistake(
    "heteroscedastic_nll_grad",
    "Your column 1 is the gradient for the variance. One more step of the chain rule gives the gradient for the log variance.",
)
def stops_at_variance(outputs, y):
    grad = reference.heteroscedastic_nll_grad(outputs, y)
    return with_second_column(grad, grad[:, 1] / np.exp(outputs[:, 1]))


@mistake(
    "heteroscedastic_nll_grad",
    "Your column 1 is the gradient for the standard deviation. One more step of the chain rule gives the gradient for the log variance.",
)
def stops_at_sigma(outputs, y):
    grad = reference.heteroscedastic_nll_grad(outputs, y)
    return with_second_column(grad, 2 * grad[:, 1] / np.exp(outputs[:, 1] / 2))


@mistake(
    "heteroscedastic_nll_grad", "Your column 1 leaves out the log variance's own term in the loss."
)
def without_own_term(outputs, y):
    return reference.heteroscedastic_nll_grad(outputs, y) - [0, 0.5 / len(y)]


@mistake(
    "heteroscedastic_nll_grad",
    "Column 0 is right, but column 1 is twice as large as it should be. Both of its terms include the loss's factor of 1/2.",
)
def second_column_doubled(outputs, y):
    return reference.heteroscedastic_nll_grad(outputs, y) * [1, 2]


@mistake(
    "heteroscedastic_nll_grad",
    "Column 1 is right, but column 0 has the wrong sign. Raising a mean that is below its target lowers the loss.",
)
def first_column_negated(outputs, y):
    return reference.heteroscedastic_nll_grad(outputs, y) * [-1, 1]


@mistake(
    "heteroscedastic_nll_grad",
    "In column 1 the squared-error part has the wrong sign. That term falls as the log variance grows.",
)
def error_part_negated(outputs, y):
    return reference.heteroscedastic_nll_grad(outputs, y) * [1, -1] + [0, 1 / len(y)]


@mistake(
    "heteroscedastic_nll_grad",
    "Your two columns are right, but in the wrong order. The mean's gradient comes first.",
)
def gradient_exchanged(outputs, y):
    return reference.heteroscedastic_nll_grad(outputs, y)[:, ::-1]


@mistake(
    "heteroscedastic_nll_grad",
    PADDED_VARIANCE,
    minor=True,
    vary={"eps": EPSILONS[:7], "pad": [np.add, np.maximum]},
)
def gradient_padded(outputs, y, *, eps=1e-8, pad=np.add):
    log_var = np.log(pad(np.exp(outputs[:, 1]), eps))
    return reference.heteroscedastic_nll_grad(with_second_column(outputs, log_var), y)


@mistake("heteroscedastic_nll_grad", CLIPPED_LOG_VARIANCE, minor=True, vary=LIMITS)
def gradient_clipped(outputs, y, *, limit=10):
    log_var = outputs[:, 1].clip(-limit, limit)
    return reference.heteroscedastic_nll_grad(with_second_column(outputs, log_var), y)


@mistake("bernoulli_nll", SATURATED, vary={"form": range(7)})
def saturates(logits, y, *, form=0):
    p = sigmoid(logits)
    forms = (
        log_loss(p, 1 - p, y),
        log_loss(p, sigmoid(-logits), y),
        -np.log(np.where(y, p, 1 - p)),
        np.log1p(np.exp(logits)) - y * logits,
        np.log1p(np.exp(-logits)) + (1 - y) * logits,
        np.log1p(np.exp((1 - 2 * y) * logits)),
        log_loss(np.exp(logits) / (1 + np.exp(logits)), 1 / (1 + np.exp(logits)), y),
    )
    return np.mean(forms[form])


@mistake("bernoulli_nll", PRODUCT, minor=True)
def bernoulli_of_product(logits, y):
    return -np.log(np.prod(np.where(y, sigmoid(logits), 1 - sigmoid(logits)))) / len(y)


@mistake("bernoulli_nll", GUARDED, minor=True, vary=NUDGES)
def bernoulli_with_eps(logits, y, *, eps=1e-12):
    return log_loss(sigmoid(logits) + eps, 1 - sigmoid(logits) + eps, y)


@mistake("bernoulli_nll", GUARDED, minor=True, vary=NUDGES)
def bernoulli_clipped(logits, y, *, eps=1e-12):
    p = sigmoid(logits).clip(eps, 1 - eps)
    return log_loss(p, 1 - p, y)


@mistake(
    "bernoulli_nll",
    "You clip the logits, which limits the loss of a very wrong prediction. That loss should keep growing.",
    minor=True,
    vary=LOGIT_LIMITS,
)
def logits_clipped(logits, y, *, limit=30):
    return reference.bernoulli_nll(logits.clip(-limit, limit), y)


@mistake(
    "bernoulli_nll",
    "Only the samples with y = 1 count in your loss. A label of 0 has a probability too.",
)
def ones_only(logits, y):
    return np.mean(y * np.logaddexp(0, -logits))


@mistake(
    "bernoulli_nll",
    "Your labels 0 and 1 are swapped: a large logit should make y = 1 likely. Check the sign in the exponent.",
)
def labels_exchanged(logits, y):
    return reference.bernoulli_nll(logits, 1 - y)


@mistake(
    "bernoulli_nll",
    "You use the form for labels of -1 and +1, as some texts do. Here they are 0 and 1.",
)
def signed_labels(logits, y):
    return np.mean(np.logaddexp(0, -y * logits))


@mistake(
    "bernoulli_nll",
    "Your minus sign applies only to the term for y = 1. Both log-probabilities are negated.",
)
def half_negated(logits, y):
    return np.mean(y * np.logaddexp(0, -logits) - (1 - y) * np.logaddexp(0, logits))


@mistake(
    "bernoulli_nll",
    "You treat the logits as probabilities. They can be any real number, and only a sigmoid makes probabilities of them.",
    vary={"eps": [None, *EPSILONS[2:8]]},
)
def logits_as_probabilities(logits, y, *, eps=None):
    p = logits.clip(eps, 1 - eps) if eps else logits
    return log_loss(p, 1 - p, y)


@mistake(
    "bernoulli_nll_grad",
    "Your result is right on ordinary logits, but your sigmoid divides infinity by infinity on large ones. Use a form of the sigmoid in which that cannot happen.",
)
def sigmoid_overflows(logits, y):
    return (np.exp(logits) / (1 + np.exp(logits)) - y) / len(y)


@mistake(
    "bernoulli_nll_grad",
    "You divide by a probability that rounds to 0 on large logits. It cancels against the sigmoid's slope, so simplify on paper.",
)
def uncancelled(logits, y):
    p = sigmoid(logits)
    return gradient_for_probability(logits, y) * p * (1 - p)


@mistake(
    "bernoulli_nll_grad",
    "That is the gradient for the probability. One more step of the chain rule gives the gradient for the logit.",
)
def gradient_for_probability(logits, y):
    p = sigmoid(logits)
    return (p - y) / (p * (1 - p)) / len(y)


@mistake(
    "bernoulli_nll_grad",
    "You have an extra factor of the sigmoid's slope. The derivative of the log cancels it.",
)
def extra_slope(logits, y):
    return reference.bernoulli_nll_grad(logits, y) * sigmoid(logits) * sigmoid(-logits)


@mistake("bernoulli_nll_grad", "You use the logits where their probabilities are expected.")
def without_sigmoid(logits, y):
    return (logits - y) / len(y)


@mistake(
    "bernoulli_nll_grad", "Your sigmoid falls as the logit rises. Check the sign in its exponent."
)
def mirrored_sigmoid(logits, y):
    return reference.bernoulli_nll_grad(-logits, y)


@mistake(
    "bernoulli_nll_grad",
    "You clip the probabilities, so a prediction that is certain and right still has a small gradient. Nothing here needs a clip.",
    minor=True,
    vary={"eps": EPSILONS[:5]},
)
def probabilities_clipped(logits, y, *, eps=1e-7):
    return (sigmoid(logits).clip(eps, 1 - eps) - y) / len(y)


@mistake(
    "categorical_nll",
    "You apply a softmax first, as library losses that take scores do. These rows are already probabilities.",
)
def softmax_again(probs, y):
    return reference.categorical_nll(np.exp(probs) / np.exp(probs).sum(axis=1, keepdims=True), y)


@mistake(
    "categorical_nll",
    "You take no logarithm. Some libraries' NLL is given log-probabilities, but these are plain probabilities.",
)
def without_log(probs, y):
    return -picked(probs, y).mean()


@mistake(
    "categorical_nll",
    "Indexing with `[:, y]` pairs every sample with every label. Each sample should use only its own label.",
)
def every_label(probs, y):
    return -np.log(probs[:, y]).mean()


@mistake(
    "categorical_nll",
    "You score each row's most probable class. The loss asks how probable the label is.",
)
def predicted_class(probs, y):
    return -np.log(probs.max(axis=1)).mean()


@mistake(
    "categorical_nll", "You take the log of the mean probability. The loss is the mean of the logs."
)
def log_of_mean(probs, y):
    return -np.log(picked(probs, y).mean())


@mistake("categorical_nll", "You read one column too far left. Labels count from 0.")
def labels_from_one(probs, y):
    return reference.categorical_nll(probs, y - 1)


@mistake(
    "categorical_nll",
    "A probability of 0 in another class makes you compute 0 * log(0), which is nan. Only the label's probability matters.",
)
def one_hot_times_log(probs, y):
    return -np.sum(np.eye(probs.shape[1])[y] * np.log(probs)) / len(y)


@mistake("categorical_nll", PRODUCT, minor=True)
def categorical_of_product(probs, y):
    return -np.log(np.prod(picked(probs, y))) / len(y)


@mistake("categorical_nll", GUARDED, minor=True, vary=CLAMPS)
def categorical_with_eps(probs, y, *, eps=1e-12):
    return reference.categorical_nll(probs + eps, y)


@mistake("categorical_nll", GUARDED, minor=True, vary=CLAMPS)
def categorical_clipped(probs, y, *, eps=1e-12):
    return reference.categorical_nll(np.maximum(probs, eps), y)


@mistake("poisson_nll", RATE_GIVEN)
def rate_given(log_rate, y):
    return reference.poisson_nll(np.log(log_rate), y)


@mistake(
    "poisson_nll",
    "You pass a whole array to a function that takes one number, as those in `math` do. Apply it to each element.",
    vary={"function": [math.lgamma, math.factorial]},
)
def math_on_an_array(log_rate, y, *, function=math.lgamma):
    return without_factorial(log_rate, y) + np.mean(function(y + 1))


@mistake("poisson_nll", NO_FACTORIAL)
def without_factorial(log_rate, y):
    return np.mean(np.exp(log_rate) - y * log_rate)


@mistake(
    "poisson_nll",
    "You use log (y - 1)! in place of log y!. The gamma function is a factorial shifted by one; check where yours stops.",
)
def factorial_one_short(log_rate, y):
    return without_factorial(log_rate, y) + log_factorials(np.maximum(y - 1, 0)).mean()


@mistake(
    "poisson_nll",
    "Your log y! has the wrong sign. The probability divides by y!, and the loss negates its log.",
)
def factorial_negated(log_rate, y):
    return without_factorial(log_rate, y) - log_factorials(y).mean()


@mistake(
    "poisson_nll",
    "You use Stirling's approximation of log y!, as some libraries do. Here it must be exact.",
    vary={"above": [1, 0]},
)
def stirling(log_rate, y, *, above=1):
    approximate = np.where(y > above, y * np.log(y) - y + np.log(2 * np.pi * y) / 2, 0)
    return without_factorial(log_rate, y) + approximate.mean()


@mistake(
    "poisson_nll",
    "You take the log of the count. The log of its factorial is expected.",
    vary={"shift": [0, 1]},
)
def log_of_count(log_rate, y, *, shift=0):
    return np.mean(np.exp(log_rate) - y * log_rate + np.log(y + shift))


@mistake("poisson_nll", "You add y! itself. Its logarithm is expected.")
def factorial_without_log(log_rate, y):
    return np.mean(np.exp(log_rate) - y * log_rate + np.exp(log_factorials(y)))


@mistake("poisson_nll", FACTORIAL, vary={"form": range(4)})
def factorial_overflows(log_rate, y, *, form=0):
    forms = (
        lambda k: float(math.factorial(k)),
        lambda k: np.prod(np.arange(1.0, k + 1)),
        lambda k: np.prod(np.arange(1, k + 1)),
        math.factorial,
    )
    return without_factorial(log_rate, y) + np.log([forms[form](int(k)) for k in y]).mean()


@mistake(
    "poisson_nll",
    "You compute rate**y before you take its log, and for large counts it overflows or underflows. Take the log on paper first.",
)
def power_overflows(log_rate, y):
    rate = np.exp(log_rate)
    return np.mean(rate - np.log(rate**y) + log_factorials(y))


@mistake(
    "poisson_nll",
    "Your log y! is wrong for a count of 0, as when the index -1 reads the end of a table. 0! is 1.",
)
def zero_wraps_round(log_rate, y):
    return (
        without_factorial(log_rate, y) + np.cumsum(np.log(np.arange(1, y.max() + 1)))[y - 1].mean()
    )


@mistake(
    "poisson_nll",
    "You use the log rate where the rate is expected. One term needs its exponential.",
)
def without_exp(log_rate, y):
    return np.mean(log_rate - y * log_rate + log_factorials(y))


@mistake("poisson_nll", "You multiply the count by the rate, where the log of rate**y is expected.")
def count_times_rate(log_rate, y):
    return np.mean(np.exp(log_rate) * (1 - y) + log_factorials(y))


@mistake(
    "poisson_nll",
    "The rate's term or the count's has the wrong sign. Take the log of p(y), then negate every term.",
    vary={"signs": [(1, 1), (-1, -1), (-1, 1)]},
)
def poisson_half_negated(log_rate, y, *, signs=(1, 1)):
    return np.mean(signs[0] * np.exp(log_rate) + signs[1] * y * log_rate + log_factorials(y))


@mistake("poisson_nll", GUARDED, minor=True, vary={"eps": EPSILONS[:7]})
def rate_with_eps(log_rate, y, *, eps=1e-8):
    rate = np.exp(log_rate)
    return np.mean(rate - y * np.log(rate + eps) + log_factorials(y))


@mistake("poisson_nll", CLIPPED_LOG_RATE, minor=True, vary=LIMITS)
def log_rate_clipped(log_rate, y, *, limit=10):
    return reference.poisson_nll(log_rate.clip(-limit, limit), y)


@mistake(
    "poisson_nll_grad",
    "That is the gradient for the rate. One more step of the chain rule gives the gradient for the log rate.",
)
def gradient_for_rate(log_rate, y):
    return (1 - y / np.exp(log_rate)) / len(y)


@mistake("poisson_nll_grad", RATE_GIVEN, vary={"divided": [False, True]})
def gradient_without_exp(log_rate, y, *, divided=False):
    return (log_rate - y) / (log_rate if divided else 1) / len(y)


@mistake(
    "poisson_nll_grad",
    "You have an extra factor of the rate, as if the chain rule were applied twice.",
)
def chained_twice(log_rate, y):
    return reference.poisson_nll_grad(log_rate, y) * np.exp(log_rate)


@mistake("poisson_nll_grad", CLIPPED_LOG_RATE, minor=True, vary=LIMITS)
def gradient_rate_clipped(log_rate, y, *, limit=10):
    return reference.poisson_nll_grad(log_rate.clip(-limit, limit), y)


@mistake(
    "von_mises_nll",
    "You keep only the cosine term, which is enough to train mu. Here the normalising constant is included.",
)
def cosine_only(mu, kappa, y):
    return -kappa * np.mean(np.cos(y - mu))


@mistake("von_mises_nll", "Your normalising constant lacks the 2 pi, the length of the circle.")
def without_two_pi(mu, kappa, y):
    return cosine_only(mu, kappa, y) + np.log(np.i0(kappa))


@mistake(
    "von_mises_nll",
    "Your normalising constant lacks I0(kappa), so the density does not integrate to 1.",
)
def without_bessel(mu, kappa, y):
    return cosine_only(mu, kappa, y) + np.log(2 * np.pi)


@mistake(
    "von_mises_nll",
    "You do not take the log of your normalising constant, or of its Bessel factor.",
    vary={"whole": [True, False]},
)
def normaliser_without_log(mu, kappa, y, *, whole=True):
    normaliser = 2 * np.pi * np.i0(kappa) if whole else np.log(2 * np.pi) + np.i0(kappa)
    return normaliser - kappa * np.mean(np.cos(y - mu))


@mistake(
    "von_mises_nll",
    "Your cosine term has the wrong sign, so the loss is highest where mu equals y.",
)
def cosine_negated(mu, kappa, y):
    return reference.von_mises_nll(mu + np.pi, kappa, y)


@mistake(
    "von_mises_nll",
    "Your normalising term has the wrong sign. The density divides by it, and the loss negates its log.",
)
def circle_normaliser_negated(mu, kappa, y):
    return cosine_only(mu, kappa, y) - np.log(2 * np.pi * np.i0(kappa))


@mistake("von_mises_nll", "Your cosine is not weighted by `kappa`.")
def cosine_unweighted(mu, kappa, y):
    return cosine_only(mu, 1, y) + np.log(2 * np.pi * np.i0(kappa))


@mistake(
    "von_mises_nll",
    "You add up the cosine terms but count the normaliser once. The loss is a mean (N = {N} here).",
)
def cosines_summed(mu, kappa, y):
    return reference.von_mises_nll(mu, kappa, y) - (len(y) - 1) * kappa * np.mean(np.cos(y - mu))


@mistake("von_mises_nll", DEGREES)
def in_degrees(mu, kappa, y):
    return reference.von_mises_nll(np.radians(mu), kappa, np.radians(y))


@mistake("von_mises_nll", DENSITY)
def von_mises_of_density(mu, kappa, y):
    return -np.mean(np.log(np.exp(kappa * np.cos(y - mu)) / (2 * np.pi * np.i0(kappa))))


@mistake(
    "von_mises_nll_grad",
    "Your gradient still has the loss's cosine in it. What is the derivative of a cosine?",
    vary={"sign": [1, -1]},
)
def still_a_cosine(mu, kappa, y, *, sign=1):
    return sign * kappa * np.cos(y - mu) / len(y)


@mistake(
    "von_mises_nll_grad",
    "Your gradient grows with the plain difference of the angles, as a Gaussian's does. It should repeat every turn.",
)
def plain_difference(mu, kappa, y):
    return kappa * (mu - y) / len(y)


@mistake(
    "von_mises_nll_grad",
    "Your gradient has the opposite sign, so descent would turn mu away from y. The loss, the cosine's slope and the inner y - mu each give a minus sign.",
)
def turns_away(mu, kappa, y):
    return -reference.von_mises_nll_grad(mu, kappa, y)


@mistake("von_mises_nll_grad", DEGREES)
def gradient_in_degrees(mu, kappa, y):
    return reference.von_mises_nll_grad(np.radians(mu), kappa, np.radians(y))


@mistake(
    "multi_output_nll",
    "You average the three losses. Independent probabilities multiply, so their losses add.",
)
def mean_of_three(outputs, targets):
    return reference.multi_output_nll(outputs, targets) / 3


def three_losses(outputs, targets):
    return (
        reference.gaussian_nll(outputs[:, 0], 1.0, targets[:, 0]),
        reference.bernoulli_nll(outputs[:, 1], targets[:, 1]),
        reference.poisson_nll(outputs[:, 2], targets[:, 2]),
    )


@mistake(
    "multi_output_nll",
    "You multiply the three losses. It is the probabilities that multiply, and a log turns that into a sum.",
)
def product_of_three(outputs, targets):
    return np.prod(three_losses(outputs, targets))


@mistake(
    "multi_output_nll",
    "You return the three losses separately. The whole row has one likelihood, and so one loss.",
)
def three_separately(outputs, targets):
    return three_losses(outputs, targets)


@mistake("multi_output_nll", NO_CONSTANT)
def three_without_constant(outputs, targets):
    return reference.multi_output_nll(outputs, targets) - HALF_LOG_TAU


@mistake("multi_output_nll", NO_FACTORIAL, vary={"constant": [0, HALF_LOG_TAU]})
def three_without_factorial(outputs, targets, *, constant=0):
    return (
        reference.multi_output_nll(outputs, targets)
        - log_factorials(targets[:, 2]).mean()
        - constant
    )


@mistake(
    "multi_output_nll",
    "For column 0 you use the plain mean squared error. A Gaussian's loss scales it and adds a constant.",
)
def squared_error_for_gaussian(outputs, targets):
    return sum(three_losses(outputs, targets)[1:]) + np.mean((outputs - targets)[:, 0] ** 2)


@mistake(
    "multi_output_nll",
    "You transform a column before passing it to a loss that does so itself. Those losses take logits and log rates.",
    vary={"columns": [(1, 2), (1,), (2,)]},
)
def transformed_twice(outputs, targets, *, columns=(1, 2)):
    changed = np.column_stack([outputs[:, 0], sigmoid(outputs[:, 1]), np.exp(outputs[:, 2])])
    return reference.multi_output_nll(
        np.where(np.isin(range(3), columns), changed, outputs), targets
    )


@mistake(
    "multi_output_nll",
    "The counts are whole floats here, and your code needs integers for them. Convert that column first.",
    vary={"form": range(3)},
)
def counts_left_as_floats(outputs, targets, *, form=0):
    counts = targets[:, 2]
    forms = (
        lambda: [np.log(range(1, k + 1)).sum() for k in counts],
        lambda: [np.log(range(1, k + 1)).sum() for k in counts.tolist()],
        lambda: log_factorials(range(1001))[counts],
    )
    return three_without_factorial(outputs, targets) + np.mean(forms[form]())


@mistake("multi_output_nll", SATURATED, vary={"form": range(7)})
def three_saturate(outputs, targets, *, form=0):
    gaussian, _, poisson = three_losses(outputs, targets)
    return gaussian + saturates(outputs[:, 1], targets[:, 1], form=form) + poisson


def with_column(outputs, place, column):
    modes = reference.point_estimates(outputs)
    modes[:, place] = column
    return modes


@mistake(
    "point_estimates",
    "You round the rate to the nearest count. A Poisson's most probable count is never above its rate.",
)
def rate_rounded(outputs):
    return with_column(outputs, 2, np.round(np.exp(outputs[:, 2])))


@mistake(
    "point_estimates",
    "You return the rate, which is the Poisson's mean. Its mode is a whole number.",
)
def rate_itself(outputs):
    return with_column(outputs, 2, np.exp(outputs[:, 2]))


@mistake(
    "point_estimates",
    "You round down the log rate. It is the rate that should be rounded down.",
    vary={"then": [np.positive, np.exp]},
)
def log_rate_floored(outputs, *, then=np.positive):
    return with_column(outputs, 2, then(np.floor(outputs[:, 2])))


@mistake(
    "point_estimates",
    "You compare the logit with 0.5. That is the threshold for a probability; which logit gives it?",
)
def logit_above_half(outputs):
    return with_column(outputs, 1, outputs[:, 1] >= 0.5)


@mistake("point_estimates", "A logit of exactly 0 gives you 0. That tie should go to 1.")
def tie_to_zero(outputs):
    return with_column(outputs, 1, outputs[:, 1] > 0)


@mistake(
    "point_estimates",
    "Your column 1 is the probability of a 1, which is the Bernoulli's mean. Its mode is 0 or 1.",
    vary={"floored": [True, False]},
)
def probability_itself(outputs, *, floored=True):
    return (
        with_column(outputs, 1, sigmoid(outputs[:, 1]))
        if floored
        else np.column_stack([outputs[:, 0], sigmoid(outputs[:, 1]), np.exp(outputs[:, 2])])
    )


@mistake("entropy", ZERO_LOG_ZERO)
def entropy_of_zeros(q):
    return -np.sum(q * np.log(q))


@mistake("entropy", BITS)
def entropy_in_bits(q):
    return reference.entropy(q) / np.log(2)


@mistake(
    "entropy",
    "You do not weight each log by its probability. Entropy is the surprise expected under q.",
    vary={"reduce": [np.sum, np.mean]},
)
def entropy_unweighted(q, *, reduce=np.sum):
    return -reduce(np.log(q[q > 0]))


@mistake(
    "entropy",
    PADDED_ZEROS,
    minor=True,
    vary={"eps": EPSILONS[:7], "outside": [0, 1]},
)
def entropy_with_eps(q, *, eps=1e-8, outside=0):
    return -np.sum((q + outside * eps) * np.log(q + eps))


@mistake(
    "entropy",
    PADDED_ZEROS,
    minor=True,
    vary={"eps": EPSILONS[:7]},
)
def entropy_clipped(q, *, eps=1e-8):
    return reference.entropy(np.maximum(q, eps))


@mistake(
    "kl_divergence",
    "You compute the divergence with q and p swapped, so p gives the weights. It is not symmetric, and here q gives the weights.",
)
def reversed_divergence(q, p):
    return reference.kl_divergence(p, q)


@mistake(
    "kl_divergence",
    "That is the cross-entropy. The divergence is smaller by the entropy of q.",
)
def cross_entropy_instead(q, p):
    return -np.sum(q[q > 0] * np.log(p[q > 0]))


@mistake(
    "kl_divergence",
    "You add q's entropy to the cross-entropy. Check the sign: the divergence is 0 where p equals q.",
)
def entropy_added(q, p):
    return cross_entropy_instead(q, p) + reference.entropy(q)


@mistake("kl_divergence", "You divide one log by the other. The log of a quotient is a difference.")
def quotient_of_logs(q, p):
    return np.sum(q[q > 0] * np.log(q[q > 0]) / np.log(p[q > 0]))


@mistake("kl_divergence", "You multiply q by the ratios themselves. The log is missing.")
def divergence_without_log(q, p):
    return np.sum(q * q / p)


@mistake("kl_divergence", BITS)
def divergence_in_bits(q, p):
    return reference.kl_divergence(q, p) / np.log(2)


@mistake("kl_divergence", ZERO_LOG_ZERO)
def divergence_of_zeros(q, p):
    return np.sum(q * np.log(q / p))


@mistake(
    "kl_divergence",
    "You skip every outcome with p = 0, but where q is positive the result should be infinity.",
)
def skips_zeros_of_p(q, p):
    return reference.kl_divergence(q * (p > 0), p)


@mistake(
    "kl_divergence",
    "You return infinity for any p of 0. Where q is 0 as well, that outcome adds nothing.",
)
def any_zero_is_infinite(q, p):
    return np.inf if np.any(p == 0) else reference.kl_divergence(q, p)


@mistake("kl_divergence", GUARDED, minor=True, vary={**NUDGES, "on_q": [1, 0]})
def divergence_with_eps(q, p, *, eps=1e-12, on_q=1):
    return np.sum((q * np.log((q + on_q * eps) / (p + eps)))[q > 0])


@mistake("kl_divergence", GUARDED, minor=True, vary={**CLAMPS, "on_q": [1, 0]})
def divergence_clipped(q, p, *, eps=1e-12, on_q=1):
    return reference.kl_divergence(np.maximum(q, on_q * eps), np.maximum(p, eps))


@mistake("kl_divergence", PADDED_ZEROS, minor=True, vary={**NUDGES, "twice": [False, True]})
def ratio_with_eps(q, p, *, eps=1e-8, twice=False):
    return np.sum(q * np.log(q / (p + twice * eps) + eps))
