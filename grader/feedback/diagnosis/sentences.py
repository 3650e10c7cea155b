"""The words of the general diagnoses, by kind. `errors.py` has those for exceptions.

A statement says only what was measured. A likely cause is a question, or follows "Look for".
Use short sentences and common words: English is not every student's first language.
"""

_GENERAL = {
    "quoted": "{text}",  # the words of a course's author, or of a table elsewhere
    "elsewhere": "This shows on another input.",
    "result": "your result",
    "each": "each of {parts}",
    "code": "`{code}`",
    "step_argument": "an argument of `{step}`",
    "here": " ({name} = {value} here)",
    "statement": "{subject} {predicate}",
    "on_ordinary": "On ordinary inputs, {claim:lower}",
    "for_some": "For some inputs, {claim:lower}",
    "when": "In each check where {condition}, {claim:lower}{text}",
    "partly": "In {share} checks where {condition}, {claim:lower}{text}",
    "all_of": "{traits}",
    "either": "{one}, or where {two}",
}

_BEHAVIOUR = {
    "defaults": "Your result is wrong when the optional arguments are left out. Keep the defaults "
    "that the starter code has.",
    "default_arguments": "Your result is wrong when the optional arguments have their default "
    "values.",
    "exact_gradient": "Your result is not exact. Look for a small constant that you add, or a "
    "numerical estimate of the gradient. Derive it by hand.",
    "state": "Your result is right on a first call, but not after other calls. Your code keeps "
    "something between calls: look for a global variable, a cache, or a list or dict as a default "
    "argument.",
    "blind": "Your result stayed the same when the checks changed the values in its input. Look "
    "for a `return` that is reached too early, or a condition that is always true or always false.",
    "ignores": "Your result stayed the same when the checks changed `{name}`. Is it unused, or do "
    "you use a fixed value or another argument instead?",
    "returns_input": "{subject} comes back equal to the input `{name}`. Look for a change that "
    "never runs or is not kept, or for a `return` of the wrong variable.",
    "not_changed": "Your code leaves `{name}` as it was, but must change it in place. Assigning to "
    "a variable does not do that: assign to its items, as in `{name}[...] = ...`.",
    "wrong": "Your code does not give the right result.",
    "right_when": "Your result is right in each check where `{name}` is {value}, so look at the "
    "terms that make no difference in that case.",
    "raises": "Your code raises an error.",
    "raises_as": "Your code raises an error. {cause}",
    "own_error": "The error comes from a `raise` or `assert` in your own code. Check the "
    "condition that leads to it.",
    "none": "Your function returns None. Look for a missing `return`, a `return None` that is "
    "always reached, or a `return` of something that gives None, as `print` and `sort` do.",
    "none_on_a_path": "Your function returns None. Look for a way through it that reaches no "
    "`return`, as when a loop finds nothing, or a condition that leads to `return None`.",
    "none_expected": "For this input, your function should return None.",
    "gives_nan": "Your result has nan in it. Look for `0 * log(0)`, `0 / 0`, `inf / inf`, the mean "
    "of no values, or a log or square root of a negative number.",
    "gives_inf": "Your result has inf in it. Look for a log of 0, a division by 0, or an `exp` of "
    "a large number.",
    "left_at_zero": "Every wrong value in your result is 0. If you fill an array of zeros, look "
    "for a loop that stops too early or skips some places.",
}

_EXTREME = " Look for a step that overflows or becomes 0, or for a clip or a small added constant."
_EQUAL = " Check each `<`, `<=`, `>` and `>=`: which way do equal values go?"
# By the trait under which a claim holds.
ADVICE = {
    "empty": " `len(...) == 0` finds this case, for a list and for a tuple.",
    "above_all": " Check what happens when a loop gets past the last item.",
    "short_axis": " Look for a `squeeze`, or a length that is read from the wrong axis.",
    "has_zero": " See what the docstring asks for in that case.",
    "repeats": " See what the docstring asks for when values are equal, as in a tie.",
    **dict.fromkeys(("among", "is_largest", "is_smallest"), _EQUAL),
    **dict.fromkeys(("huge", "tiny", "huge_number", "tiny_number"), _EXTREME),
}

# These follow "where".
_TRAITS = {
    "empty": "{name} is empty",
    "one_item": "{name} has only one item",
    "short_axis": "{name} has an axis of length 1",
    "equals": "{name} is {value}",
    "has_zero": "{name} contains a 0",
    "repeats": "{name} has the same value more than once",
    "huge": "{name} has values that are far from 0",
    "tiny": "{name} has values that are very close to 0",
    "huge_number": "{name} is far from 0",
    "tiny_number": "{name} is very close to 0",
    "sizes_differ": "{one} and {two} are different",
    "smaller": "{one} is smaller than {two}",
    "larger": "{one} is larger than {two}",
    "several_axes": "{name} has more than one axis",
    "is_a": "{name} is a {type}",
    "among": "{number} equals an item of {name}",
    "is_largest": "{number} equals the largest item of {name}",
    "is_smallest": "{number} equals the smallest item of {name}",
    "above_all": "{number} is larger than every item of {name}",
    "below_all": "{number} is smaller than every item of {name}",
    "below_some": "{number} is not larger than the largest item of {name}",
}

_FORMS = {
    "wrong_order": "You return the right values in the wrong order. The docstring gives the order.",
    "wrong_form": "{subject} is {actual}, but {expected} is expected.",
    "not_a_list": "{subject} is {actual}, but a sequence is expected. `list(...)` makes one. A set "
    "does not keep the order of its items.",
    "wrong_keys": "{subject} does not have the keys that the docstring asks for.",
    "wrong_lengths": "{subject} has the right number of axes, but the wrong shape. Check the line "
    "that makes the array, and how you work out the length of each axis.",
    "wrong_items": "{subject} has an item of the wrong kind. Print it, and look at each item.",
    "no_items": "{subject} is empty. Is the line that adds an item ever reached?",
    "too_many": "{subject} has too many items. Does a condition or the `return` keep extra ones?",
    "too_few": "{subject} has too few items. Does a loop or the `return` leave one out?",
    "form.shape": "an array of shape ({axes})",
    "form.vector": "an array with one axis",
    "form.axes": "an array with {count} axes",
    "form.tuple": "a sequence",
    "form.nested": "a sequence of sequences",
    "form.float64": "a single value",
    "form.dict": "a dict",
    "form.NoneType": "None",
    "form.other": "another kind of object",
    "form.str": "a string",
    "form.frozenset": "a set",
    "cause.transposed": "It is the transpose of the expected one.",
    "cause.reshaped": "The values are right. Check the brackets, `keepdims` and any reshape.",
    "cause.not_combined": "The values are right, but you still have to combine them.",
    "cause.combined": "You combine values that should stay separate. Look for a sum or a mean.",
    "cause.no_first": "The first item is missing, and the rest is right.",
    "cause.start_only": "It starts like the expected result, but stops too early.",
    "cause.one_part": "You return only the first part. It is right, so return the others too.",
    "cause.repeats": "It has the right values, but some of them appear too often.",
}

_PLACES = {
    "only_part": "Only {parts} is wrong.",
    "only_parts": "Only {parts} are wrong.",
    "term": "In {subject}, only the term with `{argument}` is wrong. It {predicate}",
    "other_terms": "In {subject}, the term with `{argument}` is right. The rest {predicate}",
    "term_missing": "In {subject}, the term with `{argument}` is missing.",
    "other_terms_missing": "In {subject}, everything is missing except the term with `{argument}`.",
}

# These follow a subject, such as "Your result".
_PREDICATES = {
    "region.first": "is wrong only in its first {line}.",
    "region.last": "is wrong only in its last {line}. Check where each loop ends.",
    "region.after_first": "is wrong only after its first {line}.",
    "region.before_last": "is wrong only before its last {line}. Is there a line after a loop that "
    "belongs inside it?",
    "inexact": "is close to the expected value, but not exact. Look for a small constant that is "
    "extra, missing or in the wrong place, or for a numerical estimate.",
    "float32": "has only float32 precision. Keep arrays in float64.",
    "rounded": "is rounded. Return every digit.",
    "zero": "is 0 (or False) throughout. Is it ever computed, stored and returned?",
    "shuffled": "has the right values, but in the wrong order. Look for a step that reorders "
    "them, such as `sort`, `set` or a transpose, or one that takes out the wrong item.",
    "line_factor": "is wrong by the same factor across each {line}. Check what you multiply or "
    "divide a whole {line} by.",
    "opposite": "has the opposite sign. Look for a missing or extra minus.",
    "opposite_and": "has the opposite sign. Apart from the sign, it {predicate}",
    "times": "is {amount} times what it should be. Check your constants.",
    "times_constant": "is wrong by a fixed factor. Check your constants.",
    "log_base": "is what you get with logarithms to base {base}. Use the natural logarithm.",
    "offset": "is too {way} by {amount}. Look for a number that you add or subtract by mistake, "
    "or that is missing.",
    "unit.size": "is {name} times too large{here}. Do you take a sum where a mean is needed?",
    "unit.per_size": "is {name} times too small{here}. Do you take a mean where a sum is needed, "
    "or divide once too often?",
    "unit.number": "is `{formula}` times what it should be. Look for an extra `* {formula}` or a "
    "missing `/ {formula}`.",
    "unit.per_number": "is `{formula}` times what it should be. Look for a missing `* {name}` "
    "or an extra `/ {name}`.",
    "unit.ratio": "is `{formula}` times what it should be. Do you use {other} where {name} is "
    "needed, or the other way round?",
    "unit.and_constant": "is `c * {formula}` times what it should be, where c is a fixed number. "
    "Check what you multiply and divide by.",
    "function.sqrt": "is the square root of the expected value. Look for an extra root or a norm.",
    "function.square": "is the square of the expected value. Look for a missing root or an extra "
    "power.",
    "function.log": "is the log of the expected value. Is there an extra log?",
    "function.complement": "is 1 minus the expected value. Are two cases swapped, or is a "
    "comparison reversed?",
    "function.trunc": "loses everything after the decimal point. Is it stored in an integer "
    "array, or is there a `//`?",
}

TEMPLATES = _GENERAL | _BEHAVIOUR | _TRAITS | _FORMS | _PLACES | _PREDICATES
