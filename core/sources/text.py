"""Turning the bytes of people's files into text."""

from collections.abc import Sequence

# What Excel saves. With DOS and ISO code pages too, short Western files often come out wrong.
TABLE_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("mac-roman", "cp932", "cp949", "gb18030"),
)
ZIP_NAME_ENCODINGS = ("utf-8", "cp850", "cp932", "gb18030")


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
