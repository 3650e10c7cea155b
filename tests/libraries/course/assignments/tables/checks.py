import pandas as pd

from grader.author import Assignment

assignment = Assignment("Tables", allow=["pandas", "scikit-learn"])


def sales(d):
    N = d.size("N", least=3)
    cities = [("Oslo", "Lima", "Pune")[n] for n in d.integers(N, below=3)]
    return pd.DataFrame({"city": cities, "area": d.floats(N), "price": d.floats(N)})


example = {"city": ["Oslo", "Oslo"], "area": [1.0, 2.0], "price": [1.0, 3.0]}
assignment.exercise("mean_price", sales).example(example, gives=pd.Series({"Oslo": 2.0}))
assignment.exercise("above_mean", sales, uses=["mean_price"])
assignment.exercise("fitted", lambda d: (sales(d), d.number(0.1, 3)))
