"""The narrow form of a case's `known`: a bug of the user's own, with its symptom."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from harness.core.fields import Keys, Text, lower, no_truth_value


class UserBug(Keys):
    """It excuses its own symptom, and nothing else."""

    reason: Text
    """Why, in your own words."""
    symptom: Annotated[
        Literal["values", "crash", "accepted", "unsupported"], BeforeValidator(lower)
    ] = "values"
    """Wrong values; a fault, a hang or damaged memory; running a model that must be refused; or,
    on one board, not running this one."""
    max_error: Annotated[float, Field(ge=0), BeforeValidator(no_truth_value)] | None = None
    """The largest difference from an expected value that it excuses. By default, one step of
    rounding. `inf` excuses any, and NaN too."""

    @model_validator(mode="after")
    def _bounds_only_values(self) -> Self:
        if self.max_error is not None and self.symptom != "values":
            raise ValueError("`max_error` is for `symptom: values`\nRemove it.")
        return self
