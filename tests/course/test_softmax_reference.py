import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special
from sklearn.metrics import hinge_loss, log_loss
from sklearn.preprocessing import label_binarize

from solutions.softmax import reference

rng = np.random.default_rng(0)
X, W, y = rng.normal(size=(12, 3)), rng.normal(size=(3, 4)), np.arange(12) % 4
scores = X @ W


@pytest.mark.parametrize("scale", [1, 300])
def test_softmax_against_scipy(scale):
    s = scale * scores
    assert_allclose(reference.softmax(s), special.softmax(s, axis=1), atol=1e-14)
    assert_allclose(reference.log_softmax(s), special.log_softmax(s, axis=1), atol=1e-12)


def test_losses_against_scikit_learn():
    probs, targets = special.softmax(scores, axis=1), rng.dirichlet(np.ones(4), 12)
    assert_allclose(reference.one_hot(y, 5), label_binarize(y, classes=range(5)))
    assert_allclose(reference.softmax_loss(scores, y), log_loss(y, probs))
    assert_allclose(
        reference.cross_entropy(probs, targets), -special.xlogy(targets, probs).sum() / 12
    )
    two, labels = scores[:, :2], y % 2
    assert_allclose(reference.svm_loss(two, labels), hinge_loss(labels, two[:, 1] - two[:, 0]))


@pytest.mark.parametrize("kind", ["softmax", "svm"])
def test_gradients_against_pytorch(kind):
    torch = pytest.importorskip("torch")
    weights, labels = torch.tensor(W, requires_grad=True), torch.tensor(y)
    s = torch.tensor(X) @ weights
    s.retain_grad()
    if kind == "softmax":
        data = torch.nn.functional.cross_entropy(s, labels)
    else:
        data = 4 * torch.nn.functional.multi_margin_loss(s, labels)  # PyTorch divides by C
    total = data + 0.15 * weights.square().sum()
    total.backward()
    loss, dW = getattr(reference, f"linear_{kind}_loss")(W, X, y, 0.3)
    assert_allclose(loss, total.item())
    assert_allclose(dW, weights.grad)
    assert_allclose(getattr(reference, f"{kind}_loss_grad")(scores, y), s.grad, atol=1e-15)
    assert_allclose(reference.predict(scores), s.argmax(1))
