"""The pre-tool hook of coding agents.

It starts anew before every call, so each module is imported only when that call needs it.
"""
