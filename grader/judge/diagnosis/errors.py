"""Puts the exceptions of typical slips into plain words. No text of the exception is repeated."""

import re

from grader.judge.diagnosis.finding import Finding
from grader.values.outputs import Raised

# A name, the start of the exception's text, and the sentence. The first match counts.
_ERRORS = (
    (
        "matrix product",
        r"ValueError: (matmul: |shapes .* not aligned)",
        "The two sides of a matrix product do not fit. Write down their shapes, and check their "
        "order, any transpose and any slice.",
    ),
    (
        "broadcast",
        r"ValueError: .*broadcast|IndexError: shape mismatch",
        "You combine two arrays whose shapes do not line up. Write out each one's shape. Usual "
        "causes are a lost axis (`keepdims`), a transposed or reversed product, and `*` for `@`.",
    ),
    (
        "truth of an array",
        r"ValueError: The truth value of an",
        "You use a whole array as one true or false value, as `if`, `and`, `or` and Python's own "
        "`max` and `min` do. Use numpy's elementwise functions.",
    ),
    (
        "array for a number",
        r"TypeError: only .* (converted to Python scalars|converted to a scalar index)",
        "You pass a whole array where one number is needed, as in `float`, `range`, an `axis` or "
        "the functions of `math`.",
    ),
    (
        "caret",
        r"TypeError: (ufunc 'bitwise_xor'|unsupported operand type\(s\) for \^)",
        "You use `^`, which in Python is exclusive or, not a power.",
    ),
    (
        "bitwise",
        r"TypeError: ufunc 'bitwise_",
        "You apply `&` or `|` to floats. They bind more tightly than a comparison, so each "
        "comparison needs its own brackets.",
    ),
    (
        "None",
        r"\w+Error: .*'?NoneType",
        "You go on to use a value that is None. Look for a helper with no `return`, or a method "
        "that works in place and returns nothing, as `shuffle`, `sort` and `append` do.",
    ),
    (
        "float index",
        r"IndexError: (arrays used as indices|only integers)|TypeError: (.* indices must be int"
        r"|'(numpy\.)?float\d*' object cannot be interpreted as an integer)",
        "You use something other than integers as an index or a count. Note that `/`, `np.ceil` "
        "and `np.zeros` give floats.",
    ),
    (
        "missing axis",
        r"AxisError|IndexError: (too many indices|invalid index to scalar)"
        r"|TypeError: (.*(float|int)\d*' (object is not (subscr|iterable)|has no len)|len\(\) of)",
        "You index, loop over or reduce an axis that the value does not have. Check how many axes "
        "it has at that point, and which shapes the docstring allows.",
    ),
    (
        "mask shape",
        r"IndexError: boolean index did not match|ValueError: NumPy boolean array indexing",
        "A boolean mask does not fit the array that it picks from, or the values assigned to it.",
    ),
    (
        "past the end",
        r"IndexError: .*out of (bounds|range)",
        "An index runs past the end of an axis or of a shape. Check which axis each index is for, "
        "and where each range stops.",
    ),
    (
        "shape as arguments",
        r"TypeError: Cannot interpret '\d+' as a data type",
        "You give a shape as separate arguments, so numpy reads the second as a data type. A shape "
        "is one tuple.",
    ),
    (
        "joining",
        r"ValueError: (all (the )?input array|setting an array element with a sequence)",
        "You put together pieces whose shapes do not fit, or store an array where one number goes. "
        "Check the shape of each piece.",
    ),
    (
        "reshape",
        r"ValueError: cannot reshape",
        "You reshape an array to a shape that holds another number of elements.",
    ),
    (
        "unpacking",
        r"ValueError: (too many|not enough) values to unpack|TypeError: cannot unpack",
        "You unpack a value into another number of names than it has items. Check what a helper "
        "returns, or how many axes a shape may have.",
    ),
    (
        "integer array",
        r"\w*TypeError: (Cannot cast ufunc|numpy boolean|The numpy boolean)",
        "You do arithmetic in an array of integers or booleans that cannot hold the result. Make "
        "it a float array first.",
    ),
    (
        "list for an array",
        r"TypeError: (can't multiply sequence|can only concatenate"
        r"|(unsupported|bad) operand .*'(list|tuple)')|AttributeError: '(list|tuple)' object",
        "You treat a list or a tuple as an array. Convert it, or unpack it if it holds several "
        "results.",
    ),
    (
        "old random",
        r"AttributeError: '[\w.]*Generator' object has no",
        "You call a method that a numpy `Generator` does not have. Its methods are not all named "
        "like the functions of `np.random`.",
    ),
    (
        "not in the module",
        r"AttributeError: (module '|`np\.)",
        "You use a name that its module does not have. Check the spelling; numpy has also dropped "
        "some old names, such as `np.math` and `np.float`.",
    ),
    (
        "no such attribute",
        r"AttributeError: .* has no attribute",
        "You use a method or attribute that the value does not have. Check its spelling, and "
        "whether the value is an array or a plain number.",
    ),
    (
        "unset variable",
        r"UnboundLocalError",
        "You read a variable before it has a value. Look for one that is set only inside a loop or "
        "a branch, or that is named like a function that you call.",
    ),
    (
        "undefined name",
        r"NameError",
        "You use a name that is not defined. Look for a misspelling or a missing import.",
    ),
    (
        "not callable",
        r"TypeError: .* object is not callable",
        "You call something that is not a function. Look for a missing `*` before a bracket, round "
        "brackets in place of square ones, or a variable named like a function.",
    ),
    (
        "not called",
        r"TypeError: .*'(builtin_function_or_method|function|method)'",
        "You use a function itself where its result is needed. Are the call's brackets missing?",
    ),
    (
        "arguments",
        r"TypeError: .*(positional argument|keyword argument|multiple values for|takes (from|at) )",
        "A function is called with arguments that it does not take. Keep the stub's signature, and "
        "check each call that you make.",
    ),
    ("missing key", r"KeyError", "You look up a key that the dict does not hold."),
    (
        "domain",
        r"ValueError: (math domain error|expected a (positive|nonnegative) input)",
        "You give a function of `math` a value outside its domain, such as the log of 0. Unlike "
        "numpy's functions, those raise an error.",
    ),
    ("division by zero", r"ZeroDivisionError", "You divide by zero."),
    ("overflow", r"OverflowError", "A number in your working grows too large to be held."),
    (
        "empty",
        r"ValueError: .*(zero-size array|empty|at least one array)",
        "You reduce or join a sequence that is empty.",
    ),
    (
        "linear algebra",
        r"LinAlgError",
        "You give `np.linalg` a matrix that is singular or has the wrong shape.",
    ),
    ("recursion", r"RecursionError", "Your code calls itself without end, or too deeply."),
)


def typical_error(error: Raised) -> Finding | None:
    for name, text, sentence in _ERRORS:
        if re.match(text, error.message[:500]):
            return Finding(f"error: {name}", sentence)
    return None
