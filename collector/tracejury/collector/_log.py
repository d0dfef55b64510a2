"""Where the collector tells its operator what went wrong."""

import logging

log = logging.getLogger("tracejury.collector")
