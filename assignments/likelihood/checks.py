"""Inputs, points, examples and public checks for `likelihood`."""

import numpy as np

from grader.author import Assignment, close

assignment = Assignment("Building a loss from a distribution", number=4)


def factors(d):
    N = d.size("N")
    if d.extreme:
        return d.probabilities(N)
    # Only the edge cases have a product that underflows.
    return d.uniform(N, low=0.01 if N < 100 else 0.5)


def means_and_targets(d, scale=2):
    N = d.size("N")
    return d.floats(N, scale=scale), d.floats(N, scale=scale, extreme=1000)


def gaussian(d):
    sigma = d.number(0.1, 10, edges=[1e-4, 1e4])
    # The spread follows sigma, so that no ordinary density underflows.
    mu, y = means_and_targets(d, np.clip(sigma, 0.1, 10) * d.number(0.3, 3))
    return mu, sigma, y


def heteroscedastic(d):
    mu, y = means_and_targets(d, 1)
    return np.column_stack([mu, d.floats(len(y), extreme=20)]), y


def logits(d, N):
    return d.floats(N, scale=d.number(0.5, 3), extreme=1000)


def bernoulli(d):
    N = d.size("N")
    return logits(d, N), d.integers(N, below=2)


def categorical(d):
    N, C = d.size("N"), d.size("C", least=2)
    return d.probabilities(N, C), d.integers(N, below=C)


def log_rates_and_counts(d, N):
    """A count of 0, and one whose factorial overflows an integer, are left to the edge cases."""
    return d.floats(N, extreme=20), 1 + d.integers(N, below=1000 if d.extreme else 12)


def poisson(d):
    return log_rates_and_counts(d, d.size("N"))


def von_mises(d):
    N = d.size("N")
    kappa = d.number(100, 500) if d.extreme else d.number(0.05, 20, edges=[1e-9, 500])
    return d.floats(N, scale=3), kappa, d.floats(N, scale=3)


def three_targets(d):
    mu, reals = means_and_targets(d)
    N = len(mu)
    if d.extreme and d.choice([True, False]):  # huge squared errors would drown the other terms
        reals = d.floats(N)
    log_rate, counts = log_rates_and_counts(d, N)
    outputs = np.column_stack([mu, logits(d, N), log_rate])
    return outputs, np.column_stack([reals, d.integers(N, below=2), counts])


def three_outputs(d):
    N = d.size("N")
    rate = d.integers(N, below=1000 if d.extreme else 8) + d.uniform(N, low=0.02, high=0.98)
    return np.column_stack([d.floats(N, scale=2, extreme=1000), logits(d, N), np.log(rate)])


def distribution(d):
    return d.probabilities(d.size("K"))


def two_distributions(d):
    q = distribution(d)
    return q, d.probabilities(len(q))


log_likelihood = assignment.exercise(
    "log_likelihood",
    factors,
    points=4,
    hint=[
        "The product may be too small for a float. What does a logarithm turn a product into?",
        "Take the logarithm of each probability first. Do not change the sign or take a mean here, and let a probability of 0 give minus infinity.",
    ],
)
log_likelihood.example([0.5, 0.25], gives=-2.0794, tol=1e-4)


@log_likelihood.edge
def many_factors(f):
    """2,000 factors do not underflow."""
    close(f(np.full(2000, 0.5)), -2000 * np.log(2))


@log_likelihood.edge
def zero_is_impossible(f):
    """A probability of 0 gives minus infinity."""
    close(f(np.array([0.5, 0.0])), -np.inf)


@log_likelihood.edge
def tiny_factors_count(f):
    """A tiny probability counts in full."""
    close(f(np.array([1e-300, 1e-299, 1.0])), -599 * np.log(10))
    # This product is not yet 0, but has lost its digits.
    close(f(np.array([1e-162, 1e-161])), -323 * np.log(10))


gaussian_nll = assignment.exercise(
    "gaussian_nll",
    gaussian,
    points=7,
    uses=["log_likelihood"],
    hint=[
        "Take the logarithm of the density on paper. The factor in front leaves a term of its own.",
        "The handout derives one sample's loss. It has a log term, which is the same for all samples, and a squared error over twice the variance. sigma is not the variance.",
    ],
)
gaussian_nll.example([1, 2], 2, [2, 6], gives=2.6746, tol=1e-4)


@gaussian_nll.property
def only_the_errors_matter(f, mu, sigma, y):
    """Moving the means and the targets together changes nothing."""
    close(f(mu + 1, sigma, y + 1), f(mu, sigma, y), tol=1e-6)


@gaussian_nll.edge
def many_points(f):
    """Accurate for 2,000 samples."""
    close(f(np.zeros(2000), 1.0, np.zeros(2000)), np.log(2 * np.pi) / 2)


gaussian_nll_grad = assignment.exercise(
    "gaussian_nll_grad",
    gaussian,
    points=7,
    uses=["gaussian_nll"],
    hint=[
        "Each mean enters one sample's loss. Sigma enters all of them, and in two places.",
        "For dmu, only the squared error matters, and the mean leaves a 1/N. For dsigma, write the log term as log(sigma) plus a constant, and the other term with sigma to the power -2.",
    ],
)
gaussian_nll_grad.example([1, 2], 2, [2, 6], gives=([-0.125, -0.5], -0.5625))
gaussian_nll_grad.gradient(of="gaussian_nll", wrt=["mu", "sigma"])

variance_mle = assignment.exercise(
    "variance_mle",
    means_and_targets,
    points=4,
    uses=["gaussian_nll", "gaussian_nll_grad"],
    hint=[
        "Set your dsigma to 0 and solve for the square of sigma.",
        "The result is a mean of squared errors. They are measured from mu, not from their own mean, and there is no N - 1.",
    ],
)
variance_mle.example([1, 2, 0], [2, 6, -2], gives=7)


@variance_mle.property
def in_squared_units(f, mu, y):
    """Tripling the means and the targets multiplies the variance by 9."""
    close(f(3 * mu, 3 * y), 9 * f(mu, y))


@variance_mle.edge
def near_misses_count(f):
    """The variance is 0 only if mu equals y exactly."""
    close(f(np.full(2, 999.0), 999 + np.array([1, -1]) / 256), 2.0**-16, tol=1e-3, floor=0)


heteroscedastic_nll = assignment.exercise(
    "heteroscedastic_nll",
    heteroscedastic,
    points=7,
    uses=["log_likelihood", "gaussian_nll", "variance_mle"],
    hint=[
        "Take the two columns apart first, each with shape (N,), as y has.",
        "Write the Gaussian loss in terms of the variance, then put exp(column 1) in its place.",
        "The log of the variance is column 1 itself. Dividing by the variance is multiplying by the exponential of minus column 1. All three terms have the 1/2.",
    ],
)
heteroscedastic_nll.example([[1, -1], [2, 2]], [2, 6], gives=2.3899, tol=1e-4)

heteroscedastic_nll_grad = assignment.exercise(
    "heteroscedastic_nll_grad",
    heteroscedastic,
    points=7,
    uses=["gaussian_nll_grad", "heteroscedastic_nll"],
    hint=[
        "Column 0 is like dmu in gaussian_nll_grad, with a variance for each sample.",
        "Differentiate by the log variance itself. It appears in two terms of a sample's loss.",
        "In the handout's formula, the term s has slope 1, and the term with exp(-s) is its own slope with the opposite sign. Both keep the 1/(2N).",
    ],
)
heteroscedastic_nll_grad.example(
    [[1, -1], [2, 1]], [2, 6], gives=[[-1.3591, -0.4296], [-0.7358, -1.2215]], tol=1e-4
)
heteroscedastic_nll_grad.gradient(of="heteroscedastic_nll")

bernoulli_nll = assignment.exercise(
    "bernoulli_nll",
    bernoulli,
    points=7,
    uses=["log_likelihood"],
    hint=[
        "Write the loss of one sample with the label 1, and of one with the label 0.",
        "A sigmoid rounds to exactly 0 or 1. Simplify its logarithm on paper, and see np.logaddexp.",
        "The label 1 costs log(1 + exp(-z)), and the label 0 costs log(1 + exp(z)). Since 1 is exp(0), each is the log of a sum of two exponentials.",
    ],
)
bernoulli_nll.example([2, 1], [1, 0], gives=0.7201, tol=1e-4)
bernoulli_nll.example([0.8, 0.3], [1, 0], gives=0.6127, tol=1e-4)


@bernoulli_nll.sanity
def starts_at_log_2(f, logits, y):
    """Logits of 0 give a loss of log 2."""
    close(f(np.zeros_like(logits), y), np.log(2))


@bernoulli_nll.edge
def many_samples(f):
    """Accurate for 2,000 samples."""
    close(f(np.zeros(2000), np.arange(2000) % 2), np.log(2))


@bernoulli_nll.edge
def confident_losses(f):
    """At logits of +-1000, a right answer costs nothing and a wrong one costs 1000."""
    logits = np.array([1000.0, -1000.0])
    close(f(logits, np.array([1, 0])), 0)
    close(f(logits, np.array([0, 1])), 1000)


bernoulli_nll_grad = assignment.exercise(
    "bernoulli_nll_grad",
    bernoulli,
    points=6,
    uses=["bernoulli_nll"],
    hint=[
        "Simplify on paper before you code: the sigmoid's own slope cancels.",
        "What is left is the difference between the predicted probability and the label, with the 1/N of the mean. Check your sigmoid at logits of 1000 and -1000.",
    ],
)
bernoulli_nll_grad.example([2, 1], [1, 0], gives=[-0.0596, 0.3655], tol=1e-4)
bernoulli_nll_grad.gradient(of="bernoulli_nll")


@bernoulli_nll_grad.edge
def confident_gradients(f):
    """At logits of +-1000, only the wrong answers have a gradient."""
    close(f(np.array([1e3, 1e3, -1e3, -1e3]), np.array([1, 0, 1, 0])), [0, 0.25, -0.25, 0])


categorical_nll = assignment.exercise(
    "categorical_nll",
    categorical,
    points=5,
    nonfinite=True,
    uses=["log_likelihood"],
    hint=[
        "Only one probability in each row matters. Pick it out before you take a logarithm.",
        "A pair of index arrays picks one element in each row: the row numbers and the labels. The rows are already probabilities, so you need no softmax.",
    ],
)
categorical_nll.example([[0.7, 0.2, 0.1], [0.2, 0.3, 0.5]], [0, 1], gives=0.7803, tol=1e-4)


@categorical_nll.sanity
def uniform_gives_log_c(f, probs, y):
    """Equal probabilities give a loss of log C."""
    C = probs.shape[1]
    close(f(np.full_like(probs, 1 / C), y), np.log(C))


@categorical_nll.edge
def only_the_labels_zero_counts(f):
    """A probability of 0 gives infinity if it is the label's, and has no effect otherwise."""
    probs = np.array([[0.5, 0.5, 0.0], [0.0, 0.5, 0.5]])
    close(f(probs, np.array([0, 2])), np.log(2))
    close(f(probs, np.array([2, 2])), np.inf)


@categorical_nll.edge
def tiny_label_probability(f):
    """A tiny probability counts in full."""
    close(f(np.array([[1e-300, 1.0], [1.0, 1e-300]]), np.array([0, 1])), 300 * np.log(10))


poisson_nll = assignment.exercise(
    "poisson_nll",
    poisson,
    points=7,
    uses=["log_likelihood"],
    hint=[
        "Take the logarithm of p(y) on paper. It has three terms, and you are given the log of the rate.",
        "1000! does not fit in a float, but its logarithm does. See math.lgamma, and check which argument it needs.",
        "log y! is the log of the gamma function at y + 1. math.lgamma takes one number, so apply it to each count.",
    ],
)
poisson_nll.example([-1, 1], [1, 3], gives=1.439, tol=1e-4)


@poisson_nll.edge
def counts_of_zero(f):
    """Right for a count of 0, where 0! is 1."""
    close(f(np.log([2.0, 3.0]), np.array([0, 0])), 2.5)
    close(f(np.log([2.0, 3.0]), np.array([0, 2])), 1.747961, tol=1e-6)


poisson_nll_grad = assignment.exercise(
    "poisson_nll_grad",
    poisson,
    points=5,
    uses=["poisson_nll"],
    hint=[
        "Write the loss in terms of the log rate first. Which of its terms do not depend on it?",
        "The factorial drops out. One term is the exponential of the log rate, and the other is linear in it. Remember the 1/N.",
    ],
)
poisson_nll_grad.example([-1, 1], [1, 3], gives=[-0.3161, -0.1409], tol=1e-4)
poisson_nll_grad.gradient(of="poisson_nll")


@poisson_nll_grad.edge
def smallest_and_largest_counts(f):
    """Right for counts of 0 and 1,000."""
    close(f(np.log([3.0, 998.0]), np.array([0, 1000])), [1.5, -1])


von_mises_nll = assignment.exercise(
    "von_mises_nll",
    von_mises,
    points=7,
    uses=["log_likelihood"],
    hint=[
        "The density can underflow although np.i0(500) fits in a float. Take the log on paper.",
        "The log of the density is the exponent minus the log of the whole denominator. Change the sign of both. Only the cosine differs between samples.",
    ],
)
von_mises_nll.example([2, 3], 2, [1, -3], gives=1.1614, tol=1e-4)


@von_mises_nll.sanity
def flat_near_zero(f, mu, kappa, y):
    """A kappa near 0 gives log(2 pi), the loss of a uniform guess."""
    close(f(mu, 1e-8, y), np.log(2 * np.pi), tol=1e-6)


@von_mises_nll.edge
def opposite_directions(f):
    """At a kappa of 500, a half turn costs 1000 more than a perfect prediction."""
    mu = np.array([0.5, -1.0])
    close(f(mu, 500.0, mu + np.pi) - f(mu, 500.0, mu), 1000)


von_mises_nll_grad = assignment.exercise(
    "von_mises_nll_grad",
    von_mises,
    points=5,
    uses=["von_mises_nll"],
    hint=[
        "Only the cosine depends on mu. Count the minus signs: descent should turn mu towards y.",
        "There are three minus signs: from the negative log, from the slope of the cosine, and from the inner y - mu. Where mu is a little above y, the gradient must be positive.",
    ],
)
von_mises_nll_grad.example([2, 3], 2, [1, -3], gives=[0.8415, -0.2794], tol=1e-4)
von_mises_nll_grad.gradient(of="von_mises_nll")

multi_output_nll = assignment.exercise(
    "multi_output_nll",
    three_targets,
    points=6,
    uses=["gaussian_nll", "heteroscedastic_nll", "bernoulli_nll", "poisson_nll"],
    hint=[
        "Independent probabilities multiply, and you have a loss for each column. Check the dtypes.",
        "The logarithm turns that product into a sum of your three losses. The Gaussian has a sigma of 1. Pass the logits and log rates on as they are, and convert the counts to integers.",
    ],
)
multi_output_nll.example([[1, 2, -1], [2, 1, 1]], [[2, 1, 1], [6, 0, 3]], gives=7.328, tol=1e-4)

point_estimates = assignment.exercise(
    "point_estimates",
    three_outputs,
    points=5,
    hint=[
        "Each column has its own rule. Which columns hold a parameter only after a transformation?",
        "Column 0 stays as it is. Column 1 depends only on the sign of the logit. For column 2, undo the logarithm before you round down.",
    ],
)
point_estimates.example([[1.5, -2, 1], [-0.3, 0.2, -1]], gives=[[1.5, 0, 2], [-0.3, 1, 0]])


@point_estimates.edge
def even_odds_give_one(f):
    """A logit of exactly 0 gives 1."""
    close(f(np.array([[0.5, 0.0, 0.5], [0.5, -0.001, 0.5]]))[:, 1], [1, 0])


@point_estimates.edge
def very_large_rates(f):
    """A rate near exp(20) is rounded down exactly."""
    outputs = np.array([[0.5, 1.0, np.log(480_000_001.5)], [0.5, 1.0, np.log(70_000.5)]])
    close(f(outputs)[:, 2], [480_000_001, 70_000], tol=1e-10)


entropy = assignment.exercise(
    "entropy",
    distribution,
    points=5,
    uses=["log_likelihood"],
    hint=[
        "In floating point, 0 * log(0) is nan. Can you leave those terms out before multiplying?",
        "A boolean mask can pick the positive probabilities before you take their logs. The result is a sum, not a mean.",
    ],
)
entropy.example([0.6, 0.3, 0.1], gives=0.8979, tol=1e-4)


@entropy.sanity
def uniform_gives_log_k(f, q):
    """The uniform distribution has entropy log K."""
    close(f(np.full_like(q, 1 / len(q))), np.log(len(q)))


@entropy.edge
def impossible_outcomes_add_nothing(f):
    """An outcome with probability 0 adds nothing."""
    close(f(np.array([0.5, 0.0, 0.5])), np.log(2))


kl_divergence = assignment.exercise(
    "kl_divergence",
    two_distributions,
    points=6,
    nonfinite=True,
    uses=["log_likelihood", "entropy"],
    hint=[
        "A zero in q and a zero in p mean different things. Which one may you leave out?",
        "Leave out the outcomes where q is 0, in both arrays. Keep a zero in p: its logarithm gives the infinity that is expected.",
    ],
)
kl_divergence.example([0.6, 0.4], [0.9, 0.1], gives=0.3112, tol=1e-4)


@kl_divergence.property
def zero_from_itself(f, q):
    """The divergence is 0 where p equals q."""
    close(f(q, q.copy()), 0)


@kl_divergence.edge
def zeros_in_q_add_nothing(f):
    """An outcome with q = 0 adds nothing, even where p = 0."""
    close(f(np.array([1.0, 0.0, 0.0]), np.array([0.5, 0.5, 0.0])), np.log(2))
    close(f(np.array([1.0, 0.0]), np.array([0.5, 0.5])), np.log(2))


@kl_divergence.edge
def zeros_in_p_cost_infinity(f):
    """An outcome with p = 0 and q > 0 gives infinity, and a tiny p counts in full."""
    q = np.array([0.5, 0.5])
    close(f(q, np.array([1.0, 0.0])), np.inf)
    close(f(np.array([1.0, 1e-20]), np.array([1.0, 0.0])), np.inf)
    close(f(q, np.array([1.0, 1e-300])), 150 * np.log(10) - np.log(2))
