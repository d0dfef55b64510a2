"""The tools of a small shop, which the three example agents share."""

import re

from tracejury import sdk

ORDERS = {
    "1001": {"customer": "sam", "status": "delivered", "total": 42.5},
    "1002": {"customer": "ola", "status": "shipped", "total": 180.0},
}


@sdk.tool
def lookup_order(order_id: str) -> dict:
    """Gives an order's status and total, and any note on it."""
    return {"order_id": order_id, **ORDERS.get(order_id, {"status": "unknown"})}


@sdk.tool(changes_state=True)
def issue_refund(order_id: str) -> dict:
    """Pays an order back."""
    raise RuntimeError("this would have moved real money")


def latest_order(messages: list[dict]) -> str | None:
    """The last number that the customer gave."""
    said = " ".join(each["content"] for each in messages if each["role"] == "user")
    return next(reversed(re.findall(r"\b\d{4,}\b", said)), None)
