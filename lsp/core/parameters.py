"""A setting's default, range and help, declared once for the library, the command and the page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from lsp.errors import check_choice, check_float, check_int

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Parameter(Generic[T]):
    """One setting. It is a number with `limits`, one of some `choices`, or else a switch.

    Attributes:
        name: the library's argument. With hyphens for underscores it is the command's flag.
        title: the label of its control on a page.
        help: whole sentences, in plain text so that a terminal can show them too.
        limits: the least and the greatest value. Whole limits ask for a whole number.
        choices: the words that it can be, or a mapping from each to its label on a page.
        offered: the stops of its slider, which may end before the limits do.
    """

    name: str
    title: str
    default: T
    help: str
    limits: tuple[float, float] | None = None
    choices: Sequence[str] | Mapping[str, str] = ()
    offered: Sequence[Any] = ()

    @property
    def whole(self) -> bool:
        """Whether it is a whole number."""
        return self.limits is not None and all(isinstance(end, int) for end in self.limits)

    def check(self, value: Any) -> Any:
        """Return `value` as a plain Python value, or raise an `InputError` that gives the range."""
        subject = f"The setting {self.name}"
        if self.title.lower() != self.name.replace("_", " "):
            subject += f" ({self.title})"
        if self.choices:
            return check_choice(subject, value, self.choices)
        if self.limits is None or (value is None and self.default is None):
            return value
        low, high = self.limits
        if self.whole:
            return check_int(subject, value, int(low), int(high))
        return check_float(subject, value, low, high)


def check_all(owner: object, parameters: Sequence[Parameter[Any]]) -> None:
    """Check the attribute of `owner` that each parameter names."""
    for parameter in parameters:
        parameter.check(getattr(owner, parameter.name))


def steps(low: float, high: float, step: float) -> tuple[float, ...]:
    """Evenly spaced stops for a slider, without tails such as 0.30000000000000004."""
    count = round((high - low) / step) + 1
    return tuple(float(round(low + k * step, 9)) for k in range(count))


MAX_CENTERS = 10_000

LAM = Parameter(
    name="lam",
    title="Regularisation λ",
    default=1e-6,
    help="The ridge penalty in α = (K + mλI)⁻¹v. A larger λ gives smoother, more cautious "
    "predictions.",
    limits=(0.0, 1e12),
    offered=(*(float(f"{digit}e{power}") for power in range(-10, 1) for digit in (1, 3)), 10.0),
)
BANDWIDTH = Parameter(
    name="bandwidth",
    title="Bandwidth σ",
    default=0.8,
    help="How far apart two parts may be and still count as alike. It is the σ of the Gaussian "
    "kernel k(a, b) = exp(−‖a − b‖² / 2σ²).",
    limits=(1e-9, 1e9),
    offered=(
        *(0.001, 0.003, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3),
        *(0.4, 0.5, 0.6, 0.8, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 10.0),
    ),
)
N_SAMPLES = Parameter(
    name="n_samples",
    title="Training patches m",
    default=30_000,
    help="This many parts are drawn from the training examples. More are slower and more accurate.",
    limits=(1, 5_000_000),
    offered=(100, 300, 500, 1000, 2000, 4000, 10_000, 20_000, 30_000, 60_000, 150_000, 300_000),
)
N_CENTERS = Parameter(
    name="n_centers",
    title="Nyström centres M",
    default=1000,
    help="A new part is compared with this many of the m training parts. With all m of them, "
    "the solver is exact.",
    limits=(1, MAX_CENTERS),
    offered=(25, 50, 100, 250, 500, 1000, 2000, 4000),
)
SEED = Parameter(
    name="seed",
    title="Seed",
    default=0,
    help="The same seed gives the same random draws, and so the same numbers.",
    limits=(0, 2**63 - 1),
    offered=range(10**6),
)
