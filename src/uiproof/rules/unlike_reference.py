"""No page of the app looks enough like a reference image (`build`).

The measure compares structure, colours and the layout of blocks. It does not compare words.

Instead, follow the reference's layout and palette, and keep the app's own content.
"""

from uiproof.rules._base import Rule

RULE = Rule(
    "UNLIKE_REFERENCE",
    "error",
    "build",
    __name__,
    suggestion="Move the layout and the palette towards the reference's, and keep the app's own content.",
)
