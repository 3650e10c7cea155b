"""The exceptions of PyTorch and JAX, for `errors.py`."""

# How they word an error that numpy has too, by its name there.
ALIKE = {
    "matrix product": r"RuntimeError: (mat1 and mat2 shapes|Expected size for first two dim|size "
    r"mismatch, got)|TypeError: dot_general requires contracting",
    "broadcast": r"RuntimeError: (The size of tensor a|output with shape .* the broadcast)"
    r"|TypeError: .*shapes for broadcasting",
    "array for a number": r"ValueError: only one element tensors",
    "caret": r"\w+Error: \"bitwise_xor",
    "index type": r"IndexError: tensors used as indices",
    "missing axis": r"IndexError: Dimension out of range|ValueError: axis -?\d+ is out of bounds",
    "joining": r"RuntimeError: (Sizes of tensors must match|stack expects each)",
    "integer array": r"RuntimeError: (result type Float can't be cast|mean\(\): could not infer)",
}

# A name, the start of the exception's text, and the sentence.
OWN = (
    (
        "values and indices",
        r"\w+Error: .*torch\.return_types",
        "With a `dim`, functions such as `max` and `sort` return both values and indices. Take "
        "`.values`.",
    ),
    (
        "truth of a tensor",
        r"RuntimeError: Boolean value of Tensor",
        "A whole tensor is used as one true or false value. Look for `if`, `and`, `or`, or "
        "Python's own `max` and `min`. For each element, use `torch.where` or `torch.maximum`.",
    ),
    (
        "view",
        r"RuntimeError: view size is not compatible",
        "`view` needs a tensor whose elements are in order, and a transpose changes that. Use "
        "`reshape`.",
    ),
    (
        "two types",
        r"RuntimeError: .*(the same dtype|expected scalar type)",
        "You combine tensors of two types, such as float32 and float64. Give a new tensor the "
        "`dtype` of the input.",
    ),
    (
        "parameter changed",
        r"RuntimeError: a (view of a )?leaf Variable that requires grad",
        "You change a parameter in place while gradients are recorded. Do that inside "
        "`torch.no_grad()`.",
    ),
    (
        "needed for the gradient",
        r"RuntimeError: one of the variables needed for gradient",
        "You change a tensor in place that the backward pass still needs. Write `x = x + y` "
        "instead of `x += y`.",
    ),
    (
        "numpy on a tensor",
        r"RuntimeError: Can't call numpy\(\)",
        "You use numpy on a tensor that records gradients. Use PyTorch's functions instead.",
    ),
    (
        "module not set up",
        r"AttributeError: (cannot assign \w+ before Module|.* no attribute '_(modules|parameters))",
        "Call `super().__init__()` first in your `__init__`.",
    ),
    (
        "GPU",
        r"\w+Error: (Torch not compiled with CUDA|No CUDA GPUs|Found no NVIDIA)",
        "Grading has no GPU. Use the `device` of the input.",
    ),
    (
        "JAX array changed",
        r"TypeError: .*JAX arrays are immutable",
        "A JAX array cannot be changed. `x.at[i].set(y)` gives a new one.",
    ),
)
