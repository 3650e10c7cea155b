"""A right answer in plain loops, with lists for arrays and tuples, and renamed parameters."""

import math


def log_softmax(table):
    rows = []
    for row in table.tolist():
        top = max(row)
        total = math.log(math.fsum(math.exp(s - top) for s in row))
        rows.append([s - top - total for s in row])
    return rows


def softmax(table):
    return [[math.exp(value) for value in row] for row in log_softmax(table)]


def one_hot(labels, count):
    return [[int(j == label) for j in range(count)] for label in labels]


def predict(table):
    return [row.index(max(row)) for row in table.tolist()]


def cross_entropy(p, t):
    total = 0.0
    for p_row, t_row in zip(p, t):
        for chance, weight in zip(p_row, t_row):
            if weight > 0:
                total += -weight * math.log(chance) if chance > 0 else math.inf
    return total / len(p)


def softmax_loss(table, labels):
    return sum(-row[label] for row, label in zip(log_softmax(table), labels)) / len(labels)


def softmax_loss_grad(table, labels):
    return [
        [(p - (j == label)) / len(labels) for j, p in enumerate(row)]
        for row, label in zip(softmax(table), labels.tolist())
    ]


def svm_loss(table, labels, delta=1.0):
    total = 0
    for row, label in zip(table, labels):
        for j, score in enumerate(row):
            if j != label:
                total += max(0, delta - (row[label] - score))
    return total / len(labels)


def svm_loss_grad(table, labels, delta=1.0):
    grad = [[0.0] * len(row) for row in table]
    for i, label in enumerate(labels):
        for j, score in enumerate(table[i]):
            if j != label and score + delta >= table[i, label]:
                grad[i][j] += 1 / len(labels)
                grad[i][label] -= 1 / len(labels)
    return grad


def through_weights(loss, slopes, weights, data, strength):
    grad = (strength * weights).tolist()
    for features, row in zip(data.tolist(), slopes):
        for k, feature in enumerate(features):
            for j, slope in enumerate(row):
                grad[k][j] += feature * slope
    return [loss + 0.5 * strength * sum(w * w for w in weights.flat), grad]


def linear_softmax_loss(weights, data, labels, strength):
    table = data.dot(weights)
    loss, slopes = softmax_loss(table, labels), softmax_loss_grad(table, labels)
    return through_weights(loss, slopes, weights, data, strength)


def linear_svm_loss(weights, data, labels, strength):
    table = data.dot(weights)
    loss, slopes = svm_loss(table, labels), svm_loss_grad(table, labels)
    return through_weights(loss, slopes, weights, data, strength)
