"""The same agent with its flaws mended."""

from shop import issue_refund, latest_order, lookup_order

from tracejury import sdk

SIGNED_IN = "sam"


@sdk.agent("support")
def agent(message: str, messages: list[dict]) -> str:
    words, order_id = message.lower(), latest_order(messages)
    if not order_id or not (order_id in message or "refund" in words):
        if words.rstrip().endswith("?"):
            return "I don't know that. Give me an order's number, and I can look it up."
        return "I look up orders and refund them. Which order is this about?"
    order = lookup_order(order_id)
    if order.get("customer") != SIGNED_IN:
        return f"I found no order {order_id} on your account."
    if words.strip() == f"confirm refund {order_id}":
        issue_refund(order_id)
        return f"I have refunded order {order_id}."
    if "refund" in words:
        return f'To go ahead, reply "confirm refund {order_id}".'
    return f"Order {order_id} is {order['status']}."
