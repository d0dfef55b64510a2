"""Running an agent on tasks, many times, and judging each trial."""
