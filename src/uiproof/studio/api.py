"""Each address of Studio, and the operation that answers it."""

import asyncio
import hashlib
import mimetypes
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from uiproof.designs import BlockedError
from uiproof.errors import ConflictError, InputError, UnavailableError, explained
from uiproof.judge.checker import Judge
from uiproof.operations import OPERATIONS, Host, session, viewing
from uiproof.operations.design_assets import asset_content
from uiproof.operations.previewing import Preview
from uiproof.runs.store import Run, Runs, StaleRunError
from uiproof.studio.guard import body_of
from uiproof.studio.jobs import Jobs, Provider
from uiproof.workspace.fence import Fence
from uiproof.workspace.images import LARGEST_FILE
from uiproof.workspace.roots import DESIGN_MANIFEST, find_root, nearest

LARGEST_JSON = 2 * 2**20
QUICK = (
    *("list_components", "get_component", "list_design_assets", "ensure_ui_design_resource_for_prototype"),
    *("get_ui_state", "save_ui_tree", "design_generate"),
)
# A run's folder may have come with a checkout, so nothing in it may act in Studio's name.
INERT = "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'"
SHOWN_AS_THEY_ARE = (".html", ".jpg")

T = TypeVar("T")


class _Order(msgspec.Struct, forbid_unknown_fields=True):
    operation: Literal["check", "fix", "build", "resume", "retry", "design_recognize", "design_run"]
    arguments: dict[str, Any]
    profile: Literal["default", "strict", "app"] | None = None
    # An earlier run, which has the arguments that are not given.
    plan_of: str | None = None


class _Previewed(msgspec.Struct, forbid_unknown_fields=True):
    run: str = ""
    component: str = ""
    asset_id: str = ""
    tree: list[dict[str, Any]] = []


class Api:
    def __init__(self, judge: Judge) -> None:
        self._judge, self._runs = judge, Runs(judge.settings.base)
        self.jobs, self.preview = Jobs(judge), Preview(judge)

    def app(self) -> Starlette:
        reads = {
            "/api/state": self._state,
            "/api/runs": self._list,
            "/api/runs/{run}": self._overview,
            "/api/runs/{run}/{page:int}": self._page,
            "/api/runs/{run}/{page:int}/source": self._source,
            "/runs/{run}/app.zip": self._download,
            "/runs/{run}/{name:path}": self._file,
            "/assets/{asset}": self._asset,
        }
        writes = {
            "/api/provider": self._set_provider,
            "/api/jobs": self._start,
            "/api/do/{operation}": self._do,
            "/api/runs/{run}/cancel": self._cancel,
            "/api/runs/{run}/undo": self._undo,
            "/api/uploads": self._upload,
            "/api/preview": self._show,
        }
        routes = [
            Route(path, answer, methods=[method])
            for method, group in (("GET", reads), ("POST", writes))
            for path, answer in group.items()
        ]
        static = Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
        refusals = (
            HTTPException,
            InputError,
            UnavailableError,
            BlockedError,
            StaleRunError,
            msgspec.MsgspecError,
            OSError,
        )
        return Starlette(routes=[*routes, static], exception_handlers=dict.fromkeys(refusals, self._refusal))

    async def _state(self, request: Request) -> Response:
        chosen = self._judge.settings
        return self._public(
            {
                "project": Path.cwd().name,
                "provider": self.jobs.public_provider(),
                "jobs": [job.public() for job in self.jobs.all.values()],
                "has_components": bool(find_root(chosen.workspace, Fence())),
                "has_design": bool(nearest(DESIGN_MANIFEST, Fence())),
            }
        )

    def _list(self, request: Request) -> Response:
        return self._public(viewing.headings(self._runs))

    def _overview(self, request: Request) -> Response:
        return self._public(viewing.overview(self._run(request), _number(request, "after")))

    def _page(self, request: Request) -> Response:
        return self._public(viewing.page(self._run(request), request.path_params["page"]))

    def _source(self, request: Request) -> Response:
        file, page = request.query_params.get("file", ""), request.path_params["page"]
        return self._public(viewing.source(self._run(request), page, file, _number(request, "line")))

    def _file(self, request: Request) -> Response:
        name = request.path_params["name"]
        # The journal and the sets of changes hold files whole, in base64.
        is_for_people = name.endswith((*SHOWN_AS_THEY_ARE, ".md", ".diff"))
        if not is_for_people or not (path := viewing.file_of(self._run(request), name)):
            raise HTTPException(404, "The run has no such file.")
        kind = mimetypes.guess_type(name)[0] if name.endswith(SHOWN_AS_THEY_ARE) else "text/plain"
        return FileResponse(path, media_type=kind, headers={"Content-Security-Policy": INERT})

    def _download(self, request: Request) -> Response:
        packed = viewing.zipped(viewing.delivered_app(self._run(request)))
        return Response(
            packed, media_type="application/zip", headers={"Content-Disposition": "attachment; filename=app.zip"}
        )

    def _asset(self, request: Request) -> Response:
        content, kind = asset_content(Host(), request.path_params["asset"])
        return Response(content, media_type=kind, headers={"Content-Security-Policy": INERT})

    async def _set_provider(self, request: Request) -> Response:
        self.jobs.set_provider(await _given(request, Provider))
        return await self._state(request)

    async def _start(self, request: Request) -> Response:
        order = await _given(request, _Order)
        earlier = session.arguments_again(self._runs.find(order.plan_of)) if order.plan_of else {}
        operation = msgspec.convert(earlier | order.arguments, OPERATIONS[order.operation])
        resumed = (
            self._runs.find(str(order.arguments.get("run_id"))).record.command if order.operation == "resume" else None
        )
        job = self.jobs.start(operation, order.profile, is_generation="build" in (order.operation, resumed))
        return self._public(job.public())

    async def _do(self, request: Request) -> Response:
        if (name := request.path_params["operation"]) not in QUICK:
            raise HTTPException(404, "There is no such operation.")
        # Not redacted: a tree or a source must come back as it is stored.
        result = await (await _given(request, OPERATIONS[name])).run(self._judge, Host())
        return Response(result.to_json(), media_type="application/json")

    def _cancel(self, request: Request) -> Response:
        return self._public(
            {"status": session.cancel(self._runs, self._run(request), self._judge.settings).record.status}
        )

    def _undo(self, request: Request) -> Response:
        return self._public({"restored": self._runs.undo(self._run(request).record.id).record.files})

    async def _upload(self, request: Request) -> Response:
        content = await body_of(request, LARGEST_FILE)
        name = hashlib.sha256(content).hexdigest()[:16]
        return self._public({"path": await asyncio.to_thread(self._runs.keep_upload, name, content)})

    async def _show(self, request: Request) -> Response:
        asked, preview = await _given(request, _Previewed), self.preview
        if asked.run:
            return self._public({"url": await preview.of_app(self._runs.find(asked.run))})
        url = await (
            preview.of_component(asked.component) if asked.component else preview.of_tree(asked.asset_id, asked.tree)
        )
        return self._public({"url": url})

    def _run(self, request: Request) -> Run:
        return self._runs.find(request.path_params["run"])

    def _refusal(self, request: Request, error: Exception) -> Response:
        status = (
            409
            if isinstance(error, ConflictError | StaleRunError)
            else 503
            if isinstance(error, UnavailableError | OSError)
            else 400
        )
        said = error.detail if isinstance(error, HTTPException) else explained(error)
        return self._public({"error": said}, getattr(error, "status_code", status))

    def _public(self, value: object, status: int = 200) -> Response:
        return Response(self.jobs.redact(msgspec.json.encode(value).decode()), status, media_type="application/json")


async def _given(request: Request, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(await body_of(request, LARGEST_JSON), type=kind)
    except (RecursionError, UnicodeError):
        raise InputError("The request is not JSON that can be read.") from None


def _number(request: Request, name: str) -> int:
    text = request.query_params.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 16 else 0
