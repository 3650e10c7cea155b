"""A right answer in plain loops, one sample at a time, with lists and renamed parameters."""

import math


def through(row, weights, biases):
    return [b + sum(v * w[m] for v, w in zip(row, weights)) for m, b in enumerate(biases)]


def back_through(slopes, row, weights, dweights, dbiases):
    """Adds one sample's share to the two gradients, and returns the gradient for its row."""
    for m, slope in enumerate(slopes):
        dbiases[m] += slope
        for d, value in enumerate(row):
            dweights[d][m] += value * slope
    return [sum(s * w for s, w in zip(slopes, line)) for line in weights]


def affine(inputs, weights, biases):
    weights, biases = weights.tolist(), biases.tolist()
    return [through(row, weights, biases) for row in inputs.tolist()]


def affine_grad(upstream, inputs, weights):
    weights = weights.tolist()
    dweights, dbiases = [[0.0] * len(line) for line in weights], [0.0] * len(weights[0])
    dinputs = []
    for slopes, row in zip(upstream.tolist(), inputs.tolist()):
        dinputs.append(back_through(slopes, row, weights, dweights, dbiases))
    return [dinputs, dweights, dbiases]


def relu(values):
    if values.ndim > 1:
        return [relu(part) for part in values]
    return [max(value, 0) for value in values]


def relu_grad(upstream, values):
    if values.ndim > 1:
        return [relu_grad(*parts) for parts in zip(upstream, values)]
    return [slope if value > 0 else 0 for slope, value in zip(upstream, values)]


def two_layer_loss(model, data, labels, strength):
    grads = {name: ((strength if "W" in name else 0) * model[name]).tolist() for name in model}
    loss = sum(0.5 * strength * w * w for name in ("W2", "W1") for w in model[name].flat)
    model = {name: value.tolist() for name, value in model.items()}
    for row, label in zip(data.tolist(), labels.tolist()):
        hidden = [max(value, 0) for value in through(row, model["W1"], model["b1"])]
        scores = through(hidden, model["W2"], model["b2"])
        top = max(scores)
        total = math.fsum(math.exp(s - top) for s in scores)
        loss += (top + math.log(total) - scores[label]) / len(labels)
        slopes = [
            (math.exp(s - top) / total - (c == label)) / len(labels) for c, s in enumerate(scores)
        ]
        slopes = back_through(slopes, hidden, model["W2"], grads["W2"], grads["b2"])
        slopes = [slope if value else 0.0 for slope, value in zip(slopes, hidden)]
        back_through(slopes, row, model["W1"], grads["W1"], grads["b1"])
    return [loss, grads]
