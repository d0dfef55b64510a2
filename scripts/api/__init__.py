"""Lists the public API in docs/api.md, and tells an addition from a break."""
