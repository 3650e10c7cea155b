"""A right answer in plain loops, with lists for arrays and tuples, and renamed parameters."""

import math

import numpy as np


def each(rule, *arrays):
    """Applies `rule` element by element. Gives a nested list for each value that it returns."""
    rows = [rule(*values) for values in zip(*(np.ravel(array).tolist() for array in arrays))]
    return [np.reshape(column, np.shape(arrays[0])).tolist() for column in zip(*rows)]


def numerical_gradient(function, point, delta=1e-5):
    slopes = []
    for i in range(point.size):
        point.flat[i] += delta
        above = function(point)
        point.flat[i] -= 2 * delta
        slopes.append(0.5 * (above - function(point)) / delta)
        point.flat[i] += delta
    return np.reshape(slopes, point.shape).tolist()


def sgd_step(weights, slopes, rate):
    return each(lambda x, g: [x - g * rate], weights, slopes)[0]


def momentum_step(weights, slopes, speeds, rate, mu=0.9):
    return each(lambda x, g, u: [x - rate * g - rate * mu * u, g + u * mu], weights, slopes, speeds)


def nesterov_step(weights, slopes, speeds, rate, mu=0.9):
    def rule(x, g, u):
        return x - rate * (1 + mu) * g - rate * mu * mu * u, g + u * mu

    return each(rule, weights, slopes, speeds)


def adagrad_step(weights, slopes, squares, rate, tiny=1e-8):
    def rule(x, g, s):
        s += g * g
        return x - rate / (tiny + math.sqrt(s)) * g, s

    return each(rule, weights, slopes, squares)


def rmsprop_step(weights, slopes, squares, rate, rho=0.99, tiny=1e-8):
    def rule(x, g, s):
        s += (1 - rho) * (g * g - s)
        return x - rate / (tiny + math.sqrt(s)) * g, s

    return each(rule, weights, slopes, squares)


def adamw_step(weights, slopes, means, squares, count, rate, wd, b1=0.9, b2=0.999, tiny=1e-8):
    left1 = left2 = 1.0
    for _ in range(count):
        left1, left2 = left1 * b1, left2 * b2

    def rule(x, g, a, s):
        a += (1 - b1) * (g - a)
        s += (1 - b2) * (g * g - s)
        return x - rate * (a / (1 - left1) / (math.sqrt(s / (1 - left2)) + tiny) + wd * x), a, s

    return each(rule, weights, slopes, means, squares)


def adam_step(weights, slopes, means, squares, count, rate, b1=0.9, b2=0.999, tiny=1e-8):
    return adamw_step(weights, slopes, means, squares, count, rate, 0, b1, b2, tiny)


def proximal_l1_step(weights, slopes, rate, strength):
    def rule(x, g):
        x -= rate * g
        return [0 if abs(x) <= rate * strength else x - math.copysign(rate * strength, x)]

    return each(rule, weights, slopes)[0]


def inverse_time_decay(rate, k, count):
    return rate * (k * count + 1) ** -1


def minibatches(count, size, generator):
    left, batches = list(range(count)), []
    while left:
        if not batches or len(batches[-1]) == size:
            batches.append([])
        batches[-1].append(left.pop(int(generator.random() * len(left))))
    return batches


def early_stopping(curve, limit):
    lowest, where, waited = math.inf, None, 0
    for i, value in enumerate(curve.tolist()):
        if value < lowest:
            lowest, where, waited = value, i, 0
        else:
            waited += 1
        if waited >= limit:
            return [where, i]
    return [where, len(curve) - 1]


def gradient_descent(slope_at, weights, rate, count):
    while count > 0:
        weights, count = np.array(sgd_step(weights, slope_at(weights), rate)), count - 1
    return weights.tolist()
