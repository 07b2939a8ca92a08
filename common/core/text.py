"""Text for people: other people's made safe to show, and counts."""

import re

# Controls, the separators of lines and paragraphs, marks that reorder a line, and non-characters.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def one_line(text: str) -> str:
    """Control characters spelled out, so that they cannot start a line or act on a terminal."""
    if text.isprintable():  # nearly always, and ten times as quick
        return text
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
