"""Puts common exceptions into plain words. No text of the exception is repeated."""

import re

from grader.data.source.code import Location
from grader.feedback.diagnosis import tensor_errors
from grader.feedback.diagnosis.finding import Phrase, phrase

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
        "Two shapes do not fit together. Print each `.shape` on that line. Look for "
        "a slice that passes the end, a lost axis, a wrong transpose, or `*` instead of `@`.",
    ),
    (
        "truth of an array",
        r"ValueError: The truth value of an",
        "A whole array is used as one true or false value. Look for `if`, `and`, `or`, or "
        "Python's own `max` and `min`. For each element, use `np.where` or `np.maximum`.",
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
        "You use `^`, which in Python is not a power. A power is written `**`.",
    ),
    (
        "None",
        r"\w+Error: .*NoneType",
        "You use a value that is None. Look for a function with no `return`, or a line such as "
        "`a = a.append(b)`: `append`, `remove`, `sort` and `reverse` change `a` and return None.",
    ),
    (
        "not called",
        r"TypeError: .*'(builtin_function_or_method|function|method)'",
        "You use a function itself where its result is needed. Are its round brackets missing, "
        "or are they square?",
    ),
    (
        "sequence for a count",
        r"TypeError: '(list|tuple|range)' object cannot be interpreted as an integer",
        "You use a whole sequence where one integer is needed, as in `range(items)`. Do you mean "
        "`len(items)`?",
    ),
    (
        "index type",
        r"IndexError: (arrays used as indices|only integers)|TypeError: (.* indices must be int"
        r"|.* cannot be interpreted as an integer|.* must be of integral)",
        "You use something other than an integer as an index or a count. Look for an item used as "
        "its own index, or for a float from `np.ceil` or `/`. `//` gives an integer.",
    ),
    (
        "number for a sequence",
        r"TypeError: .*(float|int|bool)\d*' (object )?is not (iterable|a container)"
        r"|TypeError: iteration over a 0-d",
        "You use one number where Python needs a sequence. Look for `for i in n`, which needs "
        "`range(n)`, for `x in n`, or for `items += n`, which needs `items.append(n)`.",
    ),
    (
        "number unpacked",
        r"TypeError: cannot unpack non-iterable",
        "You unpack one value into several names, as in `a, b = n`. Check what the right side or "
        "the loop gives.",
    ),
    (
        "number indexed",
        r"TypeError: .*(float|int|bool)\d*' (object (is not subscr|does not support)|has no len)"
        r"|IndexError: invalid index to scalar|TypeError: len\(\) of unsized",
        "You use `[...]` or `len` on one number. Print the value just before that line.",
    ),
    (
        "missing axis",
        r"AxisError|IndexError: too many indices",
        "You use an axis that the array does not have. Check how many axes it has at that point, "
        "and which shapes the docstring allows.",
    ),
    (
        "outside a sequence",
        r"IndexError: (list|tuple|pop|string|range object) .*out of range",
        "You use an index that the sequence does not have. The last index is the length minus 1, "
        "and an empty sequence has none.",
    ),
    (
        "outside an axis",
        r"IndexError: .*out of (bounds|range)",
        "You use an index that is outside its axis. Check which axis each index is for, and where "
        "each range stops.",
    ),
    (
        "not an item",
        r"ValueError: .*(not in (list|tuple)|is not in list)",
        "You use `remove` or `index` with a value that is not in the sequence.",
    ),
    (
        "tuple changed",
        r"TypeError: 'tuple' object does(n't| not) support item"
        r"|AttributeError: 'tuple' object has no attribute '(append|extend|insert|pop|remove"
        r"|reverse|sort|copy)'",
        "You use a tuple as if it were a list. A tuple cannot be changed, and lacks methods such "
        "as `append` and `sort`. `list(...)` makes a list from it.",
    ),
    (
        "joined to a sequence",
        r"TypeError: (can only concatenate|unsupported operand type\(s\) for \+=?: .*'(list"
        r"|tuple)')",
        "You use `+` between a list or a tuple and a value of another type. It can only join two "
        "lists, or two tuples.",
    ),
    (
        "compared types",
        r"TypeError: '[<>]=?' not supported between",
        "You compare two values of different kinds, such as a number and a whole list. Check what "
        "each side is at that point.",
    ),
    (
        "shape as arguments",
        r"TypeError: Cannot interpret '\d+' as a data type",
        "You give a shape as separate arguments, so numpy reads the second as a data type. A shape"
        " is one tuple.",
    ),
    (
        "joining",
        r"ValueError: (all (the )?input array|setting an array element with a sequence)",
        "You put together pieces whose shapes do not fit, or store an array in the place of one "
        "number. Check the shape of each piece.",
    ),
    (
        "unpacking",
        r"ValueError: (too many|not enough) values to unpack",
        "You unpack a value into too many or too few names. Check what a helper returns, or how "
        "many axes a shape has.",
    ),
    (
        "integer array",
        r"\w*TypeError: (Cannot cast ufunc|numpy boolean|The numpy boolean)",
        "You do arithmetic in an array of integers or booleans that cannot hold the result. Make "
        "it a float array first.",
    ),
    (
        "list for an array",
        r"TypeError: (can't multiply sequence|(unsupported|bad) operand .*'(list|tuple)')"
        r"|AttributeError: '(list|tuple)' object has no attribute '(shape|size|ndim|T|sum|mean"
        r"|max|min|dot|reshape|astype)'",
        "You use a list or a tuple as if it were a number or an array. Check what the value is at "
        "that point.",
    ),
    (
        "not in the module",
        r"AttributeError: (module '|`np\.)",
        "You use a name that its module does not have. Check the spelling, and whether your "
        "version of the module still has it.",
    ),
    (
        "no such attribute",
        r"AttributeError: .* has no attribute",
        "You use a method or attribute that the value does not have. Check its spelling, and what "
        "type the value has at that point.",
    ),
    (
        "unset variable",
        r"UnboundLocalError",
        "You read a variable before it has a value. Look for one that is set later, or only inside "
        "a loop or an `if`, or that has the name of a function that you call.",
    ),
    (
        "undefined name",
        r"NameError",
        "You use a name that is not defined. Look for a spelling mistake or a missing import.",
    ),
    (
        "not callable",
        r"TypeError: .* object is not callable",
        "You call something that is not a function. Look for a missing `*` before a bracket, round"
        " brackets instead of square ones, or a variable with the name of a function.",
    ),
    (
        "arguments",
        r"TypeError: .*(positional argument|keyword argument|multiple values for|takes (from|at"
        r"|exactly|no) |expected .*\d+ arguments?)",
        "A function is called with the wrong arguments. Keep the `def` line of the starter code, "
        "and check each call that you make.",
    ),
    ("missing key", r"KeyError", "You use a key that is not in the dict or the set."),
    (
        "domain",
        r"ValueError: (math domain error|expected a (positive|nonnegative) input)",
        "You give a function of `math` a value that it does not accept, as in the log of 0. These "
        "functions raise an error where numpy's give nan or inf.",
    ),
    ("division by zero", r"ZeroDivisionError", "You divide by zero."),
    ("not a type", r"TypeError: isinstance", "`isinstance` needs a type, such as `np.ndarray`."),
    (
        "empty",
        r"ValueError: .*(zero-size array|(an|is) empty|at least one array)"
        r"|IndexError: pop from (an )?empty",
        "You use an empty sequence where at least one item is needed.",
    ),
    (
        "recursion",
        r"RecursionError",
        "Your code calls itself too many times. Check the case in which it should stop.",
    ),
)


def typical_error(message: str, location: Location | None = None) -> Phrase | None:
    """`message` starts with the exception's class, as in "KeyError: 3"."""
    if location and re.match(r"\s*(raise|assert)\b", location.text):
        return phrase("own_error")  # its words are the student's, and say nothing of the cause
    for name, start, sentence in (*tensor_errors.OWN, *_ERRORS):
        if re.match(f"{start}|{tensor_errors.ALIKE.get(name, start)}", message[:500]):
            return phrase("quoted", name=f"error: {name}", text=sentence)
    return None
