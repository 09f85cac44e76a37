"""scikit-learn's Gaussian process with the usual kernel, which YAML cannot spell."""

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel


class GaussianProcess(RegressorMixin, BaseEstimator):
    """A width for each input and the noise, learnt on at most `rows` rows; then a fit to all."""

    def __init__(self, rows=500):
        self.rows = rows

    def fit(self, X, y):
        widths = np.full(X.shape[1], np.sqrt(X.shape[1]))
        kernel = ConstantKernel() * RBF(widths) + WhiteKernel(0.1)
        learnt = GaussianProcessRegressor(kernel).fit(X[: self.rows], y[: self.rows]).kernel_
        self.process_ = GaussianProcessRegressor(learnt, optimizer=None).fit(X, y)
        return self

    def predict(self, X):
        return self.process_.predict(X)
