"""The features that the sparse tagger is trained with; `features.span_templates` has the notation.

A saved tagger keeps its own copy, so these may change.
"""


def _templates(text: str) -> list[str]:
    """Split at commas, and write a template with `@edge` once for each end of the span."""
    written = [" ".join(template.split()) for template in text.split(",")]
    both = (each.replace("@edge", end) for each in written for end in ("@first", "@last"))
    return list(dict.fromkeys(both))


SPAN_TEMPLATES = {
    "en": _templates("""
        word@edge, lemma@edge, tag@edge, shape@edge, ending@edge, word@edge tag@edge,
        word@edge-1, word@edge+1, shape@edge-1, shape@edge+1,
        shape@edge-1 shape@edge, shape@edge shape@edge+1, word@edge tag@edge+1,
        word@edge word@edge+1, word@edge-1 word@edge, shape@first-2 shape@first-1,
        shape@last+1 shape@last+2, before@edge shape@edge, after@edge shape@edge,
        governor@first shape@first, awaited@last shape@last, stop@first, fragment@edge,
        spine@edge, frame@edge, frame@edge shape@edge, opens@first, closes@last,
        clause@first, clause@first stop@first, role@edge, chain@first role@first,

        width, word@all, lemma@all, tag@all, shape@all, skeleton@all, verb@all, negation@all,
        word@first word@last width, lemma@first shape@last, shape@first shape@last width,
        lemma@first skeleton@all, word@first verb@all, verb@all negation@all,
        word@first verb@all negation@all stop@first, skeleton@all stop@first,
        shape@all before@first, shape@all after@last, shape@all awaited@last,
        word@all frame@first, word@all spine@first, word@all shape@first-1, word@all shape@last+1,
        word@all stop@first, tag@all spine@first, verb@all role@first role@last,
        chain@all role@first role@last clause@first stop@first,
        chain@all role@first role@last word@first, gap@top edges, gap@top edges opens@top,
        gap@top edges lemma@first, gap@top edges opens@top closes@last,
        skeleton@all shape@first-1 shape@last+1
    """),
    "zh": _templates("""
        character@edge, word@edge place@edge, kind@edge place@edge, class@edge place@edge,
        character@edge-1, character@edge+1, character@edge-1 character@edge,
        character@edge character@edge+1, character@edge kind_before@edge,
        character@edge kind_after@edge, character@edge class_before@edge,
        character@edge class_after@edge, character@first word_before@first,
        character@last word_after@last, character@edge marker_before@edge,
        character@edge marker_after@edge, character@first opener@first,
        character@last closer@last, character@last stop@last, place@edge, echo@last,
        character@first link_before@first, character@last link_after@last,
        character@first cue_before@first, character@last cue_after@last,

        width, character@all width, shape@all, kind@all, kind@all edges, comma@all, edges,
        echo@all width, echo@last width kind@first, character@first character@last,
        character@first character@last width, character@first character@last comma@all,
        word@first word@last, word@first word@last comma@all, word@first kind@last width,
        kind@first word@last width, class@first word@last width, word@first class@last width,
        shape@first shape@last, character@first kind@all, kind@all character@last,
        character@all edges place@first, character@all character@first-1,
        character@all character@last+1, character@all kind_before@first,
        character@all kind_after@last, character@all kind_before@first kind_after@last,
        character@all class_before@first, character@all class_after@last,
        character@all marker_before@first, character@all marker_after@last,
        kind@all kind_before@first kind_after@last, character@all kind_after@last stop@last,
        character@all opener@first, character@all closer@last, character@all stop@last,
        character@all cue_before@first, character@all cue_after@last, word@all,
        character@all word_before@first, character@all word_after@last,
        character@all link_before@first, character@first-2, character@last+2
    """),
}

# Counted over a sentence's tokens, to tell its level.
LEVEL_TEMPLATES = {
    "en": _templates("""
        word@first, lemma@first, ending@first, level@first, tag@first level@first, shape@first,
        shape@first shape@first+1, chain@first, spine@first, frame@first, fragment@first
    """),
    "zh": _templates("character@first, word@first, level@first"),
}

# Tokens look alike, for `spans.Negatives`, if they agree in this fact.
LOOK = "shape"
SPAN_LOOK = f"{LOOK}@first {LOOK}@last width"

# For `tagger.ranking`. The other half of a Chinese construction may be anywhere in the sentence.
# Other words count only by their kind, or an item would learn its examples' topics.
_AROUND = {"en": [], "zh": ["function@before", "function@after", "kind@before", "kind@after"]}
RANKING_TEMPLATES = {
    language: list(dict.fromkeys([*templates, SPAN_LOOK, *_AROUND[language]]))
    for language, templates in SPAN_TEMPLATES.items()
}
