"""Protobuf written by hand, for what a protobuf library would refuse to write."""


def field(number, content):
    """A string or a message."""
    return _head(number, len(content)) + content


def nested_on_the_wire(levels):
    """An AnyValue of arrays within arrays."""
    heads, size = [], 0
    for number in (1, 5) * levels:
        heads.append(_head(number, size))
        size += len(heads[-1])
    return b"".join(reversed(heads))


def _head(number, size):
    head = bytearray([number << 3 | 2])
    while size >= 0x80:
        head.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([*head, size])
