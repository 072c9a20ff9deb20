"""build."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from uiproof.errors import InputError
from uiproof.operations.base import BaseUrl, Host, Journalled, ModelName, about
from uiproof.reports import BuildReport

if TYPE_CHECKING:
    from uiproof.judge.checker import Judge
    from uiproof.operations.session import Session

LONGEST_BRIEF = 20_000


class Build(Journalled):
    """Build a React app from a brief, and deliver it only if a browser proves that it works.

    If the model is you, the result is a request: reply to it with `answer`.
    """

    flags = ("timeout", "jobs", "browser")
    brief: Annotated[str, about("what to build, as text or a file, in any language", "BRIEF", positional=True)]
    out: Annotated[str, about("a new or empty folder for the app", "DIR", is_path=True)]
    references: Annotated[
        tuple[str, ...], about("an image to look like; up to 4", "IMAGE", flag="reference", is_path=True)
    ] = ()
    plan_only: Annotated[bool, about("only write the plan, as DIR.plan.json, to be edited")] = False
    plan: Annotated[str | None, about("build to this plan instead of making one", "FILE", is_path=True)] = None
    no_polish: Annotated[bool, about("leave out the pass over its looks")] = False
    model: ModelName = None
    base_url: BaseUrl = None
    fix_rounds: Annotated[int, about("how often the model may mend what the review finds (3)", "N", users_own=True)] = 3
    max_files: Annotated[int, about("refuse an answer with more files (12)", "N", users_own=True)] = 12
    max_characters: Annotated[int, about("refuse an answer with more characters (24000)", "N", users_own=True)] = 24_000

    async def run(self, judge: "Judge", host: Host) -> BuildReport:
        from uiproof.operations.session import Session

        session = Session.new(self, judge)
        if not session.choice:
            raise InputError("A build needs a model. Pass --model; with `--model caller` it needs no key.")
        if not 0 <= self.fix_rounds <= 20 or self.max_files < 1 or self.max_characters < 1000:
            raise InputError("--fix-rounds is from 0 to 20, --max-files 1 or more, and --max-characters 1000 or more.")
        if self.plan and self.plan_only:
            raise InputError("Give --plan or --plan-only, not both.")
        # The run keeps the brief itself, so its file may change or go.
        self.brief = self._brief(host)
        return await self.proceed(judge, host, session)

    async def proceed(self, judge: "Judge", host: Host, session: "Session") -> BuildReport:
        from uiproof.workflows.build import operation

        if not session.choice:
            raise InputError("A build cannot be ended without a model: nothing of it is verified yet.")
        host.fence.admit([self.out, *self.references, *filter(None, [self.plan])])
        inputs = None if session.run else operation.read_inputs(self.references, self.plan)
        order = operation.Order(
            self.brief,
            Path(self.out).resolve(),
            self.plan_only,
            not self.no_polish,
            self.fix_rounds,
            self.max_files,
            self.max_characters,
        )
        order.require_room()
        async with session.opened(host, "build", recorded=True):
            assert session.run and session.model
            return await operation.carry_out(
                order, inputs, judge, session.run, session.model, session.models, host.note
            )

    def _brief(self, host: Host) -> str:
        text = self.brief
        if re.fullmatch(r"[^\n]{1,255}\.(?:md|txt|markdown|rst)", text, re.IGNORECASE) or os.path.isfile(text):  # noqa: PTH113
            host.fence.admit([text])
            text = _read_brief(text)
        if not text.strip() or len(text) > LONGEST_BRIEF:
            raise InputError(f"A brief has 1 to {LONGEST_BRIEF:,} characters.")
        return text.strip().encode(errors="replace").decode()


def _read_brief(name: str) -> str:
    from uiproof.workspace.stored import reading, text_in

    with reading(f"the brief {name}"), Path(name).open("rb") as file:
        # No character takes more than four bytes.
        content = file.read(most := 4 * (LONGEST_BRIEF + 2))
        return "" if len(content) == most else re.sub(r"\r\n?", "\n", text_in(content))
