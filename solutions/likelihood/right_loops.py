"""A right answer in plain loops without numpy, with lists for arrays and renamed parameters."""

import math


def average(terms):
    terms = list(terms)
    return sum(terms) / len(terms)


def log(value):
    return math.log(value) if value > 0 else -math.inf


def log_likelihood(chances):
    total = 0.0
    for chance in reversed(chances):
        total += log(chance)
    return total


def surprise(centre, width, value):
    return 0.5 * ((value - centre) / width) ** 2 + math.log(width * math.sqrt(math.tau))


def gaussian_nll(centres, width, values):
    return average(surprise(centre, width, value) for centre, value in zip(centres, values))


def gaussian_nll_grad(centres, width, values):
    by_centre, by_width = [], 0.0
    for centre, value in zip(centres, values):
        z = (value - centre) / width
        by_centre.append(-z / (width * len(values)))
        by_width += (1 - z * z) / (width * len(values))
    return [by_centre, by_width]


def variance_mle(centres, values):
    return math.dist(centres, values) ** 2 / len(values)


def heteroscedastic_nll(rows, values):
    return average(surprise(m, math.exp(s / 2), value) for (m, s), value in zip(rows, values))


def heteroscedastic_nll_grad(rows, values):
    grad = []
    for (centre, log_variance), value in zip(rows, values):
        width = math.exp(log_variance / 2)
        [by_centre], by_width = gaussian_nll_grad([centre], width, [value])
        grad.append([by_centre / len(values), by_width * width / 2 / len(values)])
    return grad


def bernoulli_nll(scores, labels):
    against = [-score if label else score for score, label in zip(scores, labels)]
    return average(max(t, 0) + math.log(1 + math.exp(-abs(t))) for t in against)


def bernoulli_nll_grad(scores, labels):
    grad = []
    for score, label in zip(scores, labels):
        small = math.exp(-abs(score))
        grad.append(((1 if score >= 0 else small) / (1 + small) - label) / len(labels))
    return grad


def categorical_nll(rows, labels):
    return average(-log(row[label]) for row, label in zip(rows, labels))


def poisson_nll(log_means, counts):
    total = 0.0
    for log_mean, count in zip(log_means, counts):
        total += math.exp(log_mean)
        for k in range(1, count + 1):
            total += math.log(k) - log_mean
    return total / len(counts)


def poisson_nll_grad(log_means, counts):
    return [(math.e**t - count) / len(counts) for t, count in zip(log_means, counts)]


def bessel(x):
    total, term, k = 0.0, 1.0, 0
    while total + term != total:
        total += term
        k += 1
        term *= (x / (2 * k)) ** 2
    return total


def von_mises_nll(directions, focus, angles):
    gaps = (
        math.remainder(angle - direction, math.tau) for direction, angle in zip(directions, angles)
    )
    return math.log(math.tau) + math.log(bessel(focus)) - average(focus * math.cos(g) for g in gaps)


def von_mises_nll_grad(directions, focus, angles):
    return [
        -focus * math.sin((angle - direction) % math.tau) / len(angles)
        for direction, angle in zip(directions, angles)
    ]


def multi_output_nll(rows, truths):
    return average(
        surprise(row[0], 1, real)
        + bernoulli_nll([row[1]], [label])
        + math.exp(row[2])
        - count * row[2]
        + math.log(math.factorial(int(count)))
        for row, (real, label, count) in zip(rows, truths)
    )


def point_estimates(rows):
    return [(mean, 0 if score < 0 else 1, int(math.exp(t))) for mean, score, t in rows]


def entropy(chances):
    return sum(chance * math.log(1 / chance) for chance in chances if chance)


def kl_divergence(truth, model):
    return sum(t * (log(t) - log(m)) for t, m in zip(truth, model) if t)
