"""The component gate beside `vite build`, a warm Vite and the launch-per-check baseline, as ratios from one run.

python benchmarks/component_speed.py
"""

import asyncio
import functools
import itertools
import os
import subprocess
import sys
import tempfile
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path

from pages import shop
from playwright.async_api import async_playwright
from speed import Quiet, launch_per_check, medians
from vite_app import ViteApp

import uiproof
from uiproof.toolchain import install

SCHEMA = {
    "props": {"width": {"type": "number", "default": 480}, "rows": {"type": "number", "default": 5}},
    "presets": [{"key": f"rows-{rows}", "props": {"rows": rows}} for rows in range(6, 16)],
}
NUMBERS = itertools.count()


def changed(sections=1):
    """A source that no check has seen, with a Tailwind class that none has built."""
    number = next(NUMBERS)
    section = """
    <h2 class="text-lg font-semibold">Orders {{ total }}</h2>
    <ul class="divide-y">
      <li v-for="row in items" :key="row.id" class="flex justify-between py-2" :class="{ late: row.late }">
        <span>{{ row.name }}</span><b v-if="!row.late">{{ row.price.toFixed(2) }}</b><i v-else>late</i>
      </li>
    </ul>
    <button class="rounded bg-blue-700 px-3 py-1 text-white" @click="extra++">Add</button>"""
    return f"""<script setup lang="ts">
import {{ computed, ref }} from "vue";
const props = defineProps<{{ width: number; rows: number }}>();
const extra = ref(0);
const row = (_: unknown, id: number) => ({{ id, name: `Item ${{id}}`, price: id + {number}, late: id % 4 === 0 }});
const items = computed(() => Array.from({{ length: props.rows + extra.value }}, row));
const total = computed(() => items.value.reduce((sum, each) => sum + each.price, 0));
</script>
<template>
  <section class="rounded-[{number}px] border p-4" :style="{{ width: width + 'px' }}">{section * sections}
  </section>
</template>
<style scoped>
.late {{ color: #c62a2f; }}
</style>
"""


async def compile_speed(checker, app, sections):
    warm = [install.node(), Path(__file__).with_name("warm_vite.mjs")]
    with subprocess.Popen(warm, cwd=app.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as vite:

        async def ours(workspace_file=Path("A.vue")):
            workspace_file.write_text(changed(sections))
            assert await checker.run("check_component", target=workspace_file, no_render=True)

        async def hit():
            assert (await checker.run("check_component", target="A.vue", no_render=True)).results[0].cached

        async def process():
            app.put(changed(sections))
            assert not app.build().returncode

        async def warm_vite():
            app.put(changed(sections))
            vite.stdin.write(b"\n")
            assert vite.stdout.readline()

        await medians({"ours": ours, "warm": warm_vite})
        ms = await medians({"ours": ours, "hit": hit, "process": process, "warm": warm_vite})
    print(
        f"contract + compile, {changed(sections).count(chr(10))} lines: {ms['ours']:.1f} ms; "
        f"vite build {ms['process']:.0f} ms ({ms['process'] / ms['ours']:.0f}x); "
        f"warm Vite {ms['warm']:.0f} ms ({ms['warm'] / ms['ours']:.1f}x); "
        f"cache hit {ms['hit']:.2f} ms ({ms['ours'] / ms['hit']:.0f}x)"
    )


async def render_speed(checker, url):
    last = {}

    async def validate(schema, source=None):
        last["source"] = source or changed()
        result = await checker.run("validate_entity", source=last["source"], preview_schema=schema, type="content")
        assert result.status == "passed", result.validation

    async def command():
        Path("A.vue").write_text(changed())
        subprocess.run([sys.executable, "-m", "uiproof", "component", "check", "A.vue"], stdout=subprocess.DEVNULL)

    async with async_playwright() as playwright:
        ms = await medians(
            {
                "all": lambda: validate(SCHEMA),
                "hit": lambda: validate(SCHEMA, last["source"]),
                "one": lambda: validate(SCHEMA | {"presets": []}),
                "one hit": lambda: validate(SCHEMA | {"presets": []}, last["source"]),
                "command": command,
                "baseline": lambda: launch_per_check(playwright, url),
            }
        )
    print(f"with 10 presets: {ms['all']:.0f} ms; baseline {ms['baseline']:.0f} ms ({ms['baseline'] / ms['all']:.2f}x)")
    print(f"default alone: {ms['one']:.0f} ms; as a whole process {ms['command']:.0f} ms")
    print(f"cache hit: {ms['hit']:.2f} ms ({ms['all'] / ms['hit']:.0f}x; {ms['one'] / ms['one hit']:.0f}x for one)")


async def growth():
    async with uiproof.Checker() as checker:
        for name in ("small", "large"):
            await checker.run("init_workspace", folder=name)
    for number in range(1000):
        (folder := Path(f"large/components/Other{number}")).mkdir()
        (folder / "index.vue").write_text(changed())
        details = f'"name": "Other", "import_name": "Other{number}", "type": "atomic"'
        (folder / "component.json").write_text(f'{{"format_version": 1, {details}}}')
    async with uiproof.Checker(workspace="small") as small, uiproof.Checker(workspace="large") as large:

        async def edit(checker):
            edits = [{"type": "rewrite_file", "content": changed()}]
            assert (await checker.run("apply_component_edits", component="Card", edits=edits)).applied

        for checker in (small, large):
            schema = SCHEMA | {"presets": []}
            await checker.run(
                "create_component", import_name="Card", type="atomic", source=changed(), preview_schema=schema
            )
        ms = await medians({"small": lambda: edit(small), "large": lambda: edit(large)})
    print(f"a gated edit: {ms['small']:.0f} ms alone, {ms['large']:.0f} ms among 1,000 components")


async def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        Path("index.html").write_text(shop(330))
        server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=scratch))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        Path("app").mkdir()
        app = ViteApp(Path(scratch, "app"))
        async with uiproof.Checker() as checker:
            for sections in (1, 40):
                await compile_speed(checker, app, sections)
            await render_speed(checker, f"http://127.0.0.1:{server.server_port}/")
        await growth()


if __name__ == "__main__":
    asyncio.run(main())
