"""Every provider, through real HTTP or the real Codex binary."""

import asyncio
import base64
import io
import json
import socket
import tempfile
import time
from pathlib import Path

import msgspec
import pytest
from conftest import cli, write
from PIL import Image as Picture
from scripted import DONE, KEY, MEND, SITE, Failure, Script, call, files_in, holding

import uiproof
from uiproof.agent import model as model_module
from uiproof.agent.failures import ModelError
from uiproof.agent.messages import Image
from uiproof.agent.model import Model, UnsoundOutputError
from uiproof.agent.providers import ModelChoice, codex
from uiproof.runs.journal import Journal
from uiproof.runs.store import Runs

MODELS = ["openai-chat:scripted", "openai:scripted", "anthropic:scripted", "ollama:scripted", "codex"]


@pytest.fixture(autouse=True)
def site():
    write(SITE)


def requests_of(report):
    events = map(json.loads, Path(".uiproof/runs", report.run, "events.jsonl").read_text().splitlines())
    return [event for event in events if event["event"] == "model_request"]


@pytest.mark.parametrize("model", MODELS)
def test_each_provider_carries_a_conversation(ask, model):
    report, script = ask(
        "Let me look.",
        [call("read_file", path="app.js"), call("read_file", path="index.html")],
        [MEND, DONE],
        model=model,
    )
    assert (report.results[0].outcome, report.results[0].tokens, len(script.requests)) == ("fixed", 330, 3)
    assert all(text in json.dumps(script.requests[-1]) for text in ("Let me look.", "let items = 2", "<h1>Orders"))
    usage = {"input_tokens": 100, "output_tokens": 10}
    assert [(event["run"], event["usage"]) for event in requests_of(report)] == [(report.run, usage)] * 3
    # One provider's key never goes to another.
    assert (KEY in script.keys[0]) == (not model.startswith("ollama"))


@pytest.mark.parametrize("status", [401, 403])
@pytest.mark.parametrize("model", ["openai-chat:scripted", "anthropic:scripted", "codex"])
def test_a_refused_key_is_not_retried_and_leaves_no_trace(ask, warm, project, monkeypatch, model, status):
    scratch = project / ".scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    report, script = ask([MEND], Failure(status), [DONE], model=model)
    category = "codex-app-server-unauthorized" if model == "codex" else "unauthorized"
    assert (report.status, len(script.requests), files_in()) == ("unavailable", 2, SITE)
    assert report.results[0].errors[0].facts["category"] == category
    assert set(requests_of(report)[-1]) == {
        "time",
        "run",
        "event",
        "model",
        "step",
        "attempt",
        "category",
        "fingerprint",
    }
    for private in (KEY, "UPSTREAM-WORDS", script.server.url):
        assert (holding(private, project, project.parent / "state"), private in report.to_json()) == ([], False)
    with pytest.raises(uiproof.InputError, match="Pass --base-url again"):
        warm.run(warm.checker().resume())
    report = warm.run(warm.checker().resume(base_url=script.server.url if "anthropic" in model else script.url))
    assert (report.results[0].outcome, report.results[0].rounds, len(script.requests)) == ("fixed", 2, 3)


def test_a_refused_key_is_tried_for_no_further_page(ask, warm):
    write({f"site/{name}.html": SITE["site/index.html"] for name in "abc"})
    report, script = ask(Failure(401))
    assert ({result.outcome for result in report.results}, len(script.requests)) == ({"unavailable"}, 1)


def test_retries_honour_retry_after(ask):
    times = []

    def at(reply):
        return lambda _: times.append(time.monotonic()) or reply

    report, _ = ask(at(Failure(429, {"Retry-After": "2"})), at(Failure(500)), at([MEND, DONE]))
    assert (report.results[0].outcome, report.results[0].rounds) == ("fixed", 1)
    assert times[1] - times[0] >= 2
    assert [event.get("category") for event in requests_of(report)] == ["rate-limited", "server-error", None]


@pytest.mark.parametrize(
    ("reply", "category", "attempts"),
    [
        (Failure(500), "server-error", 4),
        (Failure(429), "rate-limited", 4),
        (Failure(429, {"Retry-After": "86400"}), "rate-limited", 1),
        (Failure(400), "bad-request", 1),
        (Failure(404), "not-found", 1),
        (b"<html>UPSTREAM-WORDS", "bad-response", 4),
        (b'{"choices": []}', "bad-response", 4),
    ],
)
def test_retries_are_bounded(ask, project, monkeypatch, reply, category, attempts):
    monkeypatch.setattr(model_module.random, "uniform", lambda *_: 0)
    report, script = ask(reply)
    assert (report.status, report.results[0].errors[0].facts["category"]) == ("unavailable", category)
    assert (len(script.requests), files_in(), holding("UPSTREAM-WORDS", project)) == (attempts, SITE, [])


@pytest.mark.parametrize("model", ["openai-chat:scripted", "anthropic:scripted"])
def test_an_endless_reply_is_broken_off(ask, monkeypatch, model):
    monkeypatch.setattr(model_module.random, "uniform", lambda *_: 0)
    monkeypatch.setattr("uiproof.agent.providers.service.LONGEST_REPLY", 5000)
    report, _ = ask("Hm. " * 2000, model=model)
    assert (report.status, "larger than the limit" in report.results[0].errors[0].message) == ("unavailable", True)


def test_no_server_and_no_key_are_named(warm, monkeypatch):
    monkeypatch.setattr(model_module.random, "uniform", lambda *_: 0)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        report = warm.run(
            warm.checker().fix("site", model="openai-chat:x", base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}")
        )
    assert "did not answer (unreachable" in report.text()
    assert "ANTHROPIC_API_KEY is not set" in warm.run(warm.checker().fix("site", model="anthropic:x")).text()
    assert "no provider 'opnai'" in warm.run(warm.checker().fix("site", model="opnai:x")).text()
    assert "codex login" in warm.run(warm.checker().fix("site", model="codex")).text()


def test_reasoning_goes_back_to_the_service(ask):
    _, script = ask([MEND | {"thought": "The id is misspelt."}], [DONE], model="deepseek:deepseek-reasoner")
    assert script.requests[1]["messages"][2]["reasoning_content"] == "The id is misspelt."


def test_codex_offers_the_model_our_tools_alone(ask, project):
    _, script = ask([MEND, DONE], model="codex")
    request = script.requests[0]
    offered = request.get("tools") or [tool for item in request["input"] for tool in item.get("tools", [])]
    names = [each["name"] for tool in offered for each in tool.get("tools", [tool])]
    assert sorted(names) == ["bash", "edit_file", "mark_complete", "read_file", "write_file"]
    assert script.server.requests == ["/v1/responses"]


@pytest.mark.parametrize(
    ("error", "category"),
    [
        ({"message": "failed", "codexErrorInfo": "unauthorized"}, "unauthorized"),
        ({"message": "unexpected status 401: no", "codexErrorInfo": "other"}, "unauthorized"),
        ({"message": "failed", "codexErrorInfo": "other", "additionalDetails": '{"code": 403}'}, "unauthorized"),
        ({"message": "", "codexErrorInfo": {"responseStreamDisconnected": {"httpStatusCode": 403}}}, "unauthorized"),
        ({"message": "status 500, url: http://127.0.0.1:401/v1", "codexErrorInfo": "other"}, "server-error"),
        ({"message": "", "codexErrorInfo": "rateLimitExceeded"}, "rate-limited"),
        ({"message": "", "codexErrorInfo": "usageLimitExceeded"}, "out-of-quota"),
        ({"message": "", "codexErrorInfo": "sessionBudgetExceeded"}, "out-of-quota"),
        ({"message": "", "codexErrorInfo": "cyberPolicy"}, "bad-request"),
        ({"message": "", "codexErrorInfo": "policyCapacityUnavailable"}, "server-error"),
    ],
)
def test_codex_errors_are_read_wherever_the_status_is(error, category):
    assert codex.failure(error).public_category == f"codex-app-server-{category}"


class Node(msgspec.Struct):
    title: str
    children: list["Node"] = []


def structured(name, url):
    picture = io.BytesIO()
    Picture.effect_noise((48, 48), 60).save(picture, "PNG")
    run = Runs(".").begin("test")

    async def work():
        model = Model(ModelChoice(name, url), run, Journal(run.journal_file))
        try:
            return await model.structured(
                "tree", "Read it.", "What is shown?", Node, [Image(picture.getvalue(), "image/png")]
            )
        finally:
            await model.close()

    return asyncio.run(work()), base64.b64encode(picture.getvalue()).decode()


@pytest.mark.parametrize("name", ["openai-chat:scripted", "anthropic:scripted", "codex"])
def test_images_go_in_and_checked_output_comes_out(serve, project, name):
    script = Script(serve, [call("submit", title=7)], [call("submit", title="Page", children=[{"title": "Menu"}])])
    tree, encoded = structured(name, script.server.url if "anthropic" in name else script.url)
    assert tree == Node("Page", [Node("Menu")])
    assert all("image/png" in json.dumps(request) for request in script.requests)
    assert "Expected `str`" in json.dumps(script.requests[1])
    assert holding(encoded[100:160], project) == []
    assert tempfile.gettempdir() + "/" not in json.dumps(script.requests)


@pytest.mark.parametrize(
    ("status", "code", "category"), [(400, "model_not_found", "not-found"), (429, "insufficient_quota", "out-of-quota")]
)
def test_an_errors_body_counts_above_its_status(serve, status, code, category):
    body = json.dumps({"error": {"message": "No.", "code": code, "type": code}})
    server = serve({"/v1/chat/completions": (status, "application/json", body)})
    with pytest.raises(ModelError) as refusal:
        structured("openai-chat:scripted", f"{server.url}/v1")
    assert (refusal.value.category, len(server.requests)) == (category, 1)


def test_a_signature_on_a_call_is_kept_for_the_next_request():
    from pydantic_ai.messages import ModelResponse, ToolCallPart

    from uiproof.agent.providers.service import _reply_of

    signed = ToolCallPart("submit", {}, provider_name="google", provider_details={"thought_signature": "c2lnbmVk"})
    assert _reply_of(ModelResponse([signed])).native[0]["provider_details"] == signed.provider_details


def test_output_that_never_fits_is_an_error(serve):
    with pytest.raises(UnsoundOutputError):
        structured("openai-chat:scripted", Script(serve, "It is a page.").url)


def test_a_checked_out_file_chooses_no_endpoint_until_it_is_trusted(serve):
    script = Script(serve, [MEND, DONE])
    settings = f'offline = true\nmodel = "openai-chat:scripted"\nbase_url = "{script.url}"\n'
    write({"uiproof.toml": settings})
    for flags in ([], ["--model", "openai-chat:mine"]):
        refused = cli("fix", "site", *flags)
        assert (refused.returncode, "uiproof trust" in refused.stderr) == (2, True)
    assert (cli("fix", "site", "--no-model").returncode, script.requests) == (1, [])
    assert script.url in cli("trust").stdout
    write({"uiproof.toml": settings.replace("/v1", "/v2")})
    assert cli("fix", "site").returncode == 2
    write({"uiproof.toml": settings})
    assert "fixed (1 round, 110 tokens)" in cli("fix", "site").stdout
    cli("trust", "--revoke")
    assert cli("fix", "site").returncode == 2
