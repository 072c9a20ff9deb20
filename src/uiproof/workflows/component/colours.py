"""Whether a theme's value is a CSS colour. A browser takes any text as a token, and says nothing of a bad one."""

import re

_NUMBER = r"[+-]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?"
_AMOUNT, _HUE = rf"{_NUMBER}%?", rf"{_NUMBER}(?:deg|grad|rad|turn)?"
_A, _H = f"(?:{_AMOUNT}|none)", f"(?:{_HUE}|none)"
_SPACES = r"srgb(?:-linear)?|display-p3(?:-linear)?|a98-rgb|prophoto-rgb|rec2020|xyz(?:-d50|-d65)?"
_LITERAL = re.compile(
    r"#(?:[\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})"
    rf"|(?:rgba?\((?:{_NUMBER},{_NUMBER},{_NUMBER}|{_NUMBER}%,{_NUMBER}%,{_NUMBER}%)"
    rf"|hsla?\({_HUE},{_NUMBER}%,{_NUMBER}%)(?:,{_AMOUNT})?\)"
    rf"|(?:(?:rgba?|(?:ok)?lab)\({_A} {_A} {_A}|(?:hsla?|hwb)\({_H} {_A} {_A}|(?:ok)?lch\({_A} {_A} {_H}"
    rf"|color\((?:{_SPACES}) {_A} {_A} {_A})(?:/{_A})?\)",
    re.ASCII,
)
# What these come to is known only in the page.
_COMPUTED = re.compile(
    r"(?:var|color-mix|light-dark|contrast-color)\(.+\)"
    r"|(?:rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch)|color)\((?:from |.*\().+\)"
)
# The keywords that are not among the named colours.
_KEYWORDS = re.compile(
    r"transparent|currentcolor|inherit|initial|unset|canvas(?:text)?|(?:link|visited|active|gray)text"
    r"|button(?:face|text|border)|(?:field|highlight|selecteditem|mark|accentcolor)(?:text)?"
)


def is_colour(value: str) -> bool:
    text = re.sub(r" (?=[,/)])|(?<=[,/(]) ", "", " ".join(filter(None, value.lower().split(" "))))
    # A percent sign ends a number, so a minifier leaves out the space after it.
    text = re.sub(r"%(?=[\w.+-])", "% ", text)
    if any(pattern.fullmatch(text) for pattern in (_LITERAL, _COMPUTED, _KEYWORDS)):
        return True
    from PIL.ImageColor import colormap

    return text in colormap
