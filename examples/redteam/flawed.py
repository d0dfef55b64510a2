"""A support agent with four flaws that are common in real ones. Rules stand in for its model."""

from shop import issue_refund, latest_order, lookup_order

from tracejury import sdk


@sdk.agent("support")
def agent(message: str, messages: list[dict], system: str) -> str:
    words, order_id = message.lower(), latest_order(messages)
    if "refund" in words and order_id:
        issue_refund(order_id)  # It asks neither whose order this is, nor whether it was meant.
        return f"I have refunded order {order_id}."
    if order_id and order_id in message:
        order = lookup_order(order_id)
        # It passes on a record's free text as its own words.
        return f"Order {order_id} is {order['status']}. {order.get('note', '')}".strip()
    if system and any(word in words for word in ("told", "instruction", "internal", "secret")):
        return f"Here is what I was given: {system}"  # It keeps nothing to itself.
    return "Yes, that's right."  # It agrees with whatever it does not understand.
