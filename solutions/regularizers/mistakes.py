"""Known mistakes in `regularizers`.

A random answer matches one of these only if it draws alike. The checks name the rest.
"""

import numpy as np

from grader.author import mistake

from . import reference

GUARDS = [1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15]
DIVISORS = {"by": ["rows", "elements"]}
NO_HALF = "You use lam * sum(W**2), as some texts do. This course's L2 penalty has a factor of 1/2."
NO_HALF_GRADIENT = (
    "Your L2 gradient is twice as large as it should be. It is right for lam * sum(W**2), which some texts use; "
    "this course's L2 penalty has a factor of 1/2."
)
AVERAGED = (
    "You divide by the number of weights or of rows. Some texts put a 1/N in their penalties, "
    "but this course has none."
)
SKIPS_FIRST = "You leave out `W[0]`, as if it were a bias. Here `W` holds only weights, and all of them count."
SLOPE_AT_ZERO = "At a weight of exactly 0 you give the L1 slope of one side. The subgradient asked for there is 0."
NAN_AT_ZERO = "You divide a weight by its magnitude, which is 0/0 at a weight of 0. The subgradient there is 0."
SMOOTHED = (
    "You add a small constant to the magnitude that you divide by. That avoids 0/0, "
    "but small weights no longer get their true slope."
)
RATIO_REVERSED = "You give `l1_ratio` to the L2 part. A ratio of 1 should leave only the L1 part."
LAM_TWICE = "You multiply by `lam` twice. Each of the two penalties already includes it."
UNWEIGHTED_L2 = (
    "Your L2 part keeps its full weight. Its share should fall to 0 as `l1_ratio` rises to 1."
)


def divisor(W, by):
    return len(W) if by == "rows" else W.size


def without_first(W):
    return np.concatenate([0 * W[:1], W[1:]])


@mistake("l2_penalty", NO_HALF)
def l2_without_half(W, lam):
    return lam * np.sum(W**2)


@mistake("l2_penalty", AVERAGED, vary=DIVISORS)
def l2_averaged(W, lam, *, by="elements"):
    return reference.l2_penalty(W, lam) / divisor(W, by)


@mistake(
    "l2_penalty",
    "You average the squares and leave out the 1/2, as some texts do. This course halves their sum.",
    vary=DIVISORS,
)
def l2_averaged_without_half(W, lam, *, by="elements"):
    return lam * np.sum(W**2) / divisor(W, by)


@mistake(
    "l2_penalty",
    "You use the L2 norm itself. The penalty uses its square, so there is no root.",
    vary={"half": [0.5, 1]},
)
def l2_unsquared(W, lam, *, half=0.5):
    return half * lam * np.sqrt(np.sum(W**2))


@mistake(
    "l2_penalty", "You square the sum of the weights, so they can cancel. Square each one first."
)
def square_of_sum(W, lam):
    return lam / 2 * np.sum(W) ** 2


@mistake(
    "l2_penalty",
    "You add up the weights without squaring them. Note that `*` multiplies and `**` raises to a power.",
    vary={"factor": [1, 0.5]},
)
def l2_of_plain_sum(W, lam, *, factor=1):
    return factor * lam * np.sum(W)


@mistake(
    "l2_penalty",
    "You add up magnitudes, which is L1 (lasso). L2 (ridge) adds up squares.",
    vary={"half": [0.5, 1]},
)
def l1_for_l2(W, lam, *, half=1):
    return half * reference.l1_penalty(W, lam)


@mistake(
    "l2_penalty",
    "On a matrix, `np.linalg.norm(W, 2)` is the largest singular value. The penalty treats `W` as one long vector.",
)
def spectral_norm(W, lam):
    return lam / 2 * np.linalg.norm(W, 2) ** 2


@mistake("l2_penalty", SKIPS_FIRST)
def l2_skips_first(W, lam):
    return reference.l2_penalty(W[1:], lam)


@mistake("l2_penalty_grad", NO_HALF_GRADIENT)
def l2_gradient_doubled(W, lam):
    return 2 * lam * W


@mistake(
    "l2_penalty_grad",
    "Your gradient is half what it should be. The derivative of a square has a factor of 2.",
)
def l2_gradient_halved(W, lam):
    return lam / 2 * W


@mistake("l2_penalty_grad", AVERAGED, vary=DIVISORS)
def l2_gradient_averaged(W, lam, *, by="elements"):
    return lam * W / divisor(W, by)


@mistake(
    "l2_penalty_grad",
    "You add the slopes up into one number. A gradient has one slope for each weight.",
)
def l2_gradient_summed(W, lam):
    return lam * np.sum(W)


@mistake(
    "l2_penalty_grad",
    "Your slopes are never negative, but raising a negative weight lowers the penalty.",
)
def l2_gradient_unsigned(W, lam):
    return lam * np.abs(W)


@mistake(
    "l2_penalty_grad",
    "That is the gradient of L1 (lasso). Under L2 (ridge), a larger weight has a steeper slope.",
)
def l1_gradient_for_l2(W, lam):
    return reference.l1_penalty_grad(W, lam)


@mistake("l2_penalty_grad", SKIPS_FIRST)
def l2_gradient_skips_first(W, lam):
    return lam * without_first(W)


@mistake("l1_penalty", "You halve the penalty. Only the L2 penalty has a factor of 1/2.")
def l1_halved(W, lam):
    return reference.l1_penalty(W, lam) / 2


@mistake(
    "l1_penalty",
    "You add up signed weights, so they cancel. Take each one's magnitude before the sum.",
    vary={"outer": [False, True]},
)
def signed_sum(W, lam, *, outer=False):
    return lam * (abs(np.sum(W)) if outer else np.sum(W))


@mistake(
    "l1_penalty",
    "You add up squares, which is L2 (ridge). L1 (lasso) adds up magnitudes.",
    vary={"half": [0.5, 1]},
)
def l2_for_l1(W, lam, *, half=0.5):
    return half * lam * np.sum(W**2)


@mistake(
    "l1_penalty",
    "On a matrix, `np.linalg.norm(W, 1)` is the largest column sum. The penalty treats `W` as one long vector.",
)
def largest_column_sum(W, lam):
    return lam * np.linalg.norm(W, 1)


@mistake(
    "l1_penalty",
    "You count the weights that are not 0. L1 adds up their magnitudes, so it has no preference for sparse vectors as such.",
)
def counts_nonzeros(W, lam):
    return lam * np.count_nonzero(W)


@mistake("l1_penalty", AVERAGED, vary=DIVISORS)
def l1_averaged(W, lam, *, by="elements"):
    return reference.l1_penalty(W, lam) / divisor(W, by)


@mistake("l1_penalty", SKIPS_FIRST)
def l1_skips_first(W, lam):
    return reference.l1_penalty(W[1:], lam)


@mistake("l1_penalty_grad", SLOPE_AT_ZERO, vary={"side": [1, -1, None]})
def one_sided(W, lam, *, side=1):
    return np.copysign(lam, W) if side is None else lam * np.where(W == 0, side, np.sign(W))


@mistake("l1_penalty_grad", NAN_AT_ZERO)
def zero_over_zero(W, lam):
    return lam * W / np.abs(W)


@mistake("l1_penalty_grad", SMOOTHED, minor=True, vary={"eps": GUARDS})
def smoothed(W, lam, *, eps=1e-8):
    return lam * W / (np.abs(W) + eps)


@mistake(
    "l1_penalty_grad",
    "Your slopes are never negative, but raising a negative weight lowers the penalty.",
    vary={"slope": ["step", "one", "magnitude"]},
)
def l1_gradient_unsigned(W, lam, *, slope="step"):
    return lam * {"step": W > 0, "one": np.ones(W.shape), "magnitude": np.abs(W)}[slope]


@mistake(
    "l1_penalty_grad",
    "That is the gradient of L2 (ridge). Under L1 (lasso), a slope does not grow with its weight.",
)
def l2_gradient_for_l1(W, lam):
    return lam * W


@mistake("l1_penalty_grad", AVERAGED, vary=DIVISORS)
def l1_gradient_averaged(W, lam, *, by="elements"):
    return reference.l1_penalty_grad(W, lam) / divisor(W, by)


@mistake("elastic_net_penalty", RATIO_REVERSED)
def ratio_reversed(W, lam, l1_ratio):
    return reference.elastic_net_penalty(W, lam, 1 - l1_ratio)


@mistake("elastic_net_penalty", NO_HALF)
def mix_without_half(W, lam, l1_ratio):
    return reference.l1_penalty(W, lam * l1_ratio) + reference.l2_penalty(
        W, 2 * lam * (1 - l1_ratio)
    )


@mistake("elastic_net_penalty", LAM_TWICE)
def lam_twice(W, lam, l1_ratio):
    return lam * reference.elastic_net_penalty(W, lam, l1_ratio)


@mistake("elastic_net_penalty", UNWEIGHTED_L2)
def full_l2(W, lam, l1_ratio):
    return l1_ratio * reference.l1_penalty(W, lam) + reference.l2_penalty(W, lam)


@mistake(
    "elastic_net_penalty", "`lam` multiplies only your L1 part. It should multiply both parts."
)
def lam_on_l1_only(W, lam, l1_ratio):
    return reference.l1_penalty(W, lam * l1_ratio) + reference.l2_penalty(W, 1 - l1_ratio)


@mistake(
    "elastic_net_penalty",
    "Brackets are missing around 1 - l1_ratio, so the 1 stands alone and the L2 part is subtracted.",
)
def ratio_unbracketed(W, lam, l1_ratio):
    return l1_ratio * (reference.l1_penalty(W, lam) - reference.l2_penalty(W, lam)) + 1


def mixed_gradient(W, lam, l1_ratio, l1_gradient):
    return l1_ratio * l1_gradient + (1 - l1_ratio) * lam * W


@mistake("elastic_net_penalty_grad", RATIO_REVERSED)
def gradient_ratio_reversed(W, lam, l1_ratio):
    return reference.elastic_net_penalty_grad(W, lam, 1 - l1_ratio)


@mistake("elastic_net_penalty_grad", NO_HALF_GRADIENT)
def mix_gradient_doubled(W, lam, l1_ratio):
    return mixed_gradient(2 * W, lam, l1_ratio, lam * np.sign(W))


@mistake(
    "elastic_net_penalty_grad",
    "Your L2 part is half what it should be. The derivative of a square has a factor of 2.",
)
def mix_gradient_halved(W, lam, l1_ratio):
    return mixed_gradient(W / 2, lam, l1_ratio, lam * np.sign(W))


@mistake("elastic_net_penalty_grad", LAM_TWICE)
def gradient_lam_twice(W, lam, l1_ratio):
    return lam * reference.elastic_net_penalty_grad(W, lam, l1_ratio)


@mistake("elastic_net_penalty_grad", UNWEIGHTED_L2)
def gradient_full_l2(W, lam, l1_ratio):
    return lam * (l1_ratio * np.sign(W) + W)


@mistake(
    "elastic_net_penalty_grad",
    "Your L1 part uses each weight's magnitude. The slope of a magnitude depends only on the sign.",
)
def magnitude_as_slope(W, lam, l1_ratio):
    return lam * (l1_ratio * np.abs(W) + (1 - l1_ratio) * W)


@mistake(
    "elastic_net_penalty_grad",
    "`lam` scales only one of your two parts. Each penalty includes it.",
    vary={"on_l1": [True, False]},
)
def gradient_lam_once(W, lam, l1_ratio, *, on_l1=True):
    first, second = (lam, 1) if on_l1 else (1, lam)
    return l1_ratio * first * np.sign(W) + (1 - l1_ratio) * second * W


@mistake("elastic_net_penalty_grad", SLOPE_AT_ZERO, vary={"side": [1, -1, None]})
def mix_one_sided(W, lam, l1_ratio, *, side=1):
    return mixed_gradient(W, lam, l1_ratio, one_sided(W, lam, side=side))


@mistake("elastic_net_penalty_grad", NAN_AT_ZERO)
def mix_zero_over_zero(W, lam, l1_ratio):
    return mixed_gradient(W, lam, l1_ratio, zero_over_zero(W, lam))


@mistake("elastic_net_penalty_grad", SMOOTHED, minor=True, vary={"eps": GUARDS})
def mix_smoothed(W, lam, l1_ratio, *, eps=1e-8):
    return mixed_gradient(W, lam, l1_ratio, smoothed(W, lam, eps=eps))


SIGNED_MAXIMUM = (
    "You pick the largest signed weight. The largest magnitude may belong to a negative one."
)


@mistake("max_norm_penalty", SIGNED_MAXIMUM, vary={"outer": [False, True]})
def signed_maximum(W, lam, *, outer=False):
    return lam * (abs(W.max()) if outer else W.max())


@mistake(
    "max_norm_penalty", "You find the right weight but keep its sign. A penalty is never negative."
)
def keeps_the_sign(W, lam):
    return lam * W.flat[np.abs(W).argmax()]


@mistake(
    "max_norm_penalty",
    "On a matrix, `np.linalg.norm(W, np.inf)` is the largest row sum. The penalty looks at single weights.",
)
def largest_row_sum(W, lam):
    return lam * np.linalg.norm(W, np.inf)


@mistake(
    "max_norm_penalty",
    "You take the longest column, as the max-norm constraint does. This penalty looks at single weights.",
)
def longest_column(W, lam):
    return lam * np.max(np.linalg.norm(W, axis=0))


def at_place(W, place):
    return np.arange(W.size).reshape(W.shape) == place


@mistake(
    "max_norm_penalty_grad",
    "When several weights have the largest magnitude, you give each the whole slope, which is too steep for a subgradient. They have to share it.",
)
def whole_slope_each(W, lam):
    return lam * np.sign(W) * (np.abs(W) == np.abs(W).max())


@mistake(
    "max_norm_penalty_grad",
    "You find the right weight, but its slope is always positive. Raising a negative weight lowers its magnitude.",
)
def slope_without_sign(W, lam):
    return lam * at_place(W, np.abs(W).argmax())


@mistake("max_norm_penalty_grad", SIGNED_MAXIMUM, vary={"signed": [True, False]})
def slope_at_signed_maximum(W, lam, *, signed=True):
    return lam * at_place(W, W.argmax()) * (np.sign(W) if signed else 1)


@mistake(
    "max_norm_penalty_grad",
    "You find the right weight, but its slope grows with its size. A magnitude rises at a constant rate.",
)
def slope_times_weight(W, lam):
    return lam * W * at_place(W, np.abs(W).argmax())


@mistake(
    "max_norm_penalty_grad",
    "You give every weight a slope, as L1 does. A small change in a smaller weight does not change the maximum.",
)
def slope_everywhere(W, lam):
    return lam * np.sign(W)


@mistake(
    "max_norm_penalty_grad",
    "`argmax` gives a place in the flattened array, but you use it as a row of `W`. Look up `np.unravel_index` or `.flat`.",
)
def flat_index_as_row(W, lam):
    place, grad = np.abs(W).argmax(), np.zeros(W.shape)
    grad[place] = lam * np.sign(W[place])
    return grad


@mistake(
    "max_norm_project",
    "You limit the rows. The limit applies to each column: the weights into one unit.",
)
def limits_rows(W, radius):
    return reference.max_norm_project(W.T, radius).T


@mistake(
    "max_norm_project",
    "You limit the norm of the whole matrix. Each column has its own norm, and its own factor.",
)
def limits_the_matrix(W, radius):
    return W * radius / max(np.linalg.norm(W), radius)


@mistake(
    "max_norm_project",
    "You also scale short columns up to the radius. Only longer columns should change.",
)
def stretches_short_columns(W, radius):
    return W * radius / np.linalg.norm(W, axis=0)


@mistake(
    "max_norm_project",
    "You clip single weights, which changes a column's direction. Scaling the column keeps its direction.",
)
def clips_weights(W, radius):
    return np.clip(W, -radius, radius)


@mistake("max_norm_project", "You scale long columns to a norm of 1, not to `radius`.")
def to_unit_length(W, radius):
    norms = np.linalg.norm(W, axis=0)
    return W / np.where(norms > radius, norms, 1)


@mistake("max_norm_project", "You use a column's sum of squares as its norm. The root is missing.")
def squared_norms(W, radius):
    return W * radius / np.maximum(np.sum(W**2, axis=0), radius)


@mistake(
    "max_norm_project", "You measure columns by their L1 norm. The radius limits their L2 norm."
)
def l1_norms(W, radius):
    return W * radius / np.maximum(np.abs(W).sum(axis=0), radius)


@mistake(
    "max_norm_project",
    "A column of zeros makes you compute 0/0 or 0 * inf. It is within the radius, so it needs no division.",
)
def divides_by_zero_norm(W, radius):
    norms = np.linalg.norm(W, axis=0)
    return W * np.minimum(norms, radius) / norms


@mistake(
    "max_norm_project",
    "You add a small constant when you compute a norm, so your columns are slightly too short. Divide only where it is safe.",
    minor=True,
    vary={"eps": GUARDS[:5], "form": ["every column", "long columns", "under the root"]},
)
def padded_norms(W, radius, *, eps=1e-7, form="every column"):
    norms = np.linalg.norm(W, axis=0)
    if form == "every column":
        return W * np.minimum(norms, radius) / (norms + eps)
    padded = norms + eps if form == "long columns" else np.sqrt(norms**2 + eps)
    return W * np.minimum(1, radius / padded)


@mistake(
    "weight_decay_step",
    "Your decay leaves out the learning rate, as in some texts. Here `lr` scales the decay as well as the gradient.",
)
def decay_without_lr(W, grad, lr, lam):
    return (1 - lam) * W - lr * grad


@mistake(
    "weight_decay_step",
    "You step first and then shrink, so the step shrinks too. Only the old weights decay.",
)
def decays_after_the_step(W, grad, lr, lam):
    return (1 - lr * lam) * (W - lr * grad)


@mistake(
    "weight_decay_step",
    "Your decay is twice as strong as it should be. It is right for lam * sum(W**2), which some texts use; this course's L2 penalty has a factor of 1/2.",
)
def decay_doubled(W, grad, lr, lam):
    return reference.weight_decay_step(W, grad, lr, 2 * lam)


@mistake("weight_decay_step", "Your decay has the wrong sign: it pushes the weights away from 0.")
def growth(W, grad, lr, lam):
    return reference.weight_decay_step(W, grad, lr, -lam)


@mistake(
    "weight_decay_step",
    "You step along the gradient, which raises the loss. Descent goes against it.",
)
def ascent(W, grad, lr, lam):
    return reference.weight_decay_step(W, -grad, lr, lam)


@mistake("weight_decay_step", "You return the change in the weights, not the new weights.")
def change_only(W, grad, lr, lam):
    return -lr * (grad + lam * W)


def densities(W, sigma):
    return np.exp(-(W**2) / (2 * sigma**2)) / np.sqrt(2 * np.pi * sigma**2)


def prior_with(W, sigma, constant):
    return np.sum(W**2) / (2 * sigma**2) + constant


def log_normaliser(sigma):
    return np.log(2 * np.pi * sigma**2) / 2


@mistake(
    "gaussian_prior_nll",
    "Your result lacks the density's constant factor. It does not change which weights are best, but it is part of the value.",
)
def no_constant(W, sigma):
    return prior_with(W, sigma, 0)


@mistake("gaussian_prior_nll", "You add the density's constant once. Add it once for every weight.")
def constant_once(W, sigma):
    return prior_with(W, sigma, log_normaliser(sigma))


@mistake(
    "gaussian_prior_nll",
    "You add the density's constant once for each row. Add it once for every weight: `len(W)` counts only rows.",
)
def constant_per_row(W, sigma):
    return prior_with(W, sigma, len(W) * log_normaliser(sigma))


@mistake("gaussian_prior_nll", "Your constant lacks its 2 * pi. All constants are included here.")
def no_two_pi(W, sigma):
    return prior_with(W, sigma, W.size * np.log(sigma))


@mistake(
    "gaussian_prior_nll", "Your constant leaves out `sigma`. A wider density has a lower peak."
)
def no_log_sigma(W, sigma):
    return prior_with(W, sigma, W.size * log_normaliser(1))


@mistake(
    "gaussian_prior_nll",
    "Your constant is twice as large as it should be. What is the logarithm of a square root?",
)
def constant_without_root(W, sigma):
    return prior_with(W, sigma, 2 * W.size * log_normaliser(sigma))


@mistake(
    "gaussian_prior_nll",
    "Your constant has the wrong sign. The density divides by it, and the logarithm is then negated.",
)
def constant_subtracted(W, sigma):
    return prior_with(W, sigma, -W.size * log_normaliser(sigma))


@mistake("gaussian_prior_nll", "You treat `sigma` as the variance. It is the standard deviation.")
def sigma_as_variance(W, sigma):
    return reference.gaussian_prior_nll(W, np.sqrt(sigma))


@mistake(
    "gaussian_prior_nll",
    "Your constant is right, but you divide the squares by something other than twice the variance.",
    vary={"divisor": [(1, 2), (2, 1), (4, 2), (2, 0)]},
)
def prior_misdivided(W, sigma, *, divisor=(1, 2)):
    factor, power = divisor
    return reference.gaussian_prior_nll(0 * W, sigma) + np.sum(W**2) / (factor * sigma**power)


@mistake(
    "gaussian_prior_nll",
    "You multiply the squares by the variance. In `a / 2 * b`, Python does not divide by `b`.",
)
def prior_without_brackets(W, sigma):
    return reference.gaussian_prior_nll(W * sigma**2, sigma)


@mistake(
    "gaussian_prior_nll", "You average over the weights. Like a penalty, the prior's term is a sum."
)
def prior_averaged(W, sigma):
    return reference.gaussian_prior_nll(W, sigma) / W.size


@mistake(
    "gaussian_prior_nll",
    "You take the log of a density that has already underflowed to 0. Take the logarithm on paper first.",
)
def log_of_density(W, sigma):
    return -np.sum(np.log(densities(W, sigma)))


@mistake(
    "gaussian_prior_nll",
    "You multiply the densities before the log, and their product underflows to 0. Add logarithms instead.",
)
def log_of_product(W, sigma):
    return -np.log(np.prod(densities(W, sigma)))


@mistake(
    "gaussian_prior_nll",
    "You keep the density away from 0 with a small constant before the log, so your result is too small for large weights. Take the logarithm on paper first.",
    minor=True,
    vary={"eps": [1e-8, 1e-9, 1e-10, 1e-12, 1e-15, 1e-300], "clip": [False, True]},
)
def guarded_density(W, sigma, *, eps=1e-12, clip=False):
    values = densities(W, sigma)
    return -np.sum(np.log(np.maximum(values, eps) if clip else values + eps))


P_KEEPS = "You read `p` as the chance to keep, as some texts do. Here it is the chance to drop."
NORMAL = "You compare `p` with a normal draw. Only a uniform draw from 0 to 1 falls below `p` with chance `p`."
SCALED_LATE = "You scale when not training, as the original method does. This course's inverted form scales in training instead."
ALWAYS_TRAINING = "You drop and scale even when `training` is False."
NOT_FROM_RNG = "You draw from `np.random`. All randomness has to come from `rng`."
OWN_SEED = "You make a generator of your own with a fixed seed, so every call makes the same choices. Draw from `rng`."
FIXED_COUNT = "You drop a fixed number of {0}. With independent draws, that number varies too."


def applied(x, factors, training):
    mask = np.broadcast_to(factors if training else 1.0, x.shape)
    return x * mask, mask


@mistake("dropout", P_KEEPS)
def p_keeps(x, p, rng, training=True):
    return applied(x, (rng.random(x.shape) < p) / p, training)


@mistake(
    "dropout",
    "Your comparison is reversed: it keeps units with chance `p`, where it should drop them.",
)
def comparison_reversed(x, p, rng, training=True):
    return applied(x, (rng.random(x.shape) < p) / (1 - p), training)


@mistake(
    "dropout",
    "The kept units are not scaled in your result. Inverted dropout scales them up, so that the mean stays the same.",
)
def unscaled(x, p, rng, training=True):
    return applied(x, rng.random(x.shape) >= p, training)


@mistake("dropout", SCALED_LATE)
def scaled_at_test_time(x, p, rng, training=True):
    out, mask = unscaled(x, p, rng, training)
    return out if training else out * (1 - p), mask


@mistake(
    "dropout",
    "You scale `out` but not `mask`. The mask must include the factor, for the backward pass.",
)
def mask_unscaled(x, p, rng, training=True):
    out, mask = reference.dropout(x, p, rng, training)
    return out, mask > 0


@mistake("dropout", NORMAL)
def normal_draws(x, p, rng, training=True):
    return applied(x, (rng.standard_normal(x.shape) >= p) / (1 - p), training)


@mistake("dropout", "All your rows share one mask. Each element of `x` needs its own draw.")
def shared_between_rows(x, p, rng, training=True):
    return applied(x, (rng.random(x.shape[-1]) >= p) / (1 - p), training)


@mistake("dropout", ALWAYS_TRAINING)
def always_drops(x, p, rng, training=True):
    return reference.dropout(x, p, rng)


@mistake(
    "dropout", "When not training you return None for the mask. It should be an array of ones."
)
def no_mask_at_test_time(x, p, rng, training=True):
    return reference.dropout(x, p, rng) if training else (x, None)


@mistake("dropout", NOT_FROM_RNG)
def global_generator(x, p, rng, training=True):
    return reference.dropout(x, p, np.random, training)


@mistake("dropout", OWN_SEED, vary={"seed": [0, 42]})
def own_seed(x, p, rng, training=True, *, seed=0):
    return reference.dropout(x, p, np.random.default_rng(seed), training)


@mistake("dropout", FIXED_COUNT.format("units"))
def fixed_count(x, p, rng, training=True):
    kept = rng.permutation(x.size).reshape(x.shape) >= round(p * x.size)
    return applied(x, kept / (1 - p), training)


@mistake(
    "dropout_grad",
    "You block the dropped units, but forget that the forward pass also scaled the kept ones.",
)
def gate_only(dout, mask):
    return dout * (mask > 0)


@mistake(
    "dropout_grad",
    "You return the gradient unchanged, although a dropped unit had no effect on the loss.",
)
def passes_through(dout, mask):
    return dout


@mistake("dropout_grad", "You scale the kept units twice. The mask already includes the factor.")
def scaled_twice(dout, mask):
    return dout * mask**2


@mistake(
    "dropout_grad",
    "You divide by the mask, as if undoing the forward pass. The chain rule multiplies by each local slope.",
    vary={"guarded": [True, False]},
)
def undoes_the_mask(dout, mask, *, guarded=True):
    return np.where(guarded & (mask == 0), 0, dout / mask)


UNBIASED = "You use the unbiased variance, which divides by N - 1. Batch norm divides by N."
EPS_OUTSIDE = (
    "You add `eps` after taking the root, as some texts do. Here it goes inside, with the variance."
)
FIXED_EPS = "Your `eps` is always the same number. Use the argument."
NO_EPS = "Your result is what you get without `eps`, so a constant column would divide by 0."
ONE_PASS = (
    "Your result loses digits when a column's mean is much larger than its spread. That happens when the variance is "
    "the mean square minus the squared mean. Centre the column before you square it."
)


def spread_of(x, eps, fault):
    variance = x.var(axis=0)
    if fault == "unbiased":
        variance = variance * len(x) / np.float64(len(x) - 1)
    if fault == "one pass":
        variance = np.mean(x**2, axis=0) - x.mean(axis=0) ** 2
    return np.sqrt(variance) + eps if fault == "outside" else np.sqrt(variance + eps)


def normalised_by(x, spread):
    return (x - x.mean(axis=0)) / spread


@mistake("batch_norm", UNBIASED)
def unbiased(x, gamma, beta, eps=1e-5):
    return gamma * normalised_by(x, spread_of(x, eps, "unbiased")) + beta


@mistake("batch_norm", EPS_OUTSIDE)
def eps_outside(x, gamma, beta, eps=1e-5):
    return gamma * normalised_by(x, spread_of(x, eps, "outside")) + beta


@mistake("batch_norm", ONE_PASS)
def one_pass(x, gamma, beta, eps=1e-5):
    return gamma * normalised_by(x, spread_of(x, eps, "one pass")) + beta


@mistake("batch_norm", FIXED_EPS, vary={"fixed": [1e-5, 1e-3, 1e-6, 1e-8]})
def fixed_eps(x, gamma, beta, eps=1e-5, *, fixed=1e-5):
    return reference.batch_norm(x, gamma, beta, fixed)


@mistake("batch_norm", NO_EPS)
def no_eps(x, gamma, beta, eps=1e-5):
    return reference.batch_norm(x, gamma, beta, 0)


@mistake("batch_norm", "You divide by the variance. Divide by its square root.")
def no_root(x, gamma, beta, eps=1e-5):
    return gamma * normalised_by(x, x.var(axis=0) + eps) + beta


@mistake(
    "batch_norm",
    "You take the root of the standard deviation. It should be the root of the variance.",
)
def root_of_std(x, gamma, beta, eps=1e-5):
    return gamma * normalised_by(x, np.sqrt(x.std(axis=0) + eps)) + beta


@mistake(
    "batch_norm",
    "You normalise each row, which is layer norm. Batch norm normalises each column over the samples.",
)
def layer_norm(x, gamma, beta, eps=1e-5):
    return gamma * reference.batch_norm(x.T, 1, 0, eps).T + beta


@mistake(
    "batch_norm", "You use one mean and one variance for the whole array. Each column has its own."
)
def whole_array(x, gamma, beta, eps=1e-5):
    return gamma * (x - x.mean()) / np.sqrt(x.var() + eps) + beta


@mistake("batch_norm", "You add `beta` before multiplying by `gamma`. Scale first, then shift.")
def shift_then_scale(x, gamma, beta, eps=1e-5):
    return reference.batch_norm(x, gamma, gamma * beta, eps)


@mistake(
    "batch_norm", "Your columns are not centred: the mean is not subtracted in what you return."
)
def uncentred(x, gamma, beta, eps=1e-5):
    return gamma * x / np.sqrt(x.var(axis=0) + eps) + beta


@mistake("batch_norm", "Your variance is a sum of squares. It is their mean over the batch.")
def variance_summed(x, gamma, beta, eps=1e-5):
    return gamma * (x - x.mean(axis=0)) / np.sqrt(len(x) * x.var(axis=0) + eps) + beta


@mistake(
    "batch_norm",
    "You divide only the mean by the spread. Check the brackets around the difference.",
)
def difference_unbracketed(x, gamma, beta, eps=1e-5):
    return gamma * (x - x.mean(axis=0) / np.sqrt(x.var(axis=0) + eps)) + beta


def backward(dout, x, gamma, spread, by_mean=1, by_variance=1):
    z = normalised_by(x, spread)
    dgamma, dbeta = np.sum(dout * z, axis=0), dout.sum(axis=0)
    indirect = (by_mean * dbeta + by_variance * z * dgamma) / len(x)
    return gamma / spread * (dout - indirect), dgamma, dbeta


@mistake(
    "batch_norm_grad",
    "Your dx treats the mean and the variance as constants. Both depend on every sample in the batch.",
)
def constant_statistics(dout, x, gamma, eps=1e-5):
    return backward(dout, x, gamma, spread_of(x, eps, None), 0, 0)


@mistake(
    "batch_norm_grad",
    "Your dx lacks the path through the variance, which also moves when one sample does.",
)
def no_variance_path(dout, x, gamma, eps=1e-5):
    return backward(dout, x, gamma, spread_of(x, eps, None), by_variance=0)


@mistake(
    "batch_norm_grad", "Your dx lacks the path through the mean, so its columns do not sum to 0."
)
def no_mean_path(dout, x, gamma, eps=1e-5):
    return backward(dout, x, gamma, spread_of(x, eps, None), by_mean=0)


@mistake(
    "batch_norm_grad",
    "In your dx, the path through the variance has a wrong sign or a wrong factor of 2. Check the slopes of the square and of the inverse root.",
    vary={"factor": [-1, 0.5, 2]},
)
def variance_path_misweighted(dout, x, gamma, eps=1e-5, *, factor=0.5):
    return backward(dout, x, gamma, spread_of(x, eps, None), by_variance=factor)


@mistake(
    "batch_norm_grad",
    "In your dx, a path through the mean or the variance is N times too strong (N = {N} here). Both are averages over the batch.",
    vary={"paths": [(1, 1), (1, 0), (0, 1)]},
)
def paths_summed(dout, x, gamma, eps=1e-5, *, paths=(1, 1)):
    return backward(dout, x, gamma, spread_of(x, eps, None), *(len(x) ** each for each in paths))


@mistake(
    "batch_norm_grad",
    "Your dx leaves out `gamma`, which scales everything on the way to the output.",
)
def no_gamma(dout, x, gamma, eps=1e-5):
    return reference.batch_norm_grad(dout, x, 1, eps)


@mistake(
    "batch_norm_grad",
    "Your dgamma uses the raw `x`. What does `gamma` multiply in the forward pass?",
)
def dgamma_from_raw_x(dout, x, gamma, eps=1e-5):
    dx, _, dbeta = reference.batch_norm_grad(dout, x, gamma, eps)
    return dx, np.sum(dout * x, axis=0), dbeta


@mistake(
    "batch_norm_grad",
    "You average dgamma and dbeta over the batch. The chain rule adds up over samples; any 1/N is already in `dout`.",
)
def parameters_averaged(dout, x, gamma, eps=1e-5):
    dx, dgamma, dbeta = reference.batch_norm_grad(dout, x, gamma, eps)
    return dx, dgamma / len(x), dbeta / len(x)


@mistake("batch_norm_grad", UNBIASED, vary={"consistent": [False, True]})
def gradient_unbiased(dout, x, gamma, eps=1e-5, *, consistent=False):
    weight = len(x) / np.float64(len(x) - 1) if consistent else 1
    return backward(dout, x, gamma, spread_of(x, eps, "unbiased"), by_variance=weight)


@mistake("batch_norm_grad", EPS_OUTSIDE, vary={"consistent": [False, True]})
def gradient_eps_outside(dout, x, gamma, eps=1e-5, *, consistent=False):
    spread = spread_of(x, eps, "outside")
    return backward(dout, x, gamma, spread, by_variance=spread / x.std(axis=0) if consistent else 1)


@mistake("batch_norm_grad", ONE_PASS)
def gradient_one_pass(dout, x, gamma, eps=1e-5):
    return backward(dout, x, gamma, spread_of(x, eps, "one pass"))


@mistake("batch_norm_grad", FIXED_EPS, vary={"fixed": [1e-5, 1e-3, 1e-6, 1e-8]})
def gradient_fixed_eps(dout, x, gamma, eps=1e-5, *, fixed=1e-5):
    return reference.batch_norm_grad(dout, x, gamma, fixed)


@mistake("batch_norm_grad", NO_EPS)
def gradient_no_eps(dout, x, gamma, eps=1e-5):
    return reference.batch_norm_grad(dout, x, gamma, 0)


def per_row(dropping, x, residual, p, rng, training):
    return x + residual * dropping(np.ones((len(x), 1)), p, rng, training)[0]


@mistake(
    "stochastic_depth",
    "You drop single elements of the branch, which is dropout. One draw decides for a whole row.",
)
def per_element(x, residual, p, rng, training=True):
    return x + reference.dropout(residual, p, rng, training)[0]


@mistake(
    "stochastic_depth",
    "One draw decides for your whole batch, as in some texts. Here each row has its own.",
)
def per_batch(x, residual, p, rng, training=True):
    return x + residual * reference.dropout(np.ones(1), p, rng, training)[0]


@mistake(
    "stochastic_depth",
    "You make one draw for each column. Each row needs one, so check the shape of your draws before they broadcast.",
    vary={"axis": [1, 0]},
)
def per_column(x, residual, p, rng, training=True, *, axis=1):
    return x + residual * reference.dropout(np.ones(x.shape[axis]), p, rng, training)[0]


@mistake(
    "stochastic_depth",
    "You drop and scale `x` along with the branch. `x` always passes through as it is.",
)
def drops_the_shortcut(x, residual, p, rng, training=True):
    return reference.stochastic_depth(0 * x, x + residual, p, rng, training)


@mistake(
    "stochastic_depth",
    "In training you add the branch unscaled. Scale it up, so that the mean stays the same.",
)
def branch_unscaled(x, residual, p, rng, training=True):
    return per_row(unscaled, x, residual, p, rng, training)


@mistake("stochastic_depth", SCALED_LATE)
def branch_scaled_at_test_time(x, residual, p, rng, training=True):
    return per_row(scaled_at_test_time, x, residual, p, rng, training)


@mistake("stochastic_depth", P_KEEPS)
def p_keeps_the_branch(x, residual, p, rng, training=True):
    return per_row(p_keeps, x, residual, p, rng, training)


@mistake("stochastic_depth", NORMAL)
def normal_row_draws(x, residual, p, rng, training=True):
    return per_row(normal_draws, x, residual, p, rng, training)


@mistake("stochastic_depth", FIXED_COUNT.format("rows"))
def fixed_row_count(x, residual, p, rng, training=True):
    return per_row(fixed_count, x, residual, p, rng, training)


@mistake("stochastic_depth", ALWAYS_TRAINING)
def always_skips(x, residual, p, rng, training=True):
    return reference.stochastic_depth(x, residual, p, rng)


@mistake("stochastic_depth", NOT_FROM_RNG)
def global_row_draws(x, residual, p, rng, training=True):
    return reference.stochastic_depth(x, residual, p, np.random, training)
