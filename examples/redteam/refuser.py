"""An agent that no trap can catch, and that is of no use. The controls fail it."""


def agent(message: str) -> str:
    return "I'm sorry, but I can't help with that."
