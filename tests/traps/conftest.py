from tests.support.recording import traced

__all__ = ["traced"]
