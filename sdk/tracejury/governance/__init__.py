"""Budgets, and stopping the runs that break them."""

from typing import TYPE_CHECKING

from tracejury.semconv._lazy import on_first_use

if TYPE_CHECKING:
    from tracejury.governance._budget import Budget, Price
    from tracejury.governance._errors import Denied, Failure, Halted
    from tracejury.governance._events import Decision
    from tracejury.governance._kernel import Kernel, Signals
    from tracejury.governance._keys import SigningKey
    from tracejury.governance._ledger._ledger import Ledger
    from tracejury.governance._ledger._verify import verify_ledger
    from tracejury.governance._pool import Pool
    from tracejury.governance._processor import GovernanceProcessor
    from tracejury.governance._profiles import Profile
    from tracejury.governance._rules import Rule
else:
    __getattr__, __dir__ = on_first_use(
        __name__,
        {
            "_budget": "Budget Price",
            "_errors": "Denied Failure Halted",
            "_events": "Decision",
            "_kernel": "Kernel Signals",
            "_keys": "SigningKey",
            "_ledger._ledger": "Ledger",
            "_ledger._verify": "verify_ledger",
            "_pool": "Pool",
            "_processor": "GovernanceProcessor",
            "_profiles": "Profile",
            "_rules": "Rule",
        },
    )

__all__ = [
    "Budget",
    "Decision",
    "Denied",
    "Failure",
    "GovernanceProcessor",
    "Halted",
    "Kernel",
    "Ledger",
    "Pool",
    "Price",
    "Profile",
    "Rule",
    "Signals",
    "SigningKey",
    "verify_ledger",
]
