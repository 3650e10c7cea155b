"""The grader's side of the trust boundary: it starts, confines and limits workers."""
