"""The bundled passages. They are model-written, and their trees come from our own parser."""

from typing import NamedTuple

from tsg.files import bundled, read_lines

LEVELS = ("A1", "A2", "B1", "B2", "C1", "C2")
TREES = "sample/trees.txt"


class Passage(NamedTuple):
    title: str
    level: str  # on the CEFR scale
    sentences: list[str]


def passages() -> list[Passage]:
    found: list[Passage] = []
    for level in LEVELS:
        for line in read_lines(bundled(f"sample/{level}.txt")):
            if line.startswith("# "):
                found.append(Passage(line[2:], level, []))
            elif line:
                found[-1].sentences.append(line)
    return found
