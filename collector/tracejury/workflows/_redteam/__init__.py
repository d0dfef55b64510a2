"""Red-teaming a live agent."""
