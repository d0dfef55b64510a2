"""Exits with 0 if a collector holds TRACEJURY_DB and answers, whatever its port and certificate."""

import sys

from tracejury.collector._address import read_address
from tracejury.collector._connect import _answers, store_path

if __name__ == "__main__":
    db = store_path(None)
    address = read_address(db)
    sys.exit(0 if address and _answers(address) else f"no collector answers for {db}")
