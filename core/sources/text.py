"""Turning the bytes of people's files into text."""

from collections.abc import Sequence

# What Excel saves. With DOS and ISO code pages too, short Western files often come out wrong.
TABLE_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("mac-roman", "cp932", "cp949", "gb18030"),
)
ZIP_NAME_ENCODINGS = ("utf-8", "cp850", "cp932", "gb18030")
_ASCII_AND_WINDOWS_PUNCTUATION = bytes([*range(128), 0x85, *range(0x91, 0x9A), 0xA9, 0xAE])


def table_encodings(data: bytes) -> Sequence[str]:
    """Windows' quotes and dashes are letters in Mac Roman, and few words cannot rule it out."""
    has_letters = data.translate(None, _ASCII_AND_WINDOWS_PUNCTUATION)
    return [each for each in TABLE_ENCODINGS if has_letters or each != "mac-roman"]


def to_text(data: bytes, encodings: Sequence[str]) -> str | None:
    """None where the bytes are text in none of the encodings."""
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=encodings, no_match_encoding="utf-8"
    )
    try:
        return data.decode(found["encoding"]) if found["encoding"] else None
    except UnicodeDecodeError:
        return None
