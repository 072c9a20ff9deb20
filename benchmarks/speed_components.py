"""The component gate beside `vite build`, a warm Vite and the launch-per-check baseline."""

import itertools
import subprocess
from pathlib import Path

import interfaces
from pages import shop
from peers import launch_per_check, served
from timing import beside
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


async def compiling(checker, app, sections):
    warm = [install.node(), Path(__file__).with_name("warm_vite.mjs")]
    with subprocess.Popen(warm, cwd=app.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as vite:

        async def cached():
            assert await checker.run("check_component", target="A.vue", no_render=True)

        def fresh():
            Path("A.vue").write_text(changed(sections))
            return cached()

        def command():
            Path("B.vue").write_text(changed(sections))
            interfaces.command_line("check_component", target="B.vue", no_render=True)

        def process():
            app.put(changed(sections))
            assert not app.build().returncode

        def warm_vite():
            app.put(changed(sections))
            vite.stdin.write(b"\n")
            assert vite.stdout.readline()

        title = f"component: contract and compile, {changed(sections).count(chr(10))} lines"
        ours = {"CLI": command, "Python": fresh, "Python, cached": cached}
        await beside(title, ours, {"vite build": process, "warm Vite": warm_vite}, 15)


async def component(bench):
    Path("index.html").write_text(shop(330))
    (folder := Path("app").resolve()).mkdir()
    app = ViteApp(folder)
    async with uiproof.Checker() as checker:
        await checker.run("init_workspace")
        for sections in (1, 40):
            await compiling(checker, app, sections)
    with served(".") as url:

        async def baseline():
            app.put(changed())
            assert not app.build().returncode
            await launch_per_check(bench.playwright, url)

        async with interfaces.opened() as ours:
            for presets in ([], SCHEMA["presets"]):
                order = {"preview_schema": SCHEMA | {"presets": presets}, "type": "content"}
                jobs = ours.jobs("validate_entity", lambda order=order: order | {"source": changed()})
                await beside(f"component: rendered, with {len(presets)} presets", jobs, {"vite + baseline": baseline})
