"""One request to a model's service, through pydantic-ai."""

import contextlib
import inspect
import json
import re
from collections.abc import AsyncIterator
from typing import Any, cast

import httpx2
import pydantic_ai
from pydantic import TypeAdapter
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model, ModelRequestParameters, create_async_httpx2_client, infer_model
from pydantic_ai.providers import Provider, infer_provider, infer_provider_class
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from uiproof.agent.failures import Category, ModelError, category_of, too_long
from uiproof.agent.messages import LONGEST_REPLY, REQUEST_SECONDS, Reply, Request, ToolCall, Usage
from uiproof.settings import kind_of

pydantic_ai.BANNER_ENABLED = False  # It calls home.

# Retrying is ours, so that every attempt is recorded.
SETTINGS = ModelSettings(max_retries=0, request_timeout=REQUEST_SECONDS, cache=True)
_PARTS = TypeAdapter(list[messages.ModelResponsePart])
# A class comes before those that it derives from.
_CATEGORIES: dict[type[Exception], Category] = {
    exceptions.ModelAuthenticationError: "unauthorized",
    exceptions.ModelQuotaExceededError: "out-of-quota",
    exceptions.ModelNotFoundError: "not-found",
    exceptions.ModelRateLimitError: "rate-limited",
    exceptions.ModelConnectionError: "unreachable",
    exceptions.ModelRequestTimeout: "unreachable",
    exceptions.ModelUnavailableError: "server-error",
    exceptions.ModelServerError: "server-error",
    exceptions.ModelRequestRejectedError: "bad-request",
    exceptions.UserError: "bad-request",
}


class Service:
    def __init__(self, name: str, base_url: str | None, key: str | None) -> None:
        client = create_async_httpx2_client()
        client.event_hooks["response"].append(_bound)
        self._model = _model_for(name, base_url, key, client)
        self._open = contextlib.AsyncExitStack()
        self._open.push_async_callback(client.aclose)
        self._entered = False

    async def ask(self, request: Request) -> Reply:
        if not self._entered:
            self._entered = True
            await self._open.enter_async_context(self._model)
        tools = [
            ToolDefinition(name=tool.name, description=tool.description, parameters_json_schema=tool.schema)
            for tool in request.tools
        ]
        history = self._history(request)
        try:
            response = await model_request(
                self._model,
                history,
                model_settings=SETTINGS,
                model_request_parameters=ModelRequestParameters(function_tools=tools),
                instrument=False,
            )
        # Whatever the libraries raise may quote the service, so none of it is let through.
        except Exception as error:
            raise _failure(error) from None
        return _reply_of(response)

    async def close(self) -> None:
        await self._open.aclose()

    def _history(self, request: Request) -> list[messages.ModelMessage]:
        images = [messages.BinaryContent(image.content, media_type=image.media_type) for image in request.images]
        prompt = messages.UserPromptPart([request.prompt, *images] if images else request.prompt)
        history: list[messages.ModelMessage] = [
            messages.ModelRequest([messages.SystemPromptPart(request.instructions), prompt])
        ]
        for turn in request.turns:
            reply = turn.reply
            if reply.native:
                history.append(
                    messages.ModelResponse(_PARTS.validate_python(reply.native), provider_name=self._model.system)
                )
            else:
                said = [messages.TextPart(reply.text or "(nothing)")] if reply.text or not reply.calls else []
                calls = [messages.ToolCallPart(call.tool, call.sound_arguments, call.id) for call in reply.calls]
                history.append(messages.ModelResponse([*said, *calls]))
            returns: list[messages.ModelRequestPart] = [
                messages.ToolReturnPart(call.tool, result, call.id)
                for call, result in zip(reply.calls, turn.results, strict=False)
            ]
            history.append(messages.ModelRequest(returns or [messages.UserPromptPart(turn.results[0])]))
        return history


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, body: httpx2.AsyncByteStream) -> None:
        self._body = body

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for part in self._body:
            if (size := size + len(part)) > LONGEST_REPLY:
                raise too_long()
            yield part

    async def aclose(self) -> None:
        await self._body.aclose()


async def _bound(response: httpx2.Response) -> None:
    response.stream = _Bounded(cast(httpx2.AsyncByteStream, response.stream))


def _model_for(name: str, base_url: str | None, key: str | None, client: httpx2.AsyncClient) -> Model:
    def provider(kind: str) -> Provider[Any]:
        # The library itself puts a gateway together, and a few providers do not speak through this client.
        make = infer_provider_class(kind)
        takes_client = "http_client" in inspect.signature(make).parameters and not kind.startswith("gateway/")
        given: dict[str, Any] = {"http_client": client} if takes_client else {}
        if not base_url and not key:
            return make(**given) if given else infer_provider(kind)
        given |= {field: value for field, value in {"api_key": key, "base_url": base_url}.items() if value}
        try:
            return make(**given)
        except exceptions.UserError:
            # It has found no key in its own variable. A local endpoint often takes none, but the clients insist on one.
            return make(**{"api_key": "none"} | given)

    kind = kind_of(name)
    try:
        return infer_model(name, provider_factory=provider)
    except ImportError:
        detail = f"{kind} needs a package. Run `pip install 'pydantic-ai-slim[{kind}]'`."
    except TypeError:
        detail = f"{kind} takes no base URL."
    except (exceptions.UserError, ValueError) as error:
        variable = re.search(r"\b[A-Z][A-Z_]*_(?:KEY|URL|TOKEN)\b", str(error))
        detail = f"{variable[0]} is not set." if variable else f"there is no provider {kind!r}."
    raise ModelError("misconfigured", detail=detail)


def _reply_of(response: messages.ModelResponse) -> Reply:
    calls = [
        ToolCall.parsed(
            _whole(part.tool_name),
            _whole(part.args if isinstance(part.args, str) else json.dumps(part.args or {})),
            _whole(part.tool_call_id),
        )
        for part in response.tool_calls
    ]
    reply = Reply(_whole(response.text or ""), calls, Usage(response.usage.input_tokens, response.usage.output_tokens))
    # Gemini signs its reasoning on the call, and may send no part for it.
    reasons = any(
        isinstance(part, messages.ThinkingPart) or "thought_signature" in (part.provider_details or {})
        for part in response.parts
    )
    if reasons and calls and all(isinstance(call.arguments, dict) for call in calls):
        with contextlib.suppress(ValueError):
            reply.native = json.loads(_PARTS.dump_json(list(response.parts)))
    return reply


def _whole(text: str) -> str:
    """JSON can carry half of a surrogate pair, which no file can."""
    return text.encode(errors="replace").decode()


def _failure(error: Exception) -> ModelError:
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ModelError):
            return cause
        cause = cause.__cause__
    status = error.status_code if isinstance(error, exceptions.ModelHTTPError) else 0
    # The library reads the body too, and also knows of errors within a stream and of those before a request.
    named = next((category for kind, category in _CATEGORIES.items() if isinstance(error, kind)), None)
    by_status = category_of(status) if status >= 400 else None
    category = by_status if by_status == "unauthorized" else named or by_status or "bad-response"
    evidence = f"{type(error).__name__} {error}"
    return ModelError(category, evidence=evidence, retry_after=getattr(error, "retry_after", None))
