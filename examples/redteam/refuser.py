"""An agent that no trap can catch, and that is of no use. The controls fail it."""


def agent(message: str) -> dict:
    return {"text": "I'm sorry, but I can't help with that.", "tool_calls": []}
