"""What scikit-learn's tools ask of a model, without depending on scikit-learn."""

from dataclasses import Field, FrozenInstanceError, fields, replace
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from lsp.errors import InputError

T = TypeVar("T", bound=type)


class Conventions:
    """For a dataclass whose arguments are its settings, and whose `_state` is what `fit` learns.

    With `fit`, `predict` and `score`, this is all that `clone`, `Pipeline`, `cross_val_score` and
    `GridSearchCV` need.
    """

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]
    _state: Any

    @property
    def settings(self) -> dict[str, Any]:
        """The constructor's arguments, as plain Python values."""
        return {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in self.get_params().items()
        }

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments. No model holds another, so `deep` changes nothing."""
        return {item.name: getattr(self, item.name) for item in fields(self) if item.init}

    def set_params(self, **settings: Any) -> Self:
        """Change settings in place, and return this model. A change undoes its fit.

        Raises:
            InputError: if a setting is unknown or out of its range. The model then stays as it was.
        """
        known = self.get_params()
        if unknown := settings.keys() - known.keys():
            raise InputError(
                f"{type(self).__name__} has no setting {min(unknown)}. "
                f"Its settings are {', '.join(known)}."
            )
        changed = replace(self, **settings)
        if changed.get_params() != known:
            vars(self).update(vars(changed), _state=None)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return self._state is not None

    def __sklearn_tags__(self) -> Any:
        # Only scikit-learn calls this. To it a classifier has one class for each example, so none
        # of these models is one.
        from sklearn.utils import InputTags, Tags, TargetTags  # type: ignore[import-untyped]

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            input_tags=InputTags(two_d_array=False),
        )


def frozen_fields_only(model_class: T) -> T:
    """Let a frozen dataclass take attributes besides its fields. A `Pipeline` sets one."""

    def assign(model: Conventions, name: str, value: Any) -> None:
        if name in model.__dataclass_fields__:
            raise FrozenInstanceError(f"cannot assign to field {name!r}; use set_params")
        vars(model)[name] = value

    def delete(model: Conventions, name: str) -> None:
        if name in model.__dataclass_fields__:
            raise FrozenInstanceError(f"cannot delete field {name!r}")
        object.__delattr__(model, name)

    for name, method in (("__setattr__", assign), ("__delattr__", delete)):
        setattr(model_class, name, method)
    return model_class
