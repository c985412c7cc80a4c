"""Tell two texts apart without keeping either."""

import zlib


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def hex_checksum(text: str) -> str:
    return f"{checksum(text):08x}"
