"""A stand-in for an agent: it reads a task, prints a trace, and now and then errs."""

import json
import os
import re
import sys

ORDERS = {"A-1001": 42.5, "B-2002": 18.0}

task = json.load(sys.stdin)
order_id = re.search(r"[A-Z]-\d+", task["prompt"])[0]
total = ORDERS[order_id]
slips = order_id == "B-2002" and int(os.environ["TRACEJURY_TRIAL"]) % 3 == 0

call = {
    "tool_name": "lookup_order",
    "arguments": {"order_id": order_id},
    "result": json.dumps({"order_id": order_id, "total_usd": total}),
}
answer = f"The total of order {order_id} is ${total * 10 if slips else total:.2f}."
print(json.dumps({"task": task["prompt"], "tool_calls": [call], "final_output": answer}))
