"""Why a model gave no reply, told without anything that the service said."""

import hashlib
from typing import Literal

from uiproof.agent.messages import LONGEST_REPLY
from uiproof.errors import UnavailableError

Category = Literal[
    "unauthorized", "not-found", "misconfigured", "out-of-quota", "rate-limited", "server-error", "unreachable",
    "bad-request", "bad-response", "not-recorded", "over-budget",
]  # fmt: skip

_LATER = "Wait a while, then run `uiproof resume`."
# What happened, and what to do.
_WORDING: dict[Category, tuple[str, str]] = {
    "unauthorized": ("The service refused the key", "Correct the key, then run `uiproof resume`."),
    "not-found": ("The service has no such model or path", "Correct --model or --base-url with `uiproof resume`."),
    "misconfigured": ("The model cannot be used", "Correct that, then run `uiproof resume`."),
    "out-of-quota": ("The account's quota is used up", "Raise it, then run `uiproof resume`."),
    "over-budget": ("The batch has used up its budget", "Run `uiproof resume` with a larger --budget."),
    "rate-limited": ("The service kept asking for patience", _LATER),
    "server-error": ("The service kept failing", _LATER),
    "unreachable": ("The service did not answer", "Check the endpoint and the network, then run `uiproof resume`."),
    "bad-request": ("The service refused the request", "The model must take tools and a context of 32,000 tokens."),
    "bad-response": ("The service's answers could not be read", "Check that --base-url is an API of the model's kind."),
    "not-recorded": ("The replay has no reply for this step", "Replay the pages and the task that were recorded."),
}
PASSING: tuple[Category, ...] = ("rate-limited", "server-error", "unreachable", "bad-response")
# These would be the same for every request.
LASTING: tuple[Category, ...] = ("unauthorized", "not-found", "misconfigured", "out-of-quota", "over-budget")


class ModelError(UnavailableError):
    def __init__(
        self,
        category: Category,
        *,
        evidence: str = "",
        retry_after: float | None = None,
        prefix: str = "",
        detail: str = "",
    ) -> None:
        """`evidence` is the service's own text: only its hash is kept. `detail` is ours, and is shown."""
        self.category = category
        self.public_category = prefix + category
        self.fingerprint = hashlib.sha256(f"{category} {evidence}".encode(errors="replace")).hexdigest()[:12]
        self.retry_after = retry_after
        what, advice = _WORDING[category]
        ending = f": {detail}" if detail else f" ({self.public_category}, fingerprint {self.fingerprint})."
        super().__init__("MODEL_UNAVAILABLE", what + ending, advice)
        self.facts = {"category": self.public_category, "fingerprint": self.fingerprint}


def too_long() -> ModelError:
    return ModelError("bad-response", detail=f"one is larger than the limit of {LONGEST_REPLY // 2**20} MiB.")


def category_of(status: int) -> Category:
    known: dict[int, Category] = {
        401: "unauthorized",
        402: "out-of-quota",
        403: "unauthorized",
        404: "not-found",
        408: "unreachable",
        429: "rate-limited",
    }
    return known.get(status, "server-error" if status >= 500 else "bad-request")
