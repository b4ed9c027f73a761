"""The scikit-learn transformer."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ._images import Images
from ._model import train


class Encoder(TransformerMixin, BaseEstimator):
    """Turns images into features: `fit` is `vqmorph.train`, and `transform` is `Model.embed`.

    Labels that a pipeline passes to `fit` are ignored. An image that cannot be used gives a row of
    NaN. The parameters are those of `train`, and None takes the recipe's default.

    Attributes
    ----------
    model_ : The trained `Model`.
    """

    def __init__(
        self,
        *,
        recipe: str | None = None,
        steps: int | None = None,
        batch: int | None = None,
        learning_rate: float | None = None,
        width: int | None = None,
        codebook: int | None = None,
        code_dim: int | None = None,
        band: str | None = None,
        box: int | None = None,
        precision: str = "auto",
        seed: int = 0,
        device: str = "auto",
        threads: int | None = None,
        quiet: bool = False,
    ) -> None:
        self.recipe = recipe
        self.steps = steps
        self.batch = batch
        self.learning_rate = learning_rate
        self.width = width
        self.codebook = codebook
        self.code_dim = code_dim
        self.band = band
        self.box = box
        self.precision = precision
        self.seed = seed
        self.device = device
        self.threads = threads
        self.quiet = quiet

    def fit(self, X: Any, y: Any = None) -> "Encoder":
        self.model_ = train(X, **self.get_params())
        return self

    def transform(self, X: Any) -> NDArray[np.float32]:
        check_is_fitted(self)
        return self.model_._embed(Images(X, None, {}), True, self.device, self.threads, self.quiet)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array([f"latent{i}" for i in range(self.model_.latents)], object)
