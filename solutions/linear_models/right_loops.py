"""A right answer in plain loops, with lists for arrays, its own solver and renamed parameters."""

import math


def with_one(table):
    return [[1.0, *map(float, row)] for row in table]


def outputs(coef, table):
    coef = [float(c) for c in coef]
    return [math.fsum(c * v for c, v in zip(coef, row)) for row in with_one(table)]


def averaged(slopes, table):
    columns = zip(*with_one(table))
    return [sum(s * v for s, v in zip(slopes, column)) / len(slopes) for column in columns]


def polynomial_features(values, top):
    rows = []
    for value in values.tolist():
        row = [value]
        while len(row) < top:
            row.append(row[-1] * value)
        rows.append(row)
    return rows


def mse_loss(coef, table, targets):
    return sum((t - z) * (t - z) for z, t in zip(outputs(coef, table), targets)) / len(targets)


def mse_loss_grad(coef, table, targets):
    return averaged([-2 * (t - z) for z, t in zip(outputs(coef, table), targets.tolist())], table)


def ridge_loss(coef, table, targets, alpha):
    return mse_loss(coef, table, targets) + sum(0.5 * alpha * c * c for c in coef[1:])


def ridge_loss_grad(coef, table, targets, alpha):
    grad = mse_loss_grad(coef, table, targets)
    for j in range(1, len(coef)):
        grad[j] += alpha * coef[j]
    return grad


def ridge_fit(table, targets, alpha):
    columns = [*zip(*with_one(table)), [float(t) for t in targets]]
    size, scale = len(columns) - 1, 2 / len(targets)
    system = [
        [scale * sum(a * b for a, b in zip(one, other)) for other in columns]
        for one in columns[:size]
    ]
    for j in range(1, size):
        system[j][j] += float(alpha)
    # The matrix is positive definite, so elimination needs no pivoting.
    for j in range(size):
        system[j] = [v / system[j][j] for v in system[j]]
        for i in range(size):
            if i != j:
                system[i] = [a - system[i][j] * b for a, b in zip(system[i], system[j])]
    return [row[-1] for row in system]


def lasso_loss(coef, table, targets, alpha):
    return mse_loss(coef, table, targets) + sum(alpha * abs(c) for c in coef[1:])


def lasso_loss_grad(coef, table, targets, alpha):
    grad = mse_loss_grad(coef, table, targets)
    for j in range(1, len(coef)):
        if coef[j] != 0:
            grad[j] += math.copysign(alpha, coef[j])
    return grad


def elastic_net_loss(coef, table, targets, alpha, mix):
    penalty = sum(mix * abs(c) + (1 - mix) * c * c / 2 for c in coef[1:])
    return mse_loss(coef, table, targets) + alpha * penalty


def elastic_net_loss_grad(coef, table, targets, alpha, mix):
    grad = lasso_loss_grad(coef, table, targets, alpha * mix)
    for j in range(1, len(coef)):
        grad[j] += alpha * (1 - mix) * coef[j]
    return grad


def squash(z):
    return 1 / (1 + math.exp(-z)) if z >= 0 else math.exp(z) / (1 + math.exp(z))


def sigmoid(values):
    if values.ndim > 1:
        return [sigmoid(part) for part in values]
    return [squash(z) for z in values.tolist()]


def logistic_loss(coef, table, labels):
    total = 0.0
    for z, label in zip(outputs(coef, table), labels):
        against = -z if label == 1 else z
        total += max(against, 0) + math.log(1 + math.exp(-abs(z)))
    return total / len(labels)


def logistic_loss_grad(coef, table, labels):
    pairs = zip(outputs(coef, table), labels)
    return averaged([-squash(-z) if label else squash(z) for z, label in pairs], table)


def logistic_predict(coef, table):
    return [1 if squash(z) >= 0.5 else 0 for z in outputs(coef, table)]


def log_chances(coefs, table):
    rows = []
    for scores in zip(*(outputs(column, table) for column in coefs.T)):
        top = max(scores)
        total = top + math.log(sum(math.exp(s - top) for s in scores))
        rows.append([s - total for s in scores])
    return rows


def softmax_regression_loss(coefs, table, labels, alpha):
    loss = sum(-row[label] for row, label in zip(log_chances(coefs, table), labels)) / len(labels)
    return loss + alpha * sum(c * c for c in coefs[1:].flat) / 2


def softmax_regression_loss_grad(coefs, table, labels, alpha):
    grad = [[alpha * c if j else 0.0 for c in row] for j, row in enumerate(coefs.tolist())]
    for features, logs, label in zip(with_one(table), log_chances(coefs, table), labels.tolist()):
        for c, log in enumerate(logs):
            slope = (math.exp(log) - (c == label)) / len(labels)
            for j, feature in enumerate(features):
                grad[j][c] += slope * feature
    return grad


def cross_validate_ridge(table, targets, alphas, folds):
    table, targets = table.tolist(), targets.tolist()
    results = []
    for alpha in alphas:
        total, start = 0.0, 0
        for fold in range(folds):
            stop = start + len(targets) // folds + (fold < len(targets) % folds)
            coef = ridge_fit(table[:start] + table[stop:], targets[:start] + targets[stop:], alpha)
            total += mse_loss(coef, table[start:stop], targets[start:stop])
            start = stop
        results.append(total / folds)
    return results
