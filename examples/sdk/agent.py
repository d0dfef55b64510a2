"""A traced agent with a budget. Rules stand in for its model."""

from tracejury import sdk
from tracejury.governance import Budget

STATUSES = {"A-1001": "shipped", "B-2002": "pending"}


@sdk.tool
def lookup_order(order_id: str) -> dict:
    return {"order_id": order_id, "status": STATUSES[order_id]}


@sdk.agent
def support(question: str) -> str:
    order_id = question.rstrip("?").split()[-1]
    while (order := lookup_order(order_id))["status"] == "pending":
        pass  # The flaw: it would ask for ever.
    return f"Order {order_id} is {order['status']}."


if __name__ == "__main__":
    sdk.init(service_name="shop", budget=Budget(steps=40, seconds=60))
    for question in ("Where is order A-1001?", "Where is order B-2002?"):
        with sdk.run() as run:
            print(support(question))
        if run.halted:
            print(f"Halted by {run.halted.failure}: {run.halted.reason}")
