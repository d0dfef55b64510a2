"""Finding and masking secrets."""

from typing import TYPE_CHECKING

from tracejury.semconv._lazy import on_first_use

if TYPE_CHECKING:
    from tracejury.redaction._exporter import MaskingExporter
    from tracejury.redaction._masking import mask_secrets
else:
    __getattr__, __dir__ = on_first_use(
        __name__, {"_exporter": "MaskingExporter", "_masking": "mask_secrets"}
    )

__all__ = ["MaskingExporter", "mask_secrets"]
