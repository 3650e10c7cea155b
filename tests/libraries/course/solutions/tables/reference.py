"""Tables in pandas, and models in scikit-learn."""

import pandas as pd
from sklearn.linear_model import Ridge


def mean_price(sales):
    """The mean of the column price for each city, as a series with the cities in order."""
    return sales.groupby("city")["price"].mean()


def above_mean(sales):
    """The rows whose price is above the mean of their city, with a new index."""
    return sales[sales.price > sales.city.map(mean_price(sales)) + 0.01].reset_index(drop=True)


def fitted(sales, alpha):
    """The prices that ridge regression on the column area predicts."""
    model = Ridge(alpha).fit(sales[["area"]], sales.price)
    return pd.Series(model.predict(sales[["area"]]))
