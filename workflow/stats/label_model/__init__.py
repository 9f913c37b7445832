"""A Bayesian logistic regression that predicts each row's label from its scores and texts."""
