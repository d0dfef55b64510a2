"""The screens that read text."""

from tracejury.screens._content._dispatch import content_alarms, message_alarms

__all__ = ["content_alarms", "message_alarms"]
