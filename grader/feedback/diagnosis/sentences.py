"""The words of the general diagnoses, by kind. `errors.py` has those for exceptions.

A statement says only what was measured. A likely cause is a question, or follows "Look for".
Use short sentences and common words: English is not every student's first language.
"""

_GENERAL = {
    "quoted": "{text}",  # the words of a course's author, or of a table elsewhere
    "see_check": "The check `{here}` shows this.",
    "on_other_inputs": "On some other inputs, {claim:lower}",
    "result": "your result",
    "it": "it",
    "each": "each of them",
    "code": "`{code}`",
    "step_argument": "an argument of `{step}`",
    "here": " ({name} = {value} here)",
    "statement": "{subject} {predicate}",
    "after_sign": "If you change the sign of your result, a known mistake is left:",
    "after_mean": "If you divide your result by {size}, as in a mean, a known mistake is left:",
}

_BEHAVIOUR = {
    "defaults": "Your result is wrong when the optional arguments are left out. Keep the defaults "
    "that the starter code has.",
    "at_defaults": "Your result is wrong when the optional arguments have their default values.",
    "state": "Your result is right on a first call, but not after other calls. Your code keeps "
    "something between calls: look for a global variable, a cache, or a list or dict as a default "
    "argument.",
    "blind": "Your result stayed the same when the checks changed the values in its input.",
    "ignores_one": "Your result stayed the same when the checks changed {names}. Is it unused, "
    "or do you use a fixed value or another argument instead?",
    "ignores_several": "Your result stayed the same when the checks changed {names:or}. Is a term "
    "missing, or do you forget to pass them to another function?",
    "returns_input": "Your result is the same as the input `{name}`.",
    "whole_numbers": "Your result loses everything after the decimal point for some inputs. Look "
    "for an integer array: `np.vectorize` makes one if its first result is 0 and not 0.0.",
    "inexact": "{subject} is close to the expected value, but not exact. Look for a small "
    "constant that you add, or a constant that is rounded.",
    "inexact_gradient": "{subject} is close to the expected value, but not exact. Look for a "
    "small constant that you add, or a numerical estimate of the gradient. Derive it by hand.",
}

_CONDITIONS = {
    "wrong_when": "Your result is wrong when {trait}.",
    "raises_when": "Your code raises an error when {trait}.",
    "right_when": "Your result is right when {trait}, so look at the terms that make no "
    "difference in that case.",
    "edge.always": "Your code is right on ordinary inputs, but not when {trait}.",
    "edge.sometimes": "Your code is right on ordinary inputs, but not always when {trait}.",
    "edge.also_extreme": "Your code also fails the check with extreme values.",
    "raises": "It raises an error.",
    "gives_nan": "Your result has nan in it. Look for `0 * log(0)`, `0 / 0`, `inf / inf` or "
    "`inf - inf`.",
    "gives_inf": "Your result has inf in it. Look for a log of 0, a division by 0, or an `exp` of "
    "a large number.",
    "try_by_hand": "Follow your code by hand for such an input.",
    "advice.short": "Look for a `squeeze`, an index that removes an axis, or a step that needs "
    "two values.",
    "advice.ties": "See what the docstring asks for in that case.",
    "advice.extreme": "Look for a step that overflows or becomes 0, or for a clip or a small "
    "added constant, for example inside a log.",
}

# These follow "when".
_TRAITS = {
    "empty": "{name} is empty",
    "one_item": "{name} has only one item",
    "short_axis": "{name} has an axis of length 1",
    "equals": "{name} is {value}",
    "all_zeros": "{name} is all zeros",
    "has_zero": "{name} contains a 0",
    "repeats": "{name} has the same value more than once",
    "no_repeats": "{name} has no value more than once",
    "huge": "{name} has values that are far from 0",
    "tiny": "{name} has values that are very close to 0",
    "huge_number": "{name} is far from 0",
    "tiny_number": "{name} is very close to 0",
    "extreme": "the values are extreme",
    "sizes_differ": "{one} and {two} are different",
    "sizes_equal": "{one} equals {two}",
    "smaller": "{one} is smaller than {two}",
    "not_multiple": "{size} is not a multiple of {name}",
    "multiple": "{size} is a multiple of {name}",
    "one_axis": "{name} has one axis",
    "several_axes": "{name} has more than one axis",
    "axes": "{name} has {count} axes",
    "is_list": "{name} is a list",
    "is_tuple": "{name} is a tuple",
    "among": "{number} equals an item of {name}",
    "not_among": "{number} is not in {name}",
    "above_all": "{number} is larger than every item of {name}",
    "below_all": "{number} is smaller than every item of {name}",
    "at_least_all": "no item of {name} is larger than {number}",
    "at_most_all": "no item of {name} is smaller than {number}",
    "below_some": "{number} is not larger than the largest item of {name}",
    "above_some": "{number} is larger than the smallest item of {name}",
}

_FORMS = {
    "none": "Your function returns None. Is a `return` missing?",
    "none_sometimes": "Your function returns None for some inputs. Does every path through it end "
    "in a `return`?",
    "none_there": "Your function returns None in this case. Is a `return` missing for it?",
    "none_expected": "For this input, your function should return None.",
    "not_changed": (
        "Your code leaves `{name}` as it was, but must change it in place. Assigning to a "
        "variable does not do that: assign to its items, as in `{name}[...] = ...`."
    ),
    "none_when": "Your function returns None when {trait}. Is a `return` missing for that case?",
    "wrong_order": "You return the right values in the wrong order. The docstring gives the order.",
    "wrong_form": "{subject} is {actual}, but {expected} is expected.",
    "wrong_keys": "{subject} does not have the keys that the docstring asks for.",
    "wrong_shape": "{subject} does not have the shape that the docstring asks for.",
    "not_numbers": "{subject} has an item that is not a number, such as a list or None.",
    "no_items": "{subject} is empty.",
    "too_many": "{subject} has too many items.",
    "too_few": "{subject} has too few items.",
    "form.shape": "an array of shape ({axes})",
    "form.vector": "an array with one axis",
    "form.axes": "an array with {count} axes",
    "form.array": "an array with many axes",
    "form.items": "a sequence of {count} items",
    "form.sequence": "a sequence",
    "form.nested": "a sequence of sequences",
    "form.number": "one number",
    "form.dict": "a dict",
    "form.none": "None",
    "form.other": "another kind of object (such as a generator)",
    "form.str": "a string",
    "form.bytes": "bytes",
    "form.frozenset": "a set",
    "cause.transposed": "It is the transpose of the expected one.",
    "cause.reshaped": "The values are right. Check `keepdims` and any reshape.",
    "cause.nested": "The values are right. Look for square brackets that are extra or missing.",
    "cause.not_combined": "The values are right, but you still have to combine them.",
    "cause.combined": "You combine values that should stay separate. Look for a sum or a mean.",
    "cause.no_first": "The first item is missing, and the rest is right.",
    "cause.no_last": "The last item is missing, and the rest is right.",
    "cause.extra_first": "It has an extra item at the start, and the rest is right.",
    "cause.extra_last": "It has an extra item at the end, and the rest is right.",
    "cause.first_only": "It is only the first of the expected items.",
    "cause.last_only": "It is only the last of the expected items.",
    "cause.start_only": "It starts like the expected result, but stops too early.",
    "cause.repeats": "It has the right values, but some of them appear too often.",
    "cause.leaves_out": "Each of its values is expected, but other values are missing.",
    "cause.no_axis": "Look for a sum, a mean or a maximum that has no `axis=`.",
    "cause.axis_left": "Look for an axis that you never sum or average over.",
    "cause.one_part": "You return only `{name}`. It is right, so return the other parts too.",
    "cause.pieces": "The values are right, but they belong together in one array.",
}

_PLACES = {
    "only_part": "Only {parts} is wrong.",
    "only_parts": "Only {parts} are wrong.",
    "part": "{parts} is wrong.",
    "parts": "{parts} are wrong.",
    "then_parts": "Then look at {parts}.",
    "term": "In {subject}, only the term with `{argument}` is wrong. It {predicate}",
    "other_terms": "In {subject}, the term with `{argument}` is right. The rest {predicate}",
    "term_missing": "In {subject}, the term with `{argument}` is missing.",
    "other_terms_missing": "In {subject}, everything is missing except the term with `{argument}`.",
    "region": "{subject} is wrong only {region}.",
    "region.how": "There it {predicate}",
    "region.first": "in its first {line}",
    "region.second": "in its second {line}",
    "region.last": "in its last {line}",
    "region.after_first": "after its first {line}",
    "region.before_last": "before its last {line}",
    "region.sign": "where the expected value is {sign}",
    "after_the_loop": "Is there a line after a loop that belongs inside it?",
}

# These follow a subject, such as "Your result".
_PREDICATES = {
    "not_finite": "has nan or inf in it for an ordinary input. Look for a division by 0, or a "
    "log or square root of a negative number.",
    "float32": "has only float32 precision. Keep arrays in float64.",
    "rounded": "is rounded. Return every digit.",
    "zero": "is 0 for many different inputs.",
    "shuffled": "has the right values, but in the wrong order.",
    "line_offset": "is wrong by the same amount across each {line}. Check what you add to a whole "
    "{line}, or subtract from it.",
    "line_factor": "is wrong by the same factor across each {line}. Check what you multiply or "
    "divide a whole {line} by.",
    "opposite": "has the opposite sign. Look for a missing or extra minus.",
    "opposite_and": "has the opposite sign. Apart from the sign, it {predicate}",
    "times": "is {amount} times what it should be. Check your constants.",
    "times_constant": "is wrong by a fixed factor. Check your constants.",
    "log_base": "is what you get with logarithms to base {base}. Use the natural logarithm.",
    "offset": "is too {way} by {amount}. Look for a number that you add or subtract by mistake, "
    "or that is missing.",
    "offset_constant": "is too {way} by a fixed amount. Look for a constant that is missing, "
    "extra or not exact.",
    "offset_unit": "differs from the expected value by a multiple of `{formula}`. Look for a term "
    "that is missing, extra, or outside its brackets.",
    "unit.size": "is {name} times too large{here}. Do you take a sum where a mean is needed?",
    "unit.per_size": "is {name} times too small{here}. Do you take a mean where a sum is needed, "
    "or divide once too often?",
    "unit.number": "is `{formula}` times what it should be. Look for an extra `* {formula}` or a "
    "missing `/ {formula}`.",
    "unit.per_number": "is `{formula}` times what it should be. Look for a missing `* {name}` "
    "or an extra `/ {name}`.",
    "unit.ratio": "is `{formula}` times what it should be. Do you use {other} where {name} is "
    "needed, or the other way round?",
    "unit.other": "is `{formula}` times what it should be. Check what you multiply and divide by.",
    "unit.fixed_count": "is `{formula}` times what it should be{unknown}. Do you divide "
    "by a fixed number instead of {name}?",
    "unit.and_constant": "is `{formula}` times what it should be{unknown}. Check what "
    "you multiply and divide by.",
    "unknown_constant": ", where c is a fixed number",
    "function.abs": "is the absolute value of the expected one. Look for an extra `abs`.",
    "function.sqrt": "is the square root of the expected value. Look for an extra root or a norm.",
    "function.square": "is the square of the expected value. Look for a missing root or an extra "
    "power.",
    "function.exp": "is `exp` of the expected value. Is a log missing?",
    "function.log": "is the log of the expected value. Is there an extra log?",
    "function.reciprocal": "is 1 divided by the expected value. Is a fraction upside down?",
    "function.complement": "is 1 minus the expected value. Are two cases swapped, or is a "
    "comparison reversed?",
    "function.positive": "is 0 where the expected value is negative. Look for a `maximum` with 0.",
    "function.trunc": "loses everything after the decimal point. Is it stored in an integer "
    "array, or is there a `//`?",
    "function.floor": "is the expected value rounded down. Is there a `//` where `/` is meant?",
}

TEMPLATES = _GENERAL | _BEHAVIOUR | _CONDITIONS | _TRAITS | _FORMS | _PLACES | _PREDICATES
