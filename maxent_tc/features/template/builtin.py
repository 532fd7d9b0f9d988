"""The templates of the built-in recipes."""

_DEFAULT = """\
template Z = zone {T: title, A: lead, B: rest}
template L = label

weight place(Z) = {T: 2.5, A: 1.5, B: 1}

# A term counts more the rarer it is, and the more it keeps to one label.
feature word & L = sqrt(count) * place * sqrt(rarity) * (0.5 + focus)
normalise l2
"""

# It takes the default's place where documents have several labels or none.
MULTI_LABEL = """\
template P = position {T: title, B: body}
template L = label

weight place(P) = {T: 2.5, B: 1}

# Nothing is normalised: a word speaks for its label however much else the text says.
feature word & L = count ^ 0.3 * place * (0.25 + focus)
feature category & L = 5
# Most labels do not apply to most documents.
feature L = 2.5
"""

_TABLE_1 = """\
template F = count    {A: 1..3, B: 4..6, C: 7..9, D: 10..}
template P = position {T: title, B: body}
template L = label
"""

_EQUATION_15 = f"""{_TABLE_1}
weight freq(F) = {{A: 1, B: 2, C: 3, D: 4}}
weight posi(P) = {{T: 3, B: 1}}

feature word & L = freq * posi
"""

_EQUATIONS_13_AND_14 = f"""{_TABLE_1}
feature word & F & L
feature word & P & L
"""

_EQUATION_12 = """\
template L = label

feature word & L = count
"""

TEMPLATES = {
    "default": _DEFAULT,
    "paper": _EQUATION_15,
    "paper-templates": _EQUATIONS_13_AND_14,
    "paper-frequency": _EQUATION_12,
}
