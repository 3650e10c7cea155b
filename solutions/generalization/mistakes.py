"""Known mistakes in `generalization`."""

import numpy as np

from grader.author import mistake

from . import reference

SMALL = {"eps": [1e-8, 1e-5, 1e-6, 1e-7, 1e-9, 1e-10, 1e-12, 1e-15]}


def _sets(X, y, *parts):
    return tuple(array[part] for part in parts for array in (X, y))


def _pieces(order, n_val, n_test):
    return np.split(order, [len(order) - n_val - n_test, len(order) - n_test])


@mistake("split_data", "You do not use `order`, so your sets are not shuffled.")
def unshuffled(X, y, order, n_val, n_test):
    return reference.split_data(X, y, np.arange(len(y)), n_val, n_test)


@mistake("split_data", "You shuffle X but not y, so the samples lose their own targets.")
def targets_unshuffled(X, y, order, n_val, n_test):
    return reference.split_data(X[order], y, np.arange(len(y)), n_val, n_test)


@mistake("split_data", "Your validation set has `n_test` rows, and your test set has `n_val`.")
def sizes_swapped(X, y, order, n_val, n_test):
    return reference.split_data(X, y, order, n_test, n_val)


@mistake(
    "split_data",
    "You take the validation and test rows from the start of `order`. The training rows come first.",
)
def training_last(X, y, order, n_val, n_test):
    val, test, train = np.split(order, [n_val, n_val + n_test])
    return _sets(X, y, train, val, test)


@mistake(
    "split_data",
    "Your training set also holds the validation rows. No row may be in two sets.",
)
def validation_in_training(X, y, order, n_val, n_test):
    return _sets(X, y, order[:-n_test], *_pieces(order, n_val, n_test)[1:])


@mistake(
    "split_data",
    "You choose the right rows, but do not keep them in the order that `order` gives.",
)
def sorted_rows(X, y, order, n_val, n_test):
    return _sets(X, y, *map(np.sort, _pieces(order, n_val, n_test)))


@mistake(
    "split_data",
    "You return the three parts of X and then those of y, as scikit-learn does. Here each X is followed by its y.",
)
def all_x_first(X, y, order, n_val, n_test):
    sets = reference.split_data(X, y, order, n_val, n_test)
    return sets[::2] + sets[1::2]


@mistake(
    "polynomial_predict",
    "You read theta from the highest power down, as `np.polyval` does. Here the bias comes first.",
)
def highest_power_first(theta, x):
    return np.polyval(theta, x)


@mistake("polynomial_predict", "Your result leaves out the bias, theta[0].")
def no_bias(theta, x):
    return reference.polynomial_predict(theta, x) - theta[0]


@mistake("polynomial_predict", "Each of your powers is too high by 1. The bias multiplies x**0.")
def powers_from_one(theta, x):
    return x * reference.polynomial_predict(theta, x)


@mistake("polynomial_predict", "The highest power is missing. A range stops before its end.")
def last_power_missing(theta, x):
    return reference.polynomial_predict(theta[:-1], x)


@mistake(
    "polynomial_fit",
    "You minimise the sum of squared errors plus lam * sum(w**2), as many texts do. This loss has a mean and a 1/2.",
)
def textbook_fit(x, y, degree, lam):
    return reference.polynomial_fit(x, y, degree, 2 * lam / len(y))


@mistake(
    "polynomial_fit",
    "Your penalty is twice as strong as it should be. It has a 1/2, and the squared error does not.",
)
def fit_without_half(x, y, degree, lam):
    return reference.polynomial_fit(x, y, degree, 2 * lam)


@mistake(
    "polynomial_fit",
    "Your penalty is N times too weak (N = {N} here). The error is a mean, so N appears in the equations.",
)
def fit_without_n(x, y, degree, lam):
    return reference.polynomial_fit(x, y, degree, lam / len(y))


def _all_penalised(x, y, degree, strength):
    A = np.vander(x, degree + 1, increasing=True)
    return np.linalg.solve(A.T @ A + strength * np.eye(degree + 1), A.T @ y)


@mistake("polynomial_fit", "You penalise the bias too. The penalty covers only theta[1:].")
def bias_penalised(x, y, degree, lam):
    return _all_penalised(x, y, degree, len(y) * lam / 2)


@mistake(
    "polynomial_fit",
    "You use the textbook formula unchanged. It penalises the bias too, and its loss has no mean and no 1/2.",
)
def textbook_fit_bias_penalised(x, y, degree, lam):
    return _all_penalised(x, y, degree, lam)


@mistake(
    "polynomial_fit",
    "Your theta starts with the highest power, as with `np.vander` or `np.polyfit`. Here the bias comes first.",
)
def fit_reversed(x, y, degree, lam):
    return reference.polynomial_fit(x, y, degree, lam)[::-1]


@mistake(
    "polynomial_fit", "Your polynomial's degree is too low by 1. theta has degree + 1 elements."
)
def degree_too_low(x, y, degree, lam):
    return reference.polynomial_fit(x, y, degree - 1, lam)


def _errors(fitted_to, scored_on, degree, lams):
    fits = [reference.polynomial_fit(*fitted_to, degree, lam) for lam in lams]
    x, y = scored_on
    return np.array([np.mean((reference.polynomial_predict(t, x) - y) ** 2) for t in fits])


@mistake(
    "validation_curve",
    "You fit again on the validation set. Its error must come from the fit to the training set.",
)
def fitted_to_validation(x_train, y_train, x_val, y_val, degree, lams):
    return tuple(_errors(s, s, degree, lams) for s in ((x_train, y_train), (x_val, y_val)))


@mistake(
    "validation_curve",
    "You fit on both sets together, so the validation error is too hopeful. Fit on the training set alone.",
)
def fitted_to_both(x_train, y_train, x_val, y_val, degree, lams):
    both = np.append(x_train, x_val), np.append(y_train, y_val)
    return tuple(_errors(both, s, degree, lams) for s in ((x_train, y_train), (x_val, y_val)))


@mistake(
    "validation_curve",
    "Your errors include the penalty. Use the penalty for the fit, and only the squared error for its score.",
)
def scored_with_penalty(x_train, y_train, x_val, y_val, degree, lams):
    fits = np.array([reference.polynomial_fit(x_train, y_train, degree, lam) for lam in lams])
    errors = reference.validation_curve(x_train, y_train, x_val, y_val, degree, lams)
    return tuple(each + lams / 2 * np.sum(fits[:, 1:] ** 2, axis=1) for each in errors)


@mistake("validation_curve", "You add up the squared errors of each set. Take their mean.")
def errors_summed(x_train, y_train, x_val, y_val, degree, lams):
    train, val = reference.validation_curve(x_train, y_train, x_val, y_val, degree, lams)
    return train * len(y_train), val * len(y_val)


@mistake(
    "validation_curve", "You return the root of each mean squared error. Do not take the root."
)
def root_errors(x_train, y_train, x_val, y_val, degree, lams):
    return tuple(np.sqrt(reference.validation_curve(x_train, y_train, x_val, y_val, degree, lams)))


@mistake(
    "validation_curve",
    "You divide the validation set's squared errors by the size of the training set. Each set has its own size.",
)
def one_size(x_train, y_train, x_val, y_val, degree, lams):
    train, val = reference.validation_curve(x_train, y_train, x_val, y_val, degree, lams)
    return train, val * len(y_val) / len(y_train)


@mistake(
    "bias_variance",
    "Your squared bias is the whole mean squared error. Take the mean over the models before you square.",
)
def error_as_bias(predictions, truth):
    both = reference.bias_variance(predictions, truth)
    return sum(both), both[1]


@mistake(
    "bias_variance",
    "You take the mean over the points before you square, so biases of opposite sign cancel.",
)
def biases_cancel(predictions, truth):
    return np.mean(predictions - truth) ** 2, reference.bias_variance(predictions, truth)[1]


@mistake(
    "bias_variance",
    "Your variance divides by M - 1. Here it divides by M, so that the two parts add up to the error.",
)
def unbiased_variance(predictions, truth):
    return reference.bias_variance(predictions, truth)[0], predictions.var(axis=0, ddof=1).mean()


@mistake(
    "bias_variance",
    "Your variance is that of all the predictions together. Find it at each point, across the models.",
)
def one_variance(predictions, truth):
    return reference.bias_variance(predictions, truth)[0], predictions.var()


@mistake(
    "bias_variance",
    "Your variance is taken across the points of each model. The models lie along axis 0.",
)
def variance_across_points(predictions, truth):
    return reference.bias_variance(predictions, truth)[0], predictions.var(axis=1).mean()


@mistake(
    "bias_variance",
    "Your variance measures the distance from `truth`. It should measure the distance from the models' mean.",
)
def variance_about_truth(predictions, truth):
    both = reference.bias_variance(predictions, truth)
    return both[0], sum(both)


def _train(grad_fn, val_fn, w, lr, patience, max_steps, slip=""):
    """Returns the best weights, their step, the last weights and the last step."""
    best_w, best_step, waited, step = w, 0, 0, 0
    best = previous = np.inf if slip == "start" else val_fn(w)
    for step in range(1, max_steps + 1):
        w = w - lr * grad_fn(w)
        loss = val_fn(w)
        if loss < (previous if slip == "previous" else best) or (slip == "ties" and loss == best):
            best_w, best_step, best = w, step, loss
            waited *= slip == "no reset"
        else:
            waited += 1
        previous = loss
        if waited == patience:
            break
    return best_w, best_step, w, step


@mistake(
    "train_early_stopping",
    "You return the last weights, not the best. If you did save the best, check that `-=` does not change the saved array too.",
)
def last_weights(*args):
    _, best_step, w, _ = _train(*args)
    return w, best_step


@mistake(
    "train_early_stopping",
    "Your weights are right, but you return the step at which you stopped. The best step is expected.",
)
def last_step(*args):
    best_w, _, _, step = _train(*args)
    return best_w, step


@mistake(
    "train_early_stopping",
    "You never score the starting weights. They are step 0, and a step must improve on their loss.",
)
def start_unscored(*args):
    return _train(*args, slip="start")[:2]


@mistake(
    "train_early_stopping",
    "You compare each loss with the one before it. A new best must be lower than the best so far.",
)
def against_the_last(*args):
    return _train(*args, slip="previous")[:2]


@mistake(
    "train_early_stopping",
    "You count a loss that equals the best as a new best. It must be strictly lower.",
)
def ties_improve(*args):
    return _train(*args, slip="ties")[:2]


@mistake(
    "train_early_stopping",
    "You count all the steps without a new best. The count starts again after each new best.",
)
def count_never_resets(*args):
    return _train(*args, slip="no reset")[:2]


@mistake(
    "train_early_stopping",
    "You wait one step too long. Stop when the best is exactly `patience` steps back.",
)
def too_patient(grad_fn, val_fn, w, lr, patience, max_steps):
    return reference.train_early_stopping(grad_fn, val_fn, w, lr, patience + 1, max_steps)


@mistake(
    "train_early_stopping",
    "You never stop early: your result is the best of all `max_steps` steps. Use `patience`.",
)
def never_stops(grad_fn, val_fn, w, lr, patience, max_steps):
    return reference.train_early_stopping(grad_fn, val_fn, w, lr, max_steps + 1, max_steps)


@mistake(
    "train_early_stopping",
    "You never take step `max_steps`. A range stops before its end.",
)
def one_step_short(grad_fn, val_fn, w, lr, patience, max_steps):
    return reference.train_early_stopping(grad_fn, val_fn, w, lr, patience, max_steps - 1)


@mistake(
    "l2_norm_penalty",
    "You use the squared norm, as ridge does. This penalty is the norm itself, so take the root.",
    vary={"factor": [1, 0.5]},
)
def still_squared(w, lam, *, factor=1):
    return factor * lam * (w @ w)


@mistake(
    "l2_norm_penalty",
    "Your result is the L1 penalty. Take the root after the sum, not of each square.",
)
def root_of_each(w, lam):
    return lam * np.abs(w).sum()


@mistake("l2_norm_penalty", "You have `lam` inside the root. It multiplies the norm.")
def lam_inside(w, lam):
    return reference.l2_norm_penalty(w, np.sqrt(lam))


@mistake("l2_norm_penalty", "You halve the penalty. Only the squared L2 penalty has a 1/2.")
def norm_halved(w, lam):
    return reference.l2_norm_penalty(w, lam / 2)


@mistake(
    "l2_norm_penalty_grad",
    "That is the gradient of the squared penalty of ridge. The chain rule adds a factor for the root.",
    vary={"factor": [1, 2]},
)
def ridge_gradient(w, lam, *, factor=1):
    return factor * lam * w


@mistake(
    "l2_norm_penalty_grad",
    "That is the gradient of the L1 penalty. Here all the weights share one norm.",
)
def lasso_gradient(w, lam):
    return lam * np.sign(w)


@mistake("l2_norm_penalty_grad", "You divide by the sum of squares. The root is missing.")
def divided_by_squares(w, lam):
    return lam * w / ((w @ w) or 1)


@mistake(
    "l2_norm_penalty_grad",
    "Where all of w is 0 you compute 0/0. The docstring asks for a gradient of 0 there.",
)
def zero_over_zero(w, lam):
    return lam * w / np.linalg.norm(w)


@mistake(
    "l2_norm_penalty_grad",
    "You add a small constant to the norm. That avoids 0/0, but small weights lose their true gradient.",
    minor=True,
    vary=SMALL,
)
def padded_norm(w, lam, *, eps=1e-8):
    return lam * w / (np.linalg.norm(w) + eps)


def _path(w, rates, move):
    rows = [w]
    for rate in rates:
        rows.append(rows[-1] - move(rows[-1], rate))
    return np.array(rows)


def _plain_move(grad_fn, l1, l2):
    return lambda w, rate: rate * (grad_fn(w) + l1 * np.sign(w) + l2 * w)


def _rates(lr, steps, decay, first=0):
    return lr / (1 + decay * np.arange(first, first + steps))


@mistake("descent_path", "Your path leaves out the starting weights. They are row 0.")
def start_missing(grad_fn, w, l1, l2, lr, steps, decay=0.0):
    return reference.descent_path(grad_fn, w, l1, l2, lr, steps, decay)[1:]


@mistake(
    "descent_path",
    "Every row of your path holds the last weights. An update with `-=` changes the array that you saved, so save copies.",
)
def one_array(grad_fn, w, l1, l2, lr, steps, decay=0.0):
    return reference.descent_path(grad_fn, w, l1, l2, lr, steps, decay)[[-1] * (steps + 1)]


@mistake("descent_path", "Your rate never falls. Use `decay`.")
def fixed_rate(grad_fn, w, l1, l2, lr, steps, decay=0.0):
    return reference.descent_path(grad_fn, w, l1, l2, lr, steps)


@mistake("descent_path", "You count the steps from 1. The first step has t = 0, and the rate `lr`.")
def counted_from_one(grad_fn, w, l1, l2, lr, steps, decay=0.0):
    return _path(w, _rates(lr, steps, decay, 1), _plain_move(grad_fn, l1, l2))


@mistake(
    "descent_path",
    "You divide the previous step's rate again, so it falls too fast. Start from `lr` at each step.",
)
def decay_compounds(grad_fn, w, l1, l2, lr, steps, decay=0.0):
    return _path(w, lr * np.cumprod(_rates(1, steps, decay)), _plain_move(grad_fn, l1, l2))


@mistake(
    "descent_path",
    "Your rate scales only the data gradient. It should scale the penalties' gradients too.",
)
def rate_on_data_only(grad_fn, w, l1, l2, lr, steps, decay=0.0):
    rates = _rates(lr, steps, decay)
    return _path(w, rates, lambda v, rate: rate * grad_fn(v) + l1 * np.sign(v) + l2 * v)


@mistake(
    "descent_path",
    "The L2 part of your gradient is twice as large as it should be. The penalty has a factor of 1/2.",
)
def l2_doubled(grad_fn, w, l1, l2, lr, steps, decay=0.0):
    return reference.descent_path(grad_fn, w, l1, 2 * l2, lr, steps, decay)


@mistake(
    "descent_path",
    "You step on the data gradient alone. `grad_fn` does not include the penalties.",
)
def penalties_missing(grad_fn, w, l1, l2, lr, steps, decay=0.0):
    return reference.descent_path(grad_fn, w, 0, 0, lr, steps, decay)


def _sweep(w, X, y, l1, l2, slip=""):
    new = w.copy()
    for j, x in enumerate(X.T):
        seen = w if slip == "old" else new
        rho = 2 * np.mean(x * (y - X @ seen + (slip != "own") * x * seen[j]))
        size = abs(rho) - l1 if slip == "crosses" else max(abs(rho) - l1, 0)
        curvature = (1 if slip == "unit" else np.mean(x * x)) * 2 + l2
        new[j] = np.sign(rho) * size / (curvature if slip == "divides" else curvature or 1)
    return new


@mistake(
    "elastic_net_sweep",
    "All your updates use the weights from before the sweep. Each should use the new values of the weights before it.",
)
def old_weights(w, X, y, lam, l1_ratio):
    return _sweep(w, X, y, lam * l1_ratio, lam * (1 - l1_ratio), "old")


@mistake(
    "elastic_net_sweep",
    "Your residual for weight j still includes that weight's own term. It should use only the other weights.",
)
def own_term_kept(w, X, y, lam, l1_ratio):
    return _sweep(w, X, y, lam * l1_ratio, lam * (1 - l1_ratio), "own")


@mistake(
    "elastic_net_sweep",
    "Your threshold moves small values across 0. A soft threshold stops them at 0.",
)
def threshold_crosses(w, X, y, lam, l1_ratio):
    return _sweep(w, X, y, lam * l1_ratio, lam * (1 - l1_ratio), "crosses")


@mistake(
    "elastic_net_sweep",
    "You take each column's mean square as 1, as texts do that rescale the columns first. Here you must compute it.",
)
def unit_columns(w, X, y, lam, l1_ratio):
    return _sweep(w, X, y, lam * l1_ratio, lam * (1 - l1_ratio), "unit")


@mistake(
    "elastic_net_sweep",
    "Under L1 alone, a column of zeros makes you compute 0/0. Its weight should be 0.",
)
def zero_column_divides(w, X, y, lam, l1_ratio):
    return _sweep(w, X, y, lam * l1_ratio, lam * (1 - l1_ratio), "divides")


@mistake(
    "elastic_net_sweep",
    "Your penalties are twice as strong as they should be, as in texts that halve the squared error. Here its slope keeps the 2.",
)
def error_halved(w, X, y, lam, l1_ratio):
    return reference.elastic_net_sweep(w, X, y, 2 * lam, l1_ratio)


@mistake(
    "elastic_net_sweep",
    "You use sums over the samples where means are expected (N = {N} here), so your penalties are too weak.",
    vary={"factor": [1, 2]},
)
def error_summed(w, X, y, lam, l1_ratio, *, factor=1):
    return reference.elastic_net_sweep(w, X, y, factor * lam / len(y), l1_ratio)


@mistake("elastic_net_sweep", "Your two shares are swapped: `l1_ratio` is the share of L1.")
def ratio_reversed(w, X, y, lam, l1_ratio):
    return reference.elastic_net_sweep(w, X, y, lam, 1 - l1_ratio)


@mistake("elastic_net_sweep", "The L2 penalty is missing from your denominator.")
def l2_missing(w, X, y, lam, l1_ratio):
    return _sweep(w, X, y, lam * l1_ratio, 0)


@mistake(
    "elastic_net_fit",
    "Your weights are right, but your bias is mean(y). That is right only when each column of X averages 0.",
)
def bias_is_mean_target(X, y, lam, l1_ratio, sweeps):
    return np.r_[y.mean(), reference.elastic_net_fit(X, y, lam, l1_ratio, sweeps)[1:]]


@mistake(
    "elastic_net_fit",
    "Your bias is 0, which is right only for the centred data. Use the means of the data as it was given.",
)
def bias_of_centred_data(X, y, lam, l1_ratio, sweeps):
    return np.r_[0, reference.elastic_net_fit(X, y, lam, l1_ratio, sweeps)[1:]]


@mistake("elastic_net_fit", "You return the bias last. In this course it comes first.")
def bias_last(X, y, lam, l1_ratio, sweeps):
    return np.roll(reference.elastic_net_fit(X, y, lam, l1_ratio, sweeps), -1)


@mistake(
    "elastic_net_fit",
    "Your result is that of one sweep. Each sweep should start from the result of the one before it.",
)
def one_sweep(X, y, lam, l1_ratio, sweeps):
    return reference.elastic_net_fit(X, y, lam, l1_ratio, 1)


@mistake(
    "elastic_net_fit",
    "You subtract one mean from all of X. Each column has its own mean.",
)
def one_mean(X, y, lam, l1_ratio, sweeps):
    w = np.zeros(X.shape[1])
    for _ in range(sweeps):
        w = reference.elastic_net_sweep(w, X - X.mean(), y - y.mean(), lam, l1_ratio)
    return np.r_[np.mean(y - X @ w), w]
