"""Finding the child that heads a phrase, by rules kept as text."""

from typing import NamedTuple

from tsg.errors import InputError
from tsg.files import StrPath, bundled, read_lines, source_name

SEARCHES = ("left", "right", "left-any", "right-any")
OTHER_PHRASES = "*"
PUNCTUATION = "punctuation"
MAX_REMEMBERED = 200_000


class _Search(NamedTuple):
    from_right: bool
    wanted: list[frozenset[str]]  # in order of preference


class HeadRules:
    """Head rules, one `PHRASE SEARCH CHILD...` a line; docs/reranking.md has the format.

    >>> HeadRules.load().head_index("NP", ("DT", "JJ", "NN"))
    2
    """

    def __init__(self, text: str, source: str = "head rules") -> None:
        self.text = text
        self.punctuation: frozenset[str] = frozenset()
        self._searches: dict[str, list[_Search]] = {}
        self._remembered: dict[tuple[str, tuple[str, ...]], int] = {}
        for number, line in enumerate(text.split("\n"), 1):
            fields = line.split()
            if fields and not fields[0].startswith("#"):
                self._add(fields, f"{source}, line {number}")
        if not self._searches:
            raise InputError(f"{source}: holds no head rule, such as 'VP left VBD VB VP'")
        self._searches.setdefault(OTHER_PHRASES, [_Search(False, [])])

    @classmethod
    def load(cls, path: StrPath | None = None) -> "HeadRules":
        """Read a rules file; by default, the bundled rules for Penn-style English."""
        path = bundled("penn.heads") if path is None else path
        return cls("\n".join(read_lines(path)), source_name(path))

    def head_index(self, label: str, child_labels: tuple[str, ...]) -> int:
        """The position of the head among a phrase's children."""
        index = self._remembered.get((label, child_labels))
        if index is None:
            if len(self._remembered) >= MAX_REMEMBERED:
                self._remembered.clear()
            index = self._remembered[label, child_labels] = self._find(label, child_labels)
        return index

    def _find(self, label: str, child_labels: tuple[str, ...]) -> int:
        children = list(enumerate(child_labels))
        for search in self._searches.get(label) or self._searches[OTHER_PHRASES]:
            ordered = children[::-1] if search.from_right else children
            for wanted in search.wanted:
                for index, child in ordered:
                    if child in wanted:
                        return index
        return next((i for i, child in ordered if child not in self.punctuation), ordered[0][0])

    def _add(self, fields: list[str], place: str) -> None:
        phrase, *rest = fields
        if phrase == PUNCTUATION:
            self.punctuation |= frozenset(rest)
            return
        if not rest or rest[0] not in SEARCHES:
            raise InputError(
                f"{place}: a head rule is a phrase label, then one of {', '.join(SEARCHES)}, "
                f"then child labels; found {' '.join(fields)[:60]!r}"
            )
        search, *labels = rest
        groups = [labels] if search.endswith("-any") else [[label] for label in labels]
        self._searches.setdefault(phrase, []).append(
            _Search(search.startswith("right"), [frozenset(group) for group in groups])
        )
