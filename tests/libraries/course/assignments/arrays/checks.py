import jax.numpy as jnp

from grader.author import Assignment

assignment = Assignment("Arrays", allow=["jax"])


def inputs(d):
    N = d.size("N")
    return jnp.asarray(d.floats(N)), jnp.asarray(d.floats(N))


assignment.exercise("mse", inputs).example([3, 0], [0, 0], gives=4.5)
assignment.exercise("mse_grad", inputs).gradient(of="mse")
