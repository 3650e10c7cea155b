"""Arrays in JAX."""

import jax.numpy as jnp


def mse(pred, y):
    """The mean of (pred - y)**2, both (N,)."""
    return jnp.mean((pred - y) ** 2)


def mse_grad(pred, y):
    """The gradient of mse with respect to pred."""
    return 2 * (pred - y) / len(y)
