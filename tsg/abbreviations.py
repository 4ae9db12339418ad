"""English abbreviations, in lower case and without their final period."""

import re

# These lead into a name or an example, so a capital after them starts no sentence.
LEADING = frozenset(
    """
    adm brig capt cdr cf cmdr col cpl dr drs e.g fr gen gov hon i.e insp lt maj messrs mlle mme mr
    mrs ms msgr mt pres prof pvt rev rt sgt supt v viz vs
    """.split()  # noqa: SIM905
)

ABBREVIATIONS = LEADING | frozenset(
    """
    al approx apr assn assoc aug ave bldg blvd bros ca calif ch co corp dec dept ed eds eq eqs esp
    esq est etc ext feb figs fla ft govt inc incl jan jr jul jun lb lbs ltd misc nos nov oct oz pp
    rd rep resp sen sep sept sq sr st ste tel univ vol vols
    """.split()  # noqa: SIM905
)

# Initials, list numbers and ordinals, or short groups of letters as in U.S. and Ph.D.
_ABBREVIATED_SHAPE = re.compile(r"[^\W\d]|\d{1,2}|(?:[^\W\d]{1,2}\.)+[^\W\d]{1,3}")


def is_abbreviation(word: str) -> bool:
    """Whether a period after this word probably belongs to it."""
    last_part = word.rpartition("-")[2]
    return last_part.lower() in ABBREVIATIONS or bool(_ABBREVIATED_SHAPE.fullmatch(last_part))
