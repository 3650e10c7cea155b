"""A right answer in plain loops, with lists for arrays and tuples, and renamed parameters."""

import math


def mapped(function, *tables):
    if isinstance(tables[0], float):
        return function(*map(float, tables))
    return [mapped(function, *items) for items in zip(*tables)]


def direction(w):
    return (w > 0) - (w < 0)


def l2_penalty(weights, strength):
    return math.fsum(strength * w * w for w in weights.flat) / 2


def l2_penalty_grad(weights, strength):
    return mapped(lambda w: w * strength, weights)


def l1_penalty(weights, strength):
    return sum(strength * abs(w) for w in weights.flat)


def l1_penalty_grad(weights, strength):
    return mapped(lambda w: direction(w) * strength, weights)


def elastic_net_penalty(weights, strength, mix):
    return strength * sum(mix * abs(w) + (1 - mix) * w * w / 2 for w in weights.flat)


def elastic_net_penalty_grad(weights, strength, mix):
    return mapped(lambda w: strength * (w + mix * (direction(w) - w)), weights)


def max_norm_penalty(weights, strength):
    return strength * max(abs(w) for w in weights.flat)


def max_norm_penalty_grad(weights, strength):
    top = max_norm_penalty(weights, 1)
    ties = sum(abs(w) == top for w in weights.flat)
    return mapped(lambda w: direction(w) * strength / ties if abs(w) == top else 0, weights)


def max_norm_project(weights, limit):
    lengths = [math.hypot(*column) for column in weights.T]
    return [[w / n * limit if n > limit else w for w, n in zip(row, lengths)] for row in weights]


def weight_decay_step(weights, slopes, rate, strength):
    return mapped(lambda w, slope: w - rate * (slope + strength * w), weights, slopes)


def gaussian_prior_nll(weights, std):
    return sum((w / std) ** 2 / 2 + math.log(std * math.sqrt(math.tau)) for w in weights.flat)


def dropout(values, chance, generator, train=True):
    def factor(_):
        if not train:
            return 1.0
        return 1 / (1 - chance) if generator.uniform() < 1 - chance else 0.0

    mask = mapped(factor, values)
    return [dropout_grad(values, mask), mask]


def dropout_grad(upstream, factors):
    return mapped(lambda slope, factor: slope * factor, upstream, factors)


def moments(column):
    """Welford's running mean and variance."""
    mean = squares = 0.0
    for count, value in enumerate(column, 1):
        change = value - mean
        mean += change / count
        squares += change * (value - mean)
    return mean, squares / len(column)


def batch_norm(data, scales, shifts, epsilon=1e-5):
    columns = []
    for column, scale, shift in zip(data.T.tolist(), scales, shifts):
        mean, variance = moments(column)
        columns.append([(v - mean) * (variance + epsilon) ** -0.5 * scale + shift for v in column])
    return list(zip(*columns))


def batch_norm_grad(upstream, data, scales, epsilon=1e-5):
    columns, dscales, dshifts, n = [], [], [], len(data)
    for slopes, column, scale in zip(upstream.T.tolist(), data.T.tolist(), scales):
        mean, variance = moments(column)
        centred = [value - mean for value in column]
        inverse = (variance + epsilon) ** -0.5
        dvariance = sum(-0.5 * s * scale * c * inverse**3 for s, c in zip(slopes, centred))
        dmean = -sum(slopes) * scale * inverse - 2 * dvariance * sum(centred) / n
        columns.append(
            [s * scale * inverse + (2 * dvariance * c + dmean) / n for s, c in zip(slopes, centred)]
        )
        dscales.append(sum(s * c * inverse for s, c in zip(slopes, centred)))
        dshifts.append(sum(slopes))
    return [list(zip(*columns)), dscales, dshifts]


def stochastic_depth(data, branch, chance, generator, train=True):
    rows = []
    for row, extra in zip(data.tolist(), branch.tolist()):
        if not train:
            rows.append([a + b for a, b in zip(row, extra)])
        elif generator.random() > 1 - chance:
            rows.append(row)
        else:
            rows.append([a + b / (1 - chance) for a, b in zip(row, extra)])
    return rows
