"""Known mistakes in `optimizers`."""

import numpy as np

from grader.author import mistake

from . import reference

EPSILONS = {"fixed": [1e-8, 1e-5, 1e-6, 1e-7, 1e-10]}
UPHILL = "You step along the gradient, which leads uphill. Descent goes against it."
LR_IN_VELOCITY = "You put `lr` inside the velocity, as some texts do. Here `v` adds up plain gradients, and `lr` is used only when `w` moves."
AVERAGED = "You multiply the gradient by 1 - beta, as in texts where `v` is a moving average. Here the whole gradient is added to `v`."
OLD_VELOCITY = (
    "You move `w` with the velocity that was passed in. Update `v` first, and use the new one."
)
STALE = "Your `w` is right, but you return the {0} that you were given, so the update is lost before the next step."
EPS_INSIDE = (
    "You add `eps` inside the square root, as some texts do. Here it is added after the root."
)
EPS_FIXED = "You add a fixed small number in place of the `eps` argument."
EPS_MISSING = "Your denominator can be 0, as if it had no `eps`, so a gradient of 0 with no history gives 0 / 0."
EPS_ADRIFT = (
    "You add `eps` after dividing, so it does not prevent a division by 0. Check your brackets."
)
EPS_FLOOR = "You use `eps` as a lower limit for the denominator. Here it is added to the root."
NO_ROOT = (
    "You divide by the squares themselves. Take their root, so that the gradient's scale cancels."
)
OLD_CACHE = "You divide by the cache that was passed in. Update it with this gradient first."
UNSQUARED = (
    "Your `{0}` is updated with the gradient itself, not its square, so it can become negative."
)
UNCORRECTED = "Your new `w` is that of a step without bias correction. Is the correction missing, or computed and not used in the step? `m` and `v` start at 0, so in the first steps they are too small, by a factor that depends on `t`."
HALF_CORRECTED = (
    "You correct the bias of only one moment. Both start at 0, and each has its own beta."
)
FOLDED = "You move both corrections into the learning rate, as some texts and libraries do. That changes the effect of `eps`: here it is added to the root of the corrected `v`."
RETURNS_HATS = "You return the corrected moments, so the next step would correct them again. Return `m` and `v` uncorrected."
COUNTS_ON = "You add 1 to `t`, as code that keeps its own count does. Here `t` is already this step's number."
NO_POWER = "Your bias correction does not depend on `t`, so it is right only on the first step. It should become weaker as `t` grows."


def by_element(x, slope):
    """Calls `slope` with an array that is 1 at one element, for each element."""
    return np.reshape([slope(e.reshape(x.shape)) for e in np.eye(x.size)], x.shape)


@mistake(
    "numerical_gradient",
    "You use a one-sided difference, whose error shrinks only as fast as h. A centred one uses a point on each side of x.",
    vary={"side": [1, -1]},
)
def one_sided(f, x, h=1e-5, *, side=1):
    here = f(x)
    return by_element(x, lambda e: (f(x + side * h * e) - here) / (side * h))


@mistake(
    "numerical_gradient",
    "Your result is twice as large as it should be. How far apart are the two points at which you evaluate f?",
)
def divides_by_h(f, x, h=1e-5):
    return 2 * reference.numerical_gradient(f, x, h)


@mistake(
    "numerical_gradient",
    "You multiply by h where you should divide. Python reads `a / 2 * h` from left to right.",
)
def multiplies_by_h(f, x, h=1e-5):
    return h**2 * reference.numerical_gradient(f, x, h)


@mistake(
    "numerical_gradient",
    "Your result is half of a one-sided difference: one of your two points is x itself. After a move up by h, a move down by h only gets back to the start.",
    vary={"side": [1, -1]},
)
def back_to_the_start(f, x, h=1e-5, *, side=1):
    return one_sided(f, x, h, side=side) / 2


@mistake(
    "numerical_gradient",
    "You move by h/2 to each side, as some texts do. Here each move is a whole h.",
)
def half_steps(f, x, h=1e-5):
    return reference.numerical_gradient(f, x, h / 2)


@mistake(
    "numerical_gradient",
    "You do not put an element back after moving it, so later differences are taken at another point.",
)
def never_restored(f, x, h=1e-5):
    x, grad = x.copy(), np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        x[index] += h
        above = f(x)
        x[index] -= 2 * h
        grad[index] = (above - f(x)) / (2 * h)
    return grad


@mistake(
    "numerical_gradient",
    "You move every element at once, which gives one slope along the diagonal. Each element needs its own pair of calls.",
    vary={"spread": [False, True]},
)
def all_at_once(f, x, h=1e-5, *, spread=False):
    slope = (f(x + h) - f(x - h)) / (2 * h)
    return np.full(x.shape, slope) if spread else slope


@mistake(
    "numerical_gradient",
    "You loop over the first axis only, so whole rows move together when x has more axes. Visit every element.",
)
def row_by_row(f, x, h=1e-5):
    grad = np.zeros(x.shape)
    for row in range(len(x)):
        nudge = np.zeros(x.shape)
        nudge[row] = h
        grad[row] = (f(x + nudge) - f(x - nudge)) / (2 * h)
    return grad


@mistake(
    "numerical_gradient",
    "Your gradient is always 0. Are your two points the same array? `b = a` makes no copy, and `flatten` makes a copy that is not passed to f.",
)
def same_point(f, x, h=1e-5):
    return np.zeros(x.shape)


@mistake("sgd_step", UPHILL)
def sgd_uphill(w, grad, lr):
    return w + lr * grad


@mistake(
    "sgd_step", "You return the change in the weights, not the new weights.", vary={"sign": [-1, 1]}
)
def change_only(w, grad, lr, *, sign=-1):
    return sign * lr * grad


@mistake("sgd_step", "You scale the weights by `lr` too. It scales only the gradient.")
def rate_on_both(w, grad, lr):
    return lr * (w - grad)


@mistake("momentum_step", LR_IN_VELOCITY, vary={"sign": [-1, 1]})
def momentum_rate_inside(w, grad, v, lr, beta=0.9, *, sign=-1):
    v = beta * v + sign * lr * grad
    return w - sign * v, v


@mistake("momentum_step", AVERAGED)
def momentum_averaged(w, grad, v, lr, beta=0.9):
    return reference.momentum_step(w, (1 - beta) * grad, v, lr, beta)


@mistake("momentum_step", OLD_VELOCITY)
def momentum_old_velocity(w, grad, v, lr, beta=0.9):
    return w - lr * v, beta * v + grad


@mistake("momentum_step", STALE.format("velocity"))
def momentum_stale(w, grad, v, lr, beta=0.9):
    return reference.momentum_step(w, grad, v, lr, beta)[0], v


@mistake("momentum_step", UPHILL)
def momentum_uphill(w, grad, v, lr, beta=0.9):
    return reference.momentum_step(w, grad, v, -lr, beta)


@mistake(
    "momentum_step", "You move `w` with the gradient alone, so the velocity has no effect on it."
)
def velocity_unused(w, grad, v, lr, beta=0.9):
    return w - lr * grad, beta * v + grad


@mistake(
    "momentum_step", "That is Nesterov's step. Plain momentum moves along the new velocity alone."
)
def looks_ahead(w, grad, v, lr, beta=0.9):
    return reference.nesterov_step(w, grad, v, lr, beta)


@mistake(
    "nesterov_step",
    "Your step equals that of plain momentum. That also happens if you look ahead with the old `v`. Nesterov's step looks one update further, from the new velocity.",
)
def no_look_ahead(w, grad, v, lr, beta=0.9):
    return reference.momentum_step(w, grad, v, lr, beta)


@mistake("nesterov_step", LR_IN_VELOCITY, vary={"sign": [-1, 1]})
def nesterov_rate_inside(w, grad, v, lr, beta=0.9, *, sign=-1):
    v = beta * v + sign * lr * grad
    return w - sign * beta * v - lr * grad, v


@mistake("nesterov_step", AVERAGED, vary={"both": [False, True]})
def nesterov_averaged(w, grad, v, lr, beta=0.9, *, both=False):
    v = beta * v + (1 - beta) * grad
    return w - lr * ((1 - beta * both) * grad + beta * v), v


@mistake("nesterov_step", STALE.format("velocity"))
def nesterov_stale(w, grad, v, lr, beta=0.9):
    return reference.nesterov_step(w, grad, v, lr, beta)[0], v


@mistake(
    "nesterov_step",
    "Your `w` is right, but you return the look-ahead direction as `v`. The velocity is updated only once.",
)
def updated_twice(w, grad, v, lr, beta=0.9):
    w, v = reference.nesterov_step(w, grad, v, lr, beta)
    return w, beta * v + grad


@mistake(
    "nesterov_step",
    "In your move, `lr` scales only the gradient. It should scale the velocity's term too.",
    vary={"sign": [1, -1]},
)
def rate_on_gradient_only(w, grad, v, lr, beta=0.9, *, sign=1):
    v = beta * v + grad
    return w - lr * grad - sign * beta * v, v


def divided(w, direction, squares, lr, eps, slip):
    """The move that all adaptive steps share, with one slip in its denominator."""
    root = np.sqrt(squares)
    if slip == "adrift":
        return w - lr * direction / root + eps
    if slip == "adrift in brackets":
        return w - lr * (direction / root + eps)
    below = {
        "inside": np.sqrt(squares + eps),
        "floor": np.maximum(root, eps),
        "no root": squares + eps,
    }
    return w - lr * direction / below.get(slip, root + eps)


def with_cache(w, grad, cache, lr, eps, slip=None):
    """`cache` is the new one."""
    return divided(w, grad, cache, lr, eps, slip), cache


def faded(grad, cache, decay):
    return decay * cache + (1 - decay) * grad**2


ADRIFT = {"slip": ["adrift", "adrift in brackets"]}


@mistake("adagrad_step", EPS_INSIDE)
def adagrad_eps_inside(w, grad, cache, lr, eps=1e-8):
    return with_cache(w, grad, cache + grad**2, lr, eps, "inside")


@mistake("adagrad_step", EPS_FIXED, vary=EPSILONS)
def adagrad_eps_fixed(w, grad, cache, lr, eps=1e-8, *, fixed=1e-8):
    return reference.adagrad_step(w, grad, cache, lr, fixed)


@mistake("adagrad_step", EPS_MISSING)
def adagrad_eps_missing(w, grad, cache, lr, eps=1e-8):
    return reference.adagrad_step(w, grad, cache, lr, 0)


@mistake("adagrad_step", EPS_ADRIFT, vary=ADRIFT)
def adagrad_eps_adrift(w, grad, cache, lr, eps=1e-8, *, slip="adrift"):
    return with_cache(w, grad, cache + grad**2, lr, eps, slip)


@mistake("adagrad_step", EPS_FLOOR)
def adagrad_eps_floor(w, grad, cache, lr, eps=1e-8):
    return with_cache(w, grad, cache + grad**2, lr, eps, "floor")


@mistake("adagrad_step", NO_ROOT)
def adagrad_no_root(w, grad, cache, lr, eps=1e-8):
    return with_cache(w, grad, cache + grad**2, lr, eps, "no root")


@mistake("adagrad_step", OLD_CACHE)
def adagrad_old_cache(w, grad, cache, lr, eps=1e-8):
    return with_cache(w, grad, cache, lr, eps)[0], cache + grad**2


@mistake("adagrad_step", STALE.format("cache"))
def adagrad_stale(w, grad, cache, lr, eps=1e-8):
    return reference.adagrad_step(w, grad, cache, lr, eps)[0], cache


@mistake(
    "adagrad_step",
    "You replace the cache with this gradient's square. It should keep the earlier ones too.",
)
def cache_replaced(w, grad, cache, lr, eps=1e-8):
    return with_cache(w, grad, grad**2, lr, eps)


@mistake(
    "adagrad_step",
    "You add the sum of all the squares to every element of the cache. Each weight keeps its own.",
)
def cache_shared(w, grad, cache, lr, eps=1e-8):
    return with_cache(w, grad, cache + np.sum(grad**2), lr, eps)


@mistake("adagrad_step", UNSQUARED.format("cache"))
def adagrad_unsquared(w, grad, cache, lr, eps=1e-8):
    return with_cache(w, grad, cache + grad, lr, eps)


@mistake("rmsprop_step", UNSQUARED.format("cache"))
def rmsprop_unsquared(w, grad, cache, lr, decay=0.99, eps=1e-8):
    return with_cache(w, grad, decay * cache + (1 - decay) * grad, lr, eps)


@mistake("rmsprop_step", EPS_INSIDE)
def rmsprop_eps_inside(w, grad, cache, lr, decay=0.99, eps=1e-8):
    return with_cache(w, grad, faded(grad, cache, decay), lr, eps, "inside")


@mistake("rmsprop_step", EPS_FIXED, vary=EPSILONS)
def rmsprop_eps_fixed(w, grad, cache, lr, decay=0.99, eps=1e-8, *, fixed=1e-8):
    return reference.rmsprop_step(w, grad, cache, lr, decay, fixed)


@mistake("rmsprop_step", EPS_MISSING)
def rmsprop_eps_missing(w, grad, cache, lr, decay=0.99, eps=1e-8):
    return reference.rmsprop_step(w, grad, cache, lr, decay, 0)


@mistake("rmsprop_step", EPS_ADRIFT, vary=ADRIFT)
def rmsprop_eps_adrift(w, grad, cache, lr, decay=0.99, eps=1e-8, *, slip="adrift"):
    return with_cache(w, grad, faded(grad, cache, decay), lr, eps, slip)


@mistake("rmsprop_step", EPS_FLOOR)
def rmsprop_eps_floor(w, grad, cache, lr, decay=0.99, eps=1e-8):
    return with_cache(w, grad, faded(grad, cache, decay), lr, eps, "floor")


@mistake("rmsprop_step", NO_ROOT)
def rmsprop_no_root(w, grad, cache, lr, decay=0.99, eps=1e-8):
    return with_cache(w, grad, faded(grad, cache, decay), lr, eps, "no root")


@mistake("rmsprop_step", OLD_CACHE)
def rmsprop_old_cache(w, grad, cache, lr, decay=0.99, eps=1e-8):
    return with_cache(w, grad, cache, lr, eps)[0], faded(grad, cache, decay)


@mistake("rmsprop_step", STALE.format("cache"))
def rmsprop_stale(w, grad, cache, lr, decay=0.99, eps=1e-8):
    return reference.rmsprop_step(w, grad, cache, lr, decay, eps)[0], cache


@mistake(
    "rmsprop_step",
    "You give `decay` to the new square and 1 - decay to the past. `decay` is the share of the cache that is kept.",
)
def decay_reversed(w, grad, cache, lr, decay=0.99, eps=1e-8):
    return reference.rmsprop_step(w, grad, cache, lr, 1 - decay, eps)


@mistake(
    "rmsprop_step",
    "You add the whole new square to your cache. In a moving average the two weights add up to 1.",
)
def square_in_full(w, grad, cache, lr, decay=0.99, eps=1e-8):
    return reference.adagrad_step(w, grad, decay * cache, lr, eps)


@mistake(
    "rmsprop_step",
    "You add the moving average to the old cache, as `+=` would. The average replaces the cache.",
)
def average_added(w, grad, cache, lr, decay=0.99, eps=1e-8):
    return with_cache(w, grad, cache + faded(grad, cache, decay), lr, eps)


@mistake(
    "rmsprop_step",
    "That is AdaGrad: your cache keeps the old squares in full. `decay` should shrink them.",
)
def never_forgets(w, grad, cache, lr, decay=0.99, eps=1e-8):
    return reference.adagrad_step(w, grad, cache, lr, eps)


def adam(w, grad, m, v, t, lr, beta1, beta2, eps, slip=None, powers=None):
    """Adam with one slip. `powers` replaces beta1**t and beta2**t in the corrections."""
    m, v = beta1 * m + (1 - beta1) * grad, faded(grad, v, beta2)
    first, second = (1 - power for power in powers or (beta1**t, beta2**t))
    if slip == "folded":
        eps = eps / np.sqrt(second)
    w = divided(w, m / first, v / second, lr, eps, slip)
    return (w, m / first, v / second) if slip == "hats" else (w, m, v)


@mistake("adam_step", UNCORRECTED)
def adam_uncorrected(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-8):
    return adam(w, grad, m, v, t, lr, beta1, beta2, eps, powers=(0, 0))


@mistake("adam_step", HALF_CORRECTED, vary={"first": [True, False]})
def adam_half_corrected(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-8, *, first=True):
    powers = (beta1**t, 0) if first else (0, beta2**t)
    return adam(w, grad, m, v, t, lr, beta1, beta2, eps, powers=powers)


@mistake("adam_step", NO_POWER)
def adam_no_power(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-8):
    return reference.adam_step(w, grad, m, v, 1, lr, beta1, beta2, eps)


@mistake("adam_step", "You raise 1 - beta to the power `t`. Only beta is raised to it.")
def adam_power_misplaced(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-8):
    _, m, v = reference.adam_step(w, grad, m, v, t, lr, beta1, beta2, eps)
    return w - lr * m / (1 - beta1) ** t / (np.sqrt(v / (1 - beta2) ** t) + eps), m, v


@mistake(
    "adam_step",
    "You correct both moments with the same beta. Each is corrected with the one that averages it.",
    vary={"first": [True, False]},
)
def adam_one_beta(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-8, *, first=True):
    power = (beta1 if first else beta2) ** t
    return adam(w, grad, m, v, t, lr, beta1, beta2, eps, powers=(power, power))


@mistake("adam_step", COUNTS_ON)
def adam_counts_on(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-8):
    return reference.adam_step(w, grad, m, v, t + 1, lr, beta1, beta2, eps)


@mistake("adam_step", FOLDED)
def adam_folded(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-8):
    return adam(w, grad, m, v, t, lr, beta1, beta2, eps, "folded")


@mistake("adam_step", RETURNS_HATS)
def adam_returns_hats(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-8):
    return adam(w, grad, m, v, t, lr, beta1, beta2, eps, "hats")


@mistake("adam_step", STALE.format("moments"))
def adam_stale(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-8):
    return reference.adam_step(w, grad, m, v, t, lr, beta1, beta2, eps)[0], m, v


@mistake("adam_step", EPS_INSIDE)
def adam_eps_inside(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-8):
    return adam(w, grad, m, v, t, lr, beta1, beta2, eps, "inside")


@mistake("adam_step", EPS_FIXED, vary=EPSILONS)
def adam_eps_fixed(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-8, *, fixed=1e-8):
    return reference.adam_step(w, grad, m, v, t, lr, beta1, beta2, fixed)


@mistake("adam_step", EPS_MISSING)
def adam_eps_missing(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-8):
    return reference.adam_step(w, grad, m, v, t, lr, beta1, beta2, 0)


@mistake("adam_step", EPS_ADRIFT, vary=ADRIFT)
def adam_eps_adrift(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-8, *, slip="adrift"):
    return adam(w, grad, m, v, t, lr, beta1, beta2, eps, slip)


@mistake("adam_step", NO_ROOT)
def adam_no_root(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-8):
    return adam(w, grad, m, v, t, lr, beta1, beta2, eps, "no root")


@mistake(
    "adam_step",
    "You add the whole gradient to `m`, as in momentum_step. Adam's `m` is a moving average, whose two weights add up to 1.",
)
def adam_summed_momentum(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-8):
    m, v = beta1 * m + grad, faded(grad, v, beta2)
    return divided(w, m / (1 - beta1**t), v / (1 - beta2**t), lr, eps, None), m, v


@mistake("adam_step", UNSQUARED.format("v"))
def adam_unsquared(w, grad, m, v, t, lr, beta1=0.9, beta2=0.999, eps=1e-8):
    m, v = beta1 * m + (1 - beta1) * grad, beta2 * v + (1 - beta2) * grad
    return divided(w, m / (1 - beta1**t), v / (1 - beta2**t), lr, eps, None), m, v


def less(result, shrinkage):
    return result[0] - shrinkage, result[1], result[2]


@mistake(
    "adamw_step",
    "You add the decay to the gradient. That is Adam with an L2 penalty, where the moments rescale it. AdamW keeps the decay apart from them.",
)
def coupled_decay(w, grad, m, v, t, lr, lam, beta1=0.9, beta2=0.999, eps=1e-8):
    return reference.adam_step(w, grad + lam * w, m, v, t, lr, beta1, beta2, eps)


@mistake(
    "adamw_step",
    "You decay the weights that Adam's step has already moved. The decay is a share of the old `w`.",
)
def decays_the_new_weights(w, grad, m, v, t, lr, lam, beta1=0.9, beta2=0.999, eps=1e-8):
    result = reference.adam_step(w, grad, m, v, t, lr, beta1, beta2, eps)
    return less(result, lr * lam * result[0])


@mistake(
    "adamw_step",
    "Your decay is not scaled by `lr`, as in some texts. Here the learning rate scales both parts of the step.",
)
def decay_without_rate(w, grad, m, v, t, lr, lam, beta1=0.9, beta2=0.999, eps=1e-8):
    return reference.adamw_step(w, grad, m, v, t, lr, lam / lr, beta1, beta2, eps)


@mistake("adamw_step", "Your decay has the wrong sign, so it makes the weights grow.")
def decay_grows(w, grad, m, v, t, lr, lam, beta1=0.9, beta2=0.999, eps=1e-8):
    return reference.adamw_step(w, grad, m, v, t, lr, -lam, beta1, beta2, eps)


@mistake(
    "adamw_step",
    "Your decay is twice as strong as it should be, as in texts whose penalty is lam * sum(w**2). This course's penalty has a factor of 1/2.",
)
def decay_doubled(w, grad, m, v, t, lr, lam, beta1=0.9, beta2=0.999, eps=1e-8):
    return reference.adamw_step(w, grad, m, v, t, lr, 2 * lam, beta1, beta2, eps)


@mistake(
    "adamw_step",
    "You use the default `beta1`, `beta2` and `eps` whatever is passed. If you call adam_step, pass them to it.",
)
def settings_dropped(w, grad, m, v, t, lr, lam, beta1=0.9, beta2=0.999, eps=1e-8):
    return reference.adamw_step(w, grad, m, v, t, lr, lam)


@mistake("adamw_step", UNCORRECTED)
def adamw_uncorrected(w, grad, m, v, t, lr, lam, beta1=0.9, beta2=0.999, eps=1e-8):
    return less(adam_uncorrected(w, grad, m, v, t, lr, beta1, beta2, eps), lr * lam * w)


@mistake("adamw_step", COUNTS_ON)
def adamw_counts_on(w, grad, m, v, t, lr, lam, beta1=0.9, beta2=0.999, eps=1e-8):
    return reference.adamw_step(w, grad, m, v, t + 1, lr, lam, beta1, beta2, eps)


@mistake("adamw_step", FOLDED)
def adamw_folded(w, grad, m, v, t, lr, lam, beta1=0.9, beta2=0.999, eps=1e-8):
    return less(adam_folded(w, grad, m, v, t, lr, beta1, beta2, eps), lr * lam * w)


@mistake("adamw_step", RETURNS_HATS)
def adamw_returns_hats(w, grad, m, v, t, lr, lam, beta1=0.9, beta2=0.999, eps=1e-8):
    return less(adam_returns_hats(w, grad, m, v, t, lr, beta1, beta2, eps), lr * lam * w)


@mistake("adamw_step", EPS_INSIDE)
def adamw_eps_inside(w, grad, m, v, t, lr, lam, beta1=0.9, beta2=0.999, eps=1e-8):
    return less(adam_eps_inside(w, grad, m, v, t, lr, beta1, beta2, eps), lr * lam * w)


@mistake("adamw_step", EPS_FIXED, vary=EPSILONS)
def adamw_eps_fixed(w, grad, m, v, t, lr, lam, beta1=0.9, beta2=0.999, eps=1e-8, *, fixed=1e-8):
    return reference.adamw_step(w, grad, m, v, t, lr, lam, beta1, beta2, fixed)


@mistake(
    "proximal_l1_step",
    "Your threshold is `lam` alone. The penalty is part of the step, so `lr` scales it too.",
)
def threshold_without_rate(w, grad, lr, lam):
    return reference.proximal_l1_step(w, grad, lr, lam / lr)


@mistake(
    "proximal_l1_step",
    "That is a subgradient step: it moves small weights across 0. A soft threshold stops them there.",
    vary={"after": [False, True]},
)
def subgradient_step(w, grad, lr, lam, *, after=False):
    stepped = w - lr * grad
    return stepped - lr * lam * np.sign(stepped if after else w)


@mistake(
    "proximal_l1_step",
    "That is a hard threshold: small weights become 0, but the others stay as they are. They should move towards 0 too.",
)
def hard_threshold(w, grad, lr, lam):
    stepped = w - lr * grad
    return np.where(np.abs(stepped) > lr * lam, stepped, 0)


@mistake(
    "proximal_l1_step",
    "You apply the threshold before the descent step, which then moves the zeros again. It comes last.",
)
def threshold_first(w, grad, lr, lam):
    return reference.proximal_l1_step(w, 0 * grad, lr, lam) - lr * grad


@mistake(
    "proximal_l1_step",
    "You take the sign from the old weights. The descent step may have moved a weight across 0.",
)
def old_sign(w, grad, lr, lam):
    return np.sign(w) * np.abs(reference.proximal_l1_step(w, grad, lr, lam))


@mistake(
    "proximal_l1_step",
    "Your result is never negative. A negative weight moves up towards 0, and keeps its sign until it gets there.",
    vary={"mirrored": [True, False]},
)
def never_negative(w, grad, lr, lam, *, mirrored=True):
    result = reference.proximal_l1_step(w, grad, lr, lam)
    return np.abs(result) if mirrored else np.maximum(result, 0)


@mistake(
    "proximal_l1_step",
    "You take the largest value along axis 0: the second argument of np.max is an axis. Compare each element with 0.",
)
def largest_along_axis(w, grad, lr, lam):
    stepped = w - lr * grad
    return np.sign(stepped) * np.max(np.abs(stepped) - lr * lam, 0)


@mistake(
    "proximal_l1_step",
    "You shrink each weight by a factor, which is what the L2 penalty of ridge does. Lasso's L1 penalty moves each weight towards 0 by the same amount.",
    vary={"form": [0, 1, 2]},
)
def shrinks_by_a_factor(w, grad, lr, lam, *, form=0):
    stepped = w - lr * grad
    return (stepped - lr * lam * w, stepped * (1 - lr * lam), stepped / (1 + lr * lam))[form]


@mistake(
    "proximal_l1_step",
    "You divide by a weight's size, which gives 0 / 0 where the descent step gives exactly 0.",
)
def divides_by_the_size(w, grad, lr, lam):
    stepped = w - lr * grad
    return stepped / np.abs(stepped) * np.maximum(np.abs(stepped) - lr * lam, 0)


@mistake(
    "inverse_time_decay",
    "You divide `lr` by 1 alone and then add the rest. The whole sum is the denominator.",
)
def no_brackets(lr, decay, t):
    return lr + decay * t


@mistake(
    "inverse_time_decay",
    "That is exponential decay, another schedule. Here the denominator grows in a straight line with `t`.",
    vary={"form": [0, 1, 2, 3]},
)
def exponential(lr, decay, t, *, form=0):
    return lr * np.power((np.exp(-decay), 1 / (1 + decay), decay, 1 - decay)[form], t)


@mistake(
    "inverse_time_decay",
    "Your `t` is too large or too small by 1. It counts the steps already taken, so at t = 0 the rate is `lr`.",
    vary={"shift": [1, -1]},
)
def shifted_time(lr, decay, t, *, shift=1):
    return reference.inverse_time_decay(lr, decay, t + shift)


def cut(order, batch_size):
    return [order[start : start + batch_size] for start in range(0, len(order), batch_size)]


def shuffle(n, rng, way):
    """The usual ways to draw an order. A mistake in the cutting shows only beside the same draw."""
    if way == "choice":
        return rng.choice(n, n, replace=False)
    return np.argsort(rng.random(n)) if way == "argsort" else rng.permutation(n)


WAYS = {"way": ["permutation", "choice", "argsort"]}


@mistake(
    "minibatches",
    "You drop the last batch when it is short, as some libraries can. Here every index is used.",
    vary=WAYS,
)
def drops_the_rest(n, batch_size, rng, *, way="permutation"):
    return cut(shuffle(n, rng, way)[: n - n % batch_size], batch_size)


@mistake(
    "minibatches", "When `batch_size` divides n, you add an empty batch at the end.", vary=WAYS
)
def empty_last_batch(n, batch_size, rng, *, way="permutation"):
    return np.split(shuffle(n, rng, way), range(batch_size, n + 1, batch_size))


@mistake(
    "minibatches",
    "You spread the indices evenly over the batches, as `np.array_split` does. Every batch but the last should hold exactly `batch_size`.",
    vary={**WAYS, "up": [True, False]},
)
def even_batches(n, batch_size, rng, *, way="permutation", up=True):
    count = -(-n // batch_size) if up else n // batch_size
    return np.array_split(shuffle(n, rng, way), count)


@mistake(
    "minibatches",
    "You make `batch_size` batches. It is the number of indices in each one.",
    vary=WAYS,
)
def size_as_count(n, batch_size, rng, *, way="permutation"):
    return np.array_split(shuffle(n, rng, way), batch_size)


@mistake(
    "minibatches",
    "Your indices are still in order. Note that `rng.permutation` returns its result, while `rng.shuffle` works in place.",
)
def unshuffled(n, batch_size, rng):
    return cut(np.arange(n), batch_size)


@mistake(
    "minibatches",
    "You shuffle only inside each batch, so the same samples always share one. Shuffle before you cut.",
)
def shuffled_inside(n, batch_size, rng):
    return [rng.permutation(batch) for batch in cut(np.arange(n), batch_size)]


@mistake(
    "minibatches",
    "You draw indices with replacement, so some repeat and others never appear. An epoch visits each one once.",
)
def with_replacement(n, batch_size, rng):
    return cut(rng.integers(n, size=n), batch_size)


@mistake(
    "minibatches", "You shuffle with numpy's global generator. Use the `rng` that is passed in."
)
def global_generator(n, batch_size, rng):
    return cut(np.random.permutation(n), batch_size)


@mistake(
    "minibatches",
    "You shuffle with a fixed seed of your own, so every epoch is alike. Use the `rng` that is passed in.",
    vary={"seed": [0, 42]},
)
def own_seed(n, batch_size, rng, *, seed=0):
    return reference.minibatches(n, batch_size, np.random.default_rng(seed))


def replay(val_losses, patience, improves, resets=True):
    best, waited = 0, 0
    for epoch in range(1, len(val_losses)):
        if improves(val_losses[epoch], val_losses[best], val_losses[epoch - 1]):
            best, waited = epoch, 0 if resets else waited
        elif (waited := waited + 1) >= patience:
            return best, epoch
    return best, len(val_losses) - 1


@mistake(
    "early_stopping",
    "You count a loss that equals the best as an improvement. It must be strictly lower.",
)
def ties_improve(val_losses, patience):
    return replay(val_losses, patience, lambda loss, best, last: loss <= best)


@mistake(
    "early_stopping",
    "You compare each loss with the one before it. An improvement must be lower than the best loss so far.",
    vary={"lowest": [False, True]},
)
def against_the_last(val_losses, patience, *, lowest=False):
    best, stop = replay(val_losses, patience, lambda loss, best, last: loss < last)
    return np.argmin(val_losses[: stop + 1]) if lowest else best, stop


@mistake(
    "early_stopping",
    "You count all the epochs without improvement. The count starts again after each improvement.",
)
def count_never_resets(val_losses, patience):
    return replay(val_losses, patience, lambda loss, best, last: loss < best, resets=False)


@mistake(
    "early_stopping",
    "You ask for an improvement of some minimum size, as some libraries do. Here any decrease counts.",
    minor=True,
    vary={"least": [1e-8, 1e-4, 1e-3]},
)
def least_improvement(val_losses, patience, *, least=1e-8):
    return replay(val_losses, patience, lambda loss, best, last: loss < best - least)


@mistake(
    "early_stopping",
    "You wait one epoch too long, as some libraries do. Here the run stops when the best lies exactly `patience` epochs back.",
)
def too_patient(val_losses, patience):
    return reference.early_stopping(val_losses, patience + 1)


@mistake(
    "early_stopping",
    "Your best epoch is the best of the whole curve. Epochs after the stop never ran.",
)
def best_of_all(val_losses, patience):
    return np.argmin(val_losses), reference.early_stopping(val_losses, patience)[1]


@mistake(
    "early_stopping",
    "You count the waiting epochs from the lowest loss of the whole curve. The run may have stopped before it got there.",
)
def waits_from_the_lowest(val_losses, patience):
    best = np.argmin(val_losses)
    return best, min(best + patience, len(val_losses) - 1)


@mistake(
    "early_stopping",
    "When the run does not stop early, your stop is after the last epoch. It should be the last epoch.",
    vary={"waits": [False, True]},
)
def past_the_end(val_losses, patience, *, waits=False):
    best, _ = reference.early_stopping(val_losses, patience)
    return best, best + patience if waits else min(best + patience, len(val_losses))


@mistake(
    "early_stopping",
    "When the run does not stop early, you return nothing. The stop is then the last epoch.",
)
def no_return_at_the_end(val_losses, patience):
    best, stop = reference.early_stopping(val_losses, patience)
    return (best, stop) if stop - best == patience else None


@mistake("early_stopping", "You count epochs from 1. They count from 0.")
def epochs_from_one(val_losses, patience):
    return np.add(reference.early_stopping(val_losses, patience), 1)


@mistake("early_stopping", "You return the stop first. The best epoch comes first.")
def stop_first(val_losses, patience):
    return reference.early_stopping(val_losses, patience)[::-1]


@mistake("early_stopping", "You return the best loss itself, not the number of its epoch.")
def best_loss(val_losses, patience):
    best, stop = reference.early_stopping(val_losses, patience)
    return val_losses[best], stop


@mistake("early_stopping", "You treat a higher value as better. These are losses.")
def higher_is_better(val_losses, patience):
    return reference.early_stopping(-val_losses, patience)


@mistake(
    "gradient_descent",
    "You use the gradient at the starting point for every step. It changes as the weights move.",
)
def one_gradient(grad_fn, w, lr, steps):
    return w - steps * lr * grad_fn(w)


@mistake(
    "gradient_descent",
    "Your result is one step from the start. Does each step begin where the last ended, and is `return` outside the loop?",
)
def one_step(grad_fn, w, lr, steps):
    return reference.gradient_descent(grad_fn, w, lr, min(steps, 1))


@mistake(
    "gradient_descent",
    "You take one step too many or too few. Check the ends of your range.",
    vary={"extra": [1, -1]},
)
def miscounted(grad_fn, w, lr, steps, *, extra=1):
    return reference.gradient_descent(grad_fn, w, lr, steps + extra)


@mistake("gradient_descent", UPHILL)
def descent_uphill(grad_fn, w, lr, steps):
    return reference.gradient_descent(grad_fn, w, -lr, steps)


@mistake(
    "gradient_descent",
    "You stop early once the gradient is small. Take every one of the steps.",
    minor=True,
    vary={"small": [1e-8, 1e-6]},
)
def stops_when_flat(grad_fn, w, lr, steps, *, small=1e-8):
    for _ in range(steps):
        if np.linalg.norm(grad := grad_fn(w)) < small:
            break
        w = w - lr * grad
    return w
