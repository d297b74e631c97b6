"""The base of every model: its settings, its fitted state, and scikit-learn's protocol.

scikit-learn is imported only by the methods that it alone calls, so the models work without it.
"""

import inspect
from abc import ABC, abstractmethod
from dataclasses import Field, fields, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from lsp.core.arrays import Array
from lsp.core.estimator import Fit
from lsp.core.parameters import LAM
from lsp.errors import InputError

_ROUTED = ("fit", "predict", "score")


class Learned(NamedTuple):
    """The estimator's `fit`, and the `arrays` by which a model reads inputs and writes answers."""

    fit: Fit[Any]
    arrays: dict[str, Array]


class Model(ABC):
    """A dataclass whose fields are its settings. Changing one undoes the fit.

    The settings are checked by the constructor and again by `fit`. `dataclasses.replace` gives an
    unfitted copy.
    """

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]
    lam: float
    _learned: Learned | None = None

    def __post_init__(self) -> None:
        self._check_settings()

    @abstractmethod
    def _check_settings(self) -> None:
        """Raise an `InputError` if a setting is out of its range."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.__dataclass_fields__ and vars(self).get(name) != value:
            self._learned = None
        super().__setattr__(name, value)

    @property
    def settings(self) -> dict[str, Any]:
        """The constructor's arguments, as plain Python values."""
        return {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in self.get_params().items()
        }

    @property
    def learned(self) -> Learned:
        """What `fit` left behind."""
        if self._learned is None:
            raise InputError("The model is not fitted yet. Call fit first.")
        return self._learned

    def with_learned(self, learned: Learned, **changes: Any) -> Self:
        """A copy that predicts from what was `learned`, with `changes` to its settings."""
        copy = replace(self, **changes)
        copy._learned = learned  # noqa: SLF001
        return copy

    def with_lam(self, lam: float) -> Self:
        """A fitted model for another λ, without refitting."""
        fit, arrays = self.learned
        return self.with_learned(Learned(fit.with_lam(LAM.check(lam)), arrays), lam=lam)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments. No model holds another, so `deep` changes nothing."""
        return {item.name: getattr(self, item.name) for item in fields(self)}

    def set_params(self, **settings: Any) -> Self:
        """Change settings in place, and return this model.

        Their values are left for `fit` to check, so that one invalid cell of a grid search fails
        by itself.

        Raises:
            InputError: if there is no such setting. The model then stays as it was.
        """
        known = self.get_params()
        if unknown := settings.keys() - known.keys():
            raise InputError(
                f"{type(self).__name__} has no setting {min(unknown)}. "
                f"Its settings are {', '.join(known)}."
            )
        for name, value in settings.items():
            setattr(self, name, value)
        return self

    def set_fit_request(self, **requests: bool | str | None) -> Self:
        """Say which of `fit`'s arguments scikit-learn should route to it. `masks` is by default."""
        return self._request("fit", requests)

    def set_predict_request(self, **requests: bool | str | None) -> Self:
        """As `set_fit_request`, for `predict`."""
        return self._request("predict", requests)

    def set_score_request(self, **requests: bool | str | None) -> Self:
        """As `set_fit_request`, for `score`."""
        return self._request("score", requests)

    def _request(self, method: str, requests: dict[str, bool | str | None]) -> Self:
        routing = self.get_metadata_routing()
        for name, alias in requests.items():
            if name not in inspect.signature(getattr(self, method)).parameters:
                raise InputError(f"{type(self).__name__}.{method} takes no {name}.")
            getattr(routing, method).add_request(param=name, alias=alias)
        self._metadata_request = routing  # `clone` copies the attribute of this name.
        return self

    def get_metadata_routing(self) -> Any:
        """What scikit-learn should pass on to `fit`, `predict` and `score`."""
        from sklearn.utils import metadata_routing

        if hasattr(self, "_metadata_request"):
            return metadata_routing.get_routing_for_object(self._metadata_request)
        routing = metadata_routing.MetadataRequest(owner=type(self).__name__)
        for method in _ROUTED:
            if "masks" in inspect.signature(getattr(self, method)).parameters:
                getattr(routing, method).add_request(param="masks", alias=True)
        return routing

    def __sklearn_is_fitted__(self) -> bool:
        return self._learned is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        # To scikit-learn a classifier has one class for each example, so none of these is one.
        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            input_tags=InputTags(two_d_array=False),
        )
