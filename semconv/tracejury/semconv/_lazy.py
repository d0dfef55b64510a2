"""Public names that load on first use, so that one module of a package can be imported alone."""

import sys
from collections.abc import Callable


def on_first_use(
    package: str, modules: dict[str, str]
) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """A package's `__getattr__` and `__dir__`. `modules` gives the names in each of its modules."""
    homes = {name: module for module, names in modules.items() for name in names.split()}
    namespace = vars(sys.modules[package])

    def load(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = __import__(f"{package}.{homes[name]}", fromlist=[name])
        namespace[name] = module if name == homes[name] else getattr(module, name)
        return namespace[name]

    return load, lambda: sorted({*namespace, *homes})
