"""Components, their schemas and their compiler."""

import asyncio
import contextlib
import json
import time
from collections import Counter
from pathlib import Path

import loopback
import psutil
from cluster import until

import uiproof
from limit_trials.kit import COMPONENT, KIB, MIB, NEVER, begin, finish, nested, over_mcp, padded_file, put, run, trial

SOURCE, WORDS = "A source or a preview schema", "A name; a description"
CHECK = ["component", "check", "A.vue"]


def workspace(*settings):
    put("uiproof-workspace.toml", "\n".join(["format_version = 1", *settings]))


def create(*flags, size=0):
    workspace()
    return run("component", "create", "Card", "--type", "atomic", "--source", put("A.vue", COMPONENT, size), *flags)


def with_schema(schema, *flags, source=COMPONENT):
    put("A.vue", source)
    return run(*CHECK, "--schema", put("s.json", schema), *flags)


padded_file(SOURCE, "file", "A.vue", COMPONENT, CHECK, 256 * KIB)
trial(SOURCE, "--source, bytes", 256 * KIB, 31 * MIB, "limit of 256 KiB")(lambda size: create(size=size))
trial(SOURCE, "schema, bytes", 256 * KIB, 31 * MIB, "limit of 256 KiB")(
    lambda size: with_schema(json.dumps({"mocks": {"rows": {"default": "r" * (size - 200)}}}))
)
trial(WORDS, "name, characters", 120, 100_000, "1 to 120")(lambda length: create("--name", "n" * length))
trial(WORDS, "description, characters", 2000, 100_000, "than 2000")(lambda n: create("--description", "d" * n))


@trial(SOURCE, "template, nesting", 100, 20_000, "(?i)deep|stack")
def template_nesting(depth):
    put("A.vue", f"<template>{'<div>' * depth}Hello{'</div>' * depth}</template>")
    return run(*CHECK)


@trial("A schema's nesting", "depth", 28, 100_000, "32 deep")
def schema_nesting(depth):
    return with_schema(f'{{"mocks": {{"rows": {{"default": {nested(depth)}}}}}}}', "--no-render")


def presets(titles):
    listed = [{"key": f"p{number}", "props": {"title": title}} for number, title in enumerate(titles)]
    schema = {"props": {"title": {"type": "string", "default": "Hello"}}, "presets": listed}
    source = "<script setup>defineProps({ title: String })</script><template><p>{{ title }}</p></template>"
    return with_schema(json.dumps(schema), source=source)


trial("Presets in a schema", "count", 200, 2000, "<= 200")(lambda count: presets(["Hi"] * count))
trial("Distinct presets", "count", 10, 200, "190 presets not")(lambda n: presets(f"Title {each}" for each in range(n)))


def importing(number):
    path = f"@workspace-components/Link{number}/v/1"
    return f'<script setup>import Inner from "{path}"</script><template><Inner /></template>'


@trial("A chain of imports between published components", "length", 64, 65, "64 deep", "passed")
def chain(length):
    """No longer chain can be published, so this one cannot go far past the limit."""

    async def publish():
        async with uiproof.Checker() as checker:
            for number in range(length + 1):
                source = importing(number - 1) if number else COMPONENT
                await checker.run("create_component", import_name=f"Link{number}", type="atomic", source=source)
                assert (await checker.run("publish_component", component=f"Link{number}")).applied

    workspace("render = false")
    asyncio.run(publish())
    workspace()
    put("A.vue", importing(length))
    return run(*CHECK)


@trial("`base_font_sizes`", "count", 5, 10_000, "<= 5")
def font_sizes(count):
    workspace(f"base_font_sizes = {[14 + number % 5 for number in range(count)]}")
    put("A.vue", COMPONENT)
    return run(*CHECK)


@trial("A job of the compiler", "seconds", 25, 100, "within 30 s", waits=30)
def stopped_compiler(seconds):
    def compilers():
        with contextlib.suppress(psutil.Error):
            return [each for each in process.children() if "--permission" in each.cmdline()]

    put("A.vue", COMPONENT)
    process = begin(*CHECK, "--no-render")
    (compiler,) = until(compilers)
    compiler.suspend()
    with contextlib.suppress(psutil.Error):
        with contextlib.suppress(psutil.TimeoutExpired):
            compiler.wait(seconds)
        compiler.resume()
    return finish(process)


@trial("Jobs that wait for the compiler", "count", 64, 1000, "'queue is full'", "'passed': 64}")
def crowd(count):
    workspace("render = false")
    calls = (("validate_entity", {"source": COMPONENT.replace("Hello", f"Number {n}")}) for n in range(count))
    texts = [content[0].text for content in over_mcp(*calls)]
    return str(Counter(next((word for word in ("queue is full", "passed") if word in each), each) for each in texts))


@trial("Installing the pinned packages", "seconds", None, NEVER, "took too long", waits=600)
def slow_registry(seconds):
    def trickle(handler, _):
        handler.send_response(200)
        handler.end_headers()
        with contextlib.suppress(ConnectionError):
            for _ in range(seconds):
                time.sleep(1)
                handler.wfile.write(b" ")

    class Slow(dict):
        def get(self, *_):
            return trickle

    put("A.vue", COMPONENT)
    npm = {"registry": loopback.start(Slow()).url, "cache": str(Path("npm").resolve())}
    settings = {f"npm_config_{name}": value for name, value in npm.items()}
    return run(*CHECK, XDG_CACHE_HOME=str(Path("cache").resolve()), **settings)


@trial("Components in a list", "count", 100, 5000, "4900 more")
def library(count):
    workspace()
    for number in range(count):
        details = {"format_version": 1, "name": "Card", "import_name": f"Card{number}", "type": "atomic"}
        put(f"components/Card{number}/component.json", json.dumps(details))
        put(f"components/Card{number}/index.vue", COMPONENT)
    return " ".join(run("component", "list").splitlines()[100:102])
