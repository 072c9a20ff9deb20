"""The comment that says which revision of a State an application file was finalized with."""

import json
import re
from pathlib import PurePosixPath

from uiproof.designs import BlockedError
from uiproof.workflows.design.project import Project
from uiproof.workflows.design.state import State

WORD = "@genarrative-ui-applied"
_SUFFIXES = {
    "<!-- {} -->": "html htm xhtml vue svelte xml svg xaml uxml md",
    "/* {} */": "css scss less uss",
    "// {}": "js mjs cjs jsx ts tsx cs java kt swift dart c h cpp hpp rs go qml gdshader",
    "# {}": "gd py rb toml yaml yml",
    "; {}": "tscn tres ini",
    "-- {}": "lua",
}
COMMENTS = {f".{suffix}": form for form, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def marker_for(state: State) -> str:
    # Two hyphens would end an XML comment.
    facts = json.dumps({"pageId": state.page_id, "stateRevision": state.revision, "state": state.hash[7:19]}).replace(
        "--", "-\\u002d"
    )
    return f"{WORD} {facts}"


def application_text(project: Project, state: State) -> str:
    name = state.application_path
    if fault := project.application_fault(name):
        raise BlockedError("APPLICATION_INVALID", f"{fault}.", "Prepare the page with another applicationPath.")
    if PurePosixPath(name).suffix.lower() not in COMMENTS:
        raise BlockedError(
            "APPLICATION_INVALID", f"{name} is of a type that takes no comment.", "Name a source file instead."
        )
    content = None if (project.root / name).is_symlink() else project.content(name)
    try:
        text = (content or b"").decode()
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise BlockedError("APPLICATION_INVALID", f"{name} is not UTF-8 text.", "Save it as UTF-8.")
    if not re.sub(rf"(?m)^.*{WORD}.*|\ufeff", "", text).strip():
        advice = "Write it, so that it uses the page. For an .html path, `uiproof design run` makes one."
        raise BlockedError("APPLICATION_MISSING", f"{name} is missing, empty or a link.", advice)
    return text


def marked(text: str, state: State) -> str:
    """At the end, where no doctype, declaration or shebang has to come first."""
    line_end = "\r\n" if "\r\n" in text else "\n"
    form, marker = COMMENTS[PurePosixPath(state.application_path).suffix.lower()], marker_for(state)
    own = re.escape(marker.partition(",")[0]) + r",[^{}\n]*+\}"
    if re.search(own, text):
        return re.sub(own, lambda _: marker, text)
    return text + line_end * (not text.endswith("\n")) + form.format(marker) + line_end
