"""The model's plan or files were refused three times (`build`).

The message gives the last reason, such as a size past the limit, a file that only uiproof writes, or a package that
is not allowed.

Instead, use a more capable model, shorten the brief, or raise `--max-files` or `--max-characters`.
"""

from uiproof.rules._base import Rule

RULE = Rule(
    "ANSWER_REFUSED",
    "error",
    "build",
    __name__,
    suggestion="Use a more capable model or a smaller brief, or raise --max-files or --max-characters.",
)
