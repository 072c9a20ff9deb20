"""What the component operations share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from uiproof.components import SourceEdit
from uiproof.errors import InputError
from uiproof.operations.base import Host, Operation, about
from uiproof.workspace.roots import MANIFEST, find_root

if TYPE_CHECKING:
    from uiproof.judge.checker import Judge
    from uiproof.workflows.component.store import Workspace

INSTRUCTIONS = (
    "Component and page writes are checked by themselves, so there is no need to call validate_entity first. "
    "success=true with applied=false means that the tool ran and wrote nothing. "
    "For an error or a warning, mend the candidate by its code, message, location and profile; for more, call "
    "validate_entity on the same target and candidate with detail=true. "
    "For unavailable, do not change the candidate: send it again later as it is, or tell the user that it cannot be "
    "checked now. "
    "For passed_with_warnings, the write has happened: go on only if a warning matters to the user's goal."
)

ImportName = Annotated[str, about("the component's import name", "COMPONENT", positional=True)]
ProjectName = Annotated[str, about("the project's name", "PROJECT", positional=True)]
PageName = Annotated[str, about("the page's name", "PAGE", positional=True)]
Source = Annotated[str, about("the whole Vue single-file component", "FILE", in_file=True)]
Edits = Annotated[
    tuple[SourceEdit, ...],
    about("a list of replace_exact, insert_after or rewrite_file; each text must occur once", "FILE", in_file=True),
]
PreviewSchema = Annotated[Any, about("the whole preview schema, a JSON object", "FILE", in_file=True, flag="schema")]
TypeName = Annotated[str | None, about("page, content or atomic", "TYPE")]
BaseHash = Annotated[str | None, about("write only if this is still its hash", "HASH")]
VersionNumber = Annotated[int | None, about("a published version instead of the draft", "N")]
InProject = Annotated[str | None, about("use this project's page size, font size and theme", "PROJECT")]


class ComponentOperation(Operation):
    flags: ClassVar[tuple[str, ...]] = ("workspace", "timeout", "browser")
    needs = MANIFEST


def optional_workspace(judge: "Judge", host: Host, start: Path | None = None) -> "Workspace":
    from uiproof.workflows.component.store import Workspace
    from uiproof.workspace.promotion import Promoter

    named = judge.settings.workspace
    root = (start and find_root(named, host.fence, start)) or find_root(named, host.fence)
    if root and (recovered := Promoter(root).recover()):
        host.say(recovered)
    return Workspace(root)


def workspace_for(judge: "Judge", host: Host) -> "Workspace":
    if not (workspace := optional_workspace(judge, host)).root:
        raise InputError("There is no component workspace here. Run `uiproof component init`, or pass --workspace.")
    return workspace
