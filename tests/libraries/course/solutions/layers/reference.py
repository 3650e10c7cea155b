"""Layers in PyTorch. Tensors are float32, and no function changes its arguments."""

import torch
from torch import nn


def softmax(x):
    """The softmax of each row of x, (N, C)."""
    e = (x - x.max(dim=-1, keepdim=True).values).exp()
    return e / e.sum(dim=-1, keepdim=True)


def cross_entropy(scores, y):
    """The mean of -log softmax(scores)[i, y[i]], for scores (N, C) and labels y (N,)."""
    z = scores - scores.max(dim=1, keepdim=True).values
    return (z.exp().sum(dim=1).log() - z[torch.arange(len(y)), y]).mean()


class LayerNorm(nn.Module):
    """Normalises the last axis. Parameters: weight and bias, both (D,)."""

    def __init__(self, D, eps=1e-5):
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.ones(D)), nn.Parameter(torch.zeros(D))
        self.eps = eps

    def forward(self, x):
        centred = x - x.mean(dim=-1, keepdim=True)
        variance = (centred**2).mean(dim=-1, keepdim=True)
        return centred / torch.sqrt(variance + self.eps) * self.weight + self.bias


class Attention(nn.Module):
    """One head. Parameters: the nn.Linear layers query, key and value, from D to H."""

    def __init__(self, D, H, bias=True):
        super().__init__()
        self.query, self.key, self.value = (nn.Linear(D, H, bias=bias) for _ in range(3))

    def forward(self, x):
        q, k, v = self.query(x), self.key(x), self.value(x)
        return softmax(q @ k.T / q.shape[1] ** 0.5) @ v


class Swish(torch.autograd.Function):
    """x * sigmoid(x), with its own backward pass."""

    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x * torch.sigmoid(x)

    @staticmethod
    def backward(ctx, dout):
        (x,) = ctx.saved_tensors
        s = torch.sigmoid(x)
        return dout * (s + x * s * (1 - s))


class Momentum(torch.optim.Optimizer):
    """v = beta * v + grad, then p -= lr * v. Parameters without a gradient stay as they are."""

    def __init__(self, params, lr, beta=0.9):
        super().__init__(params, {"lr": lr, "beta": beta})

    @torch.no_grad()
    def step(self):
        for group in self.param_groups:
            for p in (p for p in group["params"] if p.grad is not None):
                v = self.state[p].get("v", 0) * group["beta"] + p.grad
                self.state[p]["v"] = v
                p -= group["lr"] * v
