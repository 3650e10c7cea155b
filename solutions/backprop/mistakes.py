"""Known mistakes in `backprop`."""

import numpy as np

from grader.author import mistake

from . import reference

CLAMPS = {
    "eps": [1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15, 2.0**-52, 1e-16],
    "clip": [True, False],
}
LAYERS = {"layer": ["1", "2"]}


@mistake("affine", "The bias is missing from your output.")
def no_bias(x, W, b):
    return x @ W


@mistake(
    "affine",
    "You treat W as (M, D), as PyTorch stores it. Here it is (D, M), with a row for each input.",
)
def weights_transposed(x, W, b):
    return x @ W.T + b


@mistake(
    "affine",
    "You put W on the left, as texts do when their samples are columns. Here the samples are rows.",
)
def weights_first(x, W, b):
    return W @ x + b


@mistake("affine", "You multiply x and W element by element. The layer needs a matrix product.")
def elementwise(x, W, b):
    return x * W + b


@mistake(
    "affine", "You add one bias to each row. There is one for each output, and so for each column."
)
def bias_by_row(x, W, b):
    return x @ W + b[:, None]


@mistake("affine", "You apply a ReLU as well. That is a separate layer.")
def with_activation(x, W, b):
    return reference.relu(x @ W + b)


@mistake(
    "affine_grad",
    "Your db is a mean over the samples. Every sample uses the same bias, so their gradients add up.",
)
def bias_averaged(dout, x, W):
    return dout @ W.T, x.T @ dout, dout.mean(axis=0)


@mistake(
    "affine_grad",
    "You divide dW and db by N, as some texts do. Here any 1/N of the loss is already inside dout.",
)
def parameters_averaged(dout, x, W):
    return dout @ W.T, x.T @ dout / len(x), dout.mean(axis=0)


@mistake(
    "affine_grad",
    "Your db adds up each row of dout. It needs one number for each output, summed over the samples.",
)
def bias_along_outputs(dout, x, W):
    return dout @ W.T, x.T @ dout, dout.sum(axis=1)


@mistake("affine_grad", "Your db is the sum of all of dout. Each output has a bias of its own.")
def one_bias(dout, x, W):
    return dout @ W.T, x.T @ dout, dout.sum()


@mistake(
    "affine_grad",
    "Your db is dout itself, with a row for each sample. The samples share one bias, so combine their rows.",
)
def bias_unreduced(dout, x, W):
    return dout @ W.T, x.T @ dout, dout


@mistake("affine_grad", "Your dW is transposed. It must have the shape of W, which is (D, M).")
def weight_gradient_transposed(dout, x, W):
    return dout @ W.T, dout.T @ x, dout.sum(axis=0)


@mistake(
    "affine_grad",
    "Your dx uses W as the forward pass does. In the backward pass, W must turn M values into D values.",
)
def weights_not_turned(dout, x, W):
    return dout @ W, x.T @ dout, dout.sum(axis=0)


@mistake(
    "relu", "You return 1 where x is positive, which is the slope of ReLU. Its value there is x."
)
def step_function(x):
    return (x > 0).astype(float)


@mistake("relu", "You flip the negative values. ReLU sets them to 0.")
def absolute(x):
    return np.abs(x)


@mistake(
    "relu", "You keep the negative values and drop the positive ones. It should be the opposite."
)
def negative_half(x):
    return np.minimum(0, x)


@mistake(
    "relu",
    "You take the largest value along axis 0: the second argument of np.max is an axis. Compare each element with 0.",
)
def largest_along_axis(x):
    return np.max(x, 0)


@mistake(
    "relu", "You limit how large the output can be. ReLU has no upper limit.", vary={"cap": [1, 6]}
)
def capped(x, *, cap=1):
    return np.clip(x, 0, cap)


@mistake(
    "relu",
    "You keep negative values, made smaller: that is a leaky ReLU. Here they become 0.",
    vary={"leak": [0.01, 0.1, 0.2]},
)
def leaky(x, *, leak=0.01):
    return np.maximum(leak * x, x)


@mistake(
    "relu_grad",
    "Where x is exactly 0 you let some gradient through. The docstring sets the slope there to 0.",
    vary={"slope": [1, 0.5]},
)
def open_at_zero(dout, x, *, slope=1):
    return dout * np.heaviside(x, slope)


@mistake("relu_grad", "You return the slope of ReLU alone. The chain rule multiplies it by `dout`.")
def slope_alone(dout, x):
    return (x > 0).astype(float)


@mistake(
    "relu_grad",
    "You keep the places where `dout` is positive. The sign of `x` decides what passes.",
)
def masked_by_upstream(dout, x):
    return reference.relu(dout)


@mistake(
    "relu_grad",
    "You block negative values of `dout` too. Where x is positive, a gradient of either sign passes.",
)
def masked_by_both(dout, x):
    return reference.relu(dout) * (x > 0)


@mistake("relu_grad", "You multiply `dout` by the output of ReLU. The chain rule uses its slope.")
def times_output(dout, x):
    return dout * reference.relu(x)


@mistake("relu_grad", "You give negative inputs a slope of -1, as |x| has. ReLU is flat there.")
def slope_of_absolute(dout, x):
    return dout * np.sign(x)


@mistake("relu_grad", "You divide by x, which is 0/0 where x is 0. The slope there is 0.")
def divided_by_input(dout, x):
    return dout * reference.relu(x) / x


def forward(params, X):
    before = X @ params["W1"] + params["b1"]
    return before, reference.relu(before) @ params["W2"] + params["b2"]


def network(params, X, y, lam, head=None, gate=None):
    """The reference, with another `head` for the loss of the scores or another `gate` for ReLU."""
    before, scores = forward(params, X)
    loss, dscores = (head or reference._softmax_loss)(scores, y)
    dhidden, dW2, db2 = reference.affine_grad(dscores, reference.relu(before), params["W2"])
    _, dW1, db1 = reference.affine_grad(
        (gate or reference.relu_grad)(dhidden, before), X, params["W1"]
    )
    return penalised((loss, {"W1": dW1, "b1": db1, "W2": dW2, "b2": db2}), params, lam, lam)


def penalised(result, params, in_loss, in_gradient, names=("W1", "W2")):
    loss, grads = result
    loss = loss + in_loss / 2 * sum(np.sum(params[name] ** 2) for name in names)
    return loss, grads | {name: grads[name] + in_gradient * params[name] for name in names}


@mistake(
    "two_layer_loss",
    "You use lam * sum(W**2), as some texts do. This course's penalty has a factor of 1/2.",
)
def penalty_without_half(params, X, y, lam):
    return network(params, X, y, 2 * lam)


@mistake(
    "two_layer_loss",
    "You divide the penalty by N, as some texts do. Here only the data loss is a mean.",
    vary={"factor": [1, 2]},
)
def penalty_per_sample(params, X, y, lam, *, factor=1):
    return network(params, X, y, factor * lam / len(y))


@mistake(
    "two_layer_loss", "The penalty is in your loss but missing from the gradients of W1 and W2."
)
def gradient_unpenalised(params, X, y, lam):
    return penalised(network(params, X, y, 0), params, lam, 0)


@mistake("two_layer_loss", "The penalty is in your gradients but missing from the loss.")
def loss_unpenalised(params, X, y, lam):
    return penalised(network(params, X, y, 0), params, 0, lam)


@mistake(
    "two_layer_loss",
    "The penalty's factor differs between your loss and your gradients. The derivative of W**2 / 2 is W.",
    vary={"factors": [(1, 2), (2, 1), (1, 0.5)]},
)
def unequal_factors(params, X, y, lam, *, factors=(1, 2)):
    return penalised(network(params, X, y, 0), params, factors[0] * lam, factors[1] * lam)


@mistake(
    "two_layer_loss",
    "Your penalty leaves out one of the matrices, in the loss or in its gradient. It covers both W1 and W2.",
    vary={**LAYERS, "lost": [(1, 1), (0, 1), (1, 0)]},
)
def one_matrix_unpenalised(params, X, y, lam, *, layer="1", lost=(1, 1)):
    result = network(params, X, y, lam)
    return penalised(result, params, -lost[0] * lam, -lost[1] * lam, ["W" + layer])


@mistake(
    "two_layer_loss",
    "You penalise the biases too. The penalty covers only W1 and W2.",
    vary={"where": [(1, 1), (0, 1), (1, 0)]},
)
def biases_penalised(params, X, y, lam, *, where=(1, 1)):
    result = network(params, X, y, lam)
    return penalised(result, params, where[0] * lam, where[1] * lam, ["b1", "b2"])


@mistake(
    "two_layer_loss",
    "The data part of your gradients is N times too large (N = {N} here). The loss is a mean.",
)
def gradients_summed(params, X, y, lam):
    loss, grads = network(params, X, y, 0)
    return penalised((loss, {name: len(y) * grads[name] for name in grads}), params, lam, lam)


@mistake(
    "two_layer_loss",
    "You add up the samples' losses. The data loss is their mean (N = {N} here).",
    vary={"also_grads": [True, False]},
)
def losses_summed(params, X, y, lam, *, also_grads=True):
    loss, grads = (gradients_summed if also_grads else network)(params, X, y, 0)
    return penalised((loss * len(y), grads), params, lam, lam)


@mistake(
    "two_layer_loss",
    "The data part of your gradients is N times too small (N = {N} here). Divide by N only once.",
)
def averaged_twice(params, X, y, lam):
    loss, grads = network(params, X, y, 0)
    return penalised((loss, {name: grads[name] / len(y) for name in grads}), params, lam, lam)


@mistake(
    "two_layer_loss",
    "In your backward pass, units with a negative input still get a gradient. Is the step for the ReLU missing, or is its mask always true?",
)
def relu_skipped(params, X, y, lam):
    return network(params, X, y, lam, gate=lambda dout, x: dout)


@mistake(
    "two_layer_loss",
    "Your backward pass applies a ReLU to the gradient itself. The sign of the layer's input decides what passes.",
)
def relu_of_gradient(params, X, y, lam):
    return network(params, X, y, lam, gate=masked_by_upstream)


@mistake(
    "two_layer_loss",
    "Your backward pass multiplies by the output of ReLU. The chain rule uses its slope.",
)
def relu_value_as_slope(params, X, y, lam):
    return network(params, X, y, lam, gate=times_output)


@mistake(
    "two_layer_loss",
    "A hidden unit whose input is exactly 0 lets gradient through. The docstring sets the slope there to 0.",
    vary={"slope": [1, 0.5]},
)
def unit_open_at_zero(params, X, y, lam, *, slope=1):
    return network(params, X, y, lam, gate=lambda dout, x: open_at_zero(dout, x, slope=slope))


@mistake(
    "two_layer_loss",
    "Your gradient for W2 uses the hidden values from before the ReLU. The input of the second layer is the values after the ReLU.",
)
def wrong_cache(params, X, y, lam):
    loss, grads = network(params, X, y, lam)
    before, scores = forward(params, X)
    return loss, grads | {
        "W2": before.T @ reference._softmax_loss(scores, y)[1] + lam * params["W2"]
    }


@mistake(
    "two_layer_loss",
    "Your gradient for b1 does not pass back through the ReLU. It must, as the gradient for W1 does.",
)
def bias_skips_relu(params, X, y, lam):
    loss, grads = network(params, X, y, lam)
    return loss, grads | {"b1": relu_skipped(params, X, y, lam)[1]["b1"]}


@mistake(
    "two_layer_loss",
    "Your gradients for b1 and b2 are N times too small (N = {N} here). A bias's gradient is a sum over the samples.",
)
def biases_averaged(params, X, y, lam):
    loss, grads = network(params, X, y, lam)
    return loss, grads | {name: grads[name] / len(y) for name in ("b1", "b2")}


@mistake(
    "two_layer_loss",
    "You apply a ReLU to the scores too. They go straight to the softmax.",
    vary={"gated": [True, False]},
)
def relu_on_scores(params, X, y, lam, *, gated=True):
    def head(scores, y):
        loss, dscores = reference._softmax_loss(reference.relu(scores), y)
        return loss, reference.relu_grad(dscores, scores) if gated else dscores

    return network(params, X, y, lam, head)


@mistake(
    "two_layer_loss", "Your keys are dW1, db1, dW2 and db2. grads has the same keys as params."
)
def keys_with_d(params, X, y, lam):
    loss, grads = network(params, X, y, lam)
    return loss, {"d" + name: grads[name] for name in grads}


@mistake(
    "two_layer_loss",
    "You take the number of classes from the largest label, but a class may be absent. The scores tell you C.",
)
def classes_from_labels(params, X, y, lam):
    def head(scores, y):
        loss, dscores = reference._softmax_loss(scores, y)
        p = len(y) * dscores + np.eye(scores.shape[1])[y]
        return loss, (p - np.eye(y.max() + 1)[y]) / len(y)

    return network(params, X, y, lam, head)


def softmax_head(scores, y, shift, log=None):
    """`log` is applied to the probabilities. Without it, the quotient's log is taken on paper."""
    raised, true = np.exp(scores - shift), np.eye(scores.shape[1])[y]
    total = raised.sum(axis=1, keepdims=True)
    logs = log(raised / total) if log else scores - shift - np.log(total)
    return -logs[true == 1].mean(), (raised / total - true) / len(y)


def row_tops(scores):
    return scores.max(axis=1, keepdims=True)


@mistake(
    "two_layer_loss",
    "Your result is right on ordinary scores, but exp overflows or underflows on large ones. "
    "Adding a constant to a row changes nothing, so you can shift each row first.",
    vary={"log": [np.log, None]},
)
def unshifted(params, X, y, lam, *, log=np.log):
    return network(params, X, y, lam, lambda s, y: softmax_head(s, y, 0, log))


@mistake(
    "two_layer_loss",
    "You shift by the largest score of the whole batch, so a row far below it underflows to 0. "
    "Each row needs its own shift.",
    vary={"log": [np.log, None]},
)
def global_shift(params, X, y, lam, *, log=np.log):
    return network(params, X, y, lam, lambda s, y: softmax_head(s, y, s.max(), log))


@mistake(
    "two_layer_loss",
    "You take the log of a probability that has already underflowed to 0. Work with log-probabilities from start to end.",
    vary={"masked": [False, True]},
)
def log_of_underflow(params, X, y, lam, *, masked=False):
    def log(p):
        # A product with one-hot rows spreads 0 * log(0) from the other classes.
        return np.log(p) + (np.sum(0 * np.log(p)) if masked else 0)

    return network(params, X, y, lam, lambda s, y: softmax_head(s, y, row_tops(s), log))


@mistake(
    "two_layer_loss",
    "You clip the probabilities, or add a small constant, before the log. That avoids infinity, "
    "but the loss is too small for a very wrong prediction. Take the log on paper instead.",
    minor=True,
    vary=CLAMPS,
)
def clamped(params, X, y, lam, *, eps=1e-12, clip=True):
    def log(p):
        return np.log(np.maximum(p, eps) if clip else p + eps)

    return network(params, X, y, lam, lambda s, y: softmax_head(s, y, row_tops(s), log))
