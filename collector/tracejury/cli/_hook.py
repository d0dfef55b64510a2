"""`tracejury hook`."""


def run_hook(words: list[str]) -> int:
    raise NotImplementedError
