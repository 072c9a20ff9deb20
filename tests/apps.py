"""Small Vite projects, one for each framework, built by real packages."""

import json
import subprocess
from pathlib import Path

from conftest import write

from uiproof.toolchain import install

PACKAGES = Path(__file__).with_name("packages")
INDEX = """<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width" />
    <title>Shop</title>
  </head>
  <body>
    <div id="app"></div>
    <script type="module" src="/src/%s"></script>
  </body>
</html>
"""
DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><rect width="9" height="9"/></svg>'


def config(imports, plugins, more=""):
    return f"{imports}\nexport default {{ plugins: [{plugins}], {more} }};\n"


REACT = {
    "vite.config.js": config(
        'import react from "@vitejs/plugin-react";\nimport tailwind from "@tailwindcss/vite";', "react(), tailwind()"
    ),
    "index.html": INDEX % "main.tsx",
    "public/logo.svg": DOT,
    "src/index.css": '@import "tailwindcss";\n\n.note {\n  color: #222;\n}\n',
    "src/main.tsx": """import { createRoot } from "react-dom/client";
import { BrowserRouter, Link, Route, Routes } from "react-router";
import { Home } from "./Home";
import { Orders } from "./Orders";
import "./index.css";

createRoot(document.getElementById("app")!).render(
  <BrowserRouter>
    <nav className="flex gap-4 p-4">
      <Link to="/">Home</Link>
      <Link to="/orders/open">Orders</Link>
    </nav>
    <Routes>
      <Route path="/" element={<Home />} />
      <Route path="/orders/open" element={<Orders />} />
    </Routes>
  </BrowserRouter>,
);
""",
    "src/Card.tsx": """export function Card({ className = "", children }: { className?: string; children: unknown }) {
  return <section className={`border p-4 ${className}`}>{children}</section>;
}
""",
    "src/Home.tsx": """import { useState } from "react";
import { Card } from "./Card";

export function Home() {
  const [logo] = useState<string>("/logo.svg");
  return (
    <main className="p-4">
      <h1 className="text-2xl">Welcome — 欢迎</h1>
      <img src={logo} alt="Logo" />
      <Card className="mt-2">Fresh bread every morning.</Card>
      <p className="note">Open from seven.</p>
    </main>
  );
}
""",
    "src/Orders.module.css": ".list {\n  padding: 8px;\n}\n",
    "src/Orders.tsx": """import styles from "./Orders.module.css";

const orders = [{ id: 1, item: { name: "Rye loaf" } }];

export function Orders() {
  return (
    <ul className={styles.list}>
      {orders.map((order) => <li key={order.id}>{order.item.name}</li>)}
    </ul>
  );
}
""",
}
VUE = {
    "vite.config.js": config('import vue from "@vitejs/plugin-vue";', "vue()", 'base: "/shop/"'),
    "index.html": INDEX % "main.js",
    "src/main.js": """import { createApp } from "vue";
import { createRouter, createWebHashHistory } from "vue-router";
import App from "./App.vue";
import Home from "./Home.vue";
import "./styles/main.scss";

const routes = [{ path: "/", component: Home }, { path: "/cart", component: () => import("./Cart.vue") }];
createApp(App).use(createRouter({ history: createWebHashHistory(), routes })).mount("#app");
""",
    "src/styles/_tools.scss": "$gap: 8px;\n\n@mixin panel {\n  padding: $gap;\n  border: 1px solid;\n}\n",
    "src/styles/main.scss": '@use "tools";\n\nbody {\n  margin: tools.$gap;\n  font-family: Arial, sans-serif;\n}\n',
    "src/App.vue": """<template>
  <p><RouterLink to="/">Home</RouterLink> or <RouterLink to="/cart">your cart</RouterLink></p>
  <RouterView />
</template>
""",
    "src/Home.vue": """<template>
  <main class="home">
    <h1 v-if="1 > 0" class="home__title">Fresh bread</h1>
  </main>
</template>

<style scoped lang="scss">
@use "./styles/tools";

.home {
  @include tools.panel;

  &__title {
    margin: tools.$gap;
  }
}
</style>
""",
    "src/Cart.vue": """<script setup>
const cart = { lines: ["Rye loaf"] };
const total = cart.lines.length;
</script>

<template>
  <p class="total">{{ total }} in your cart</p>
</template>
""",
}
SVELTE = {
    "vite.config.js": config('import { svelte } from "@sveltejs/vite-plugin-svelte";', "svelte()"),
    "index.html": INDEX % "main.js",
    "src/main.js": 'import { mount } from "svelte";\nimport App from "./App.svelte";\n\nmount(App, { target: document.getElementById("app") });\n',
    "src/App.svelte": """<script>
  const loaves = [{ name: "Rye" }];
</script>

<main>
  {#each loaves.filter((loaf) => loaf.name.length <9) as loaf}
    <p class="loaf">{loaf.name} bread</p>
  {/each}
</main>

<style>
  .loaf {
    padding: 8px;
  }
</style>
""",
}


def make(files, folder=".", *, installed=True):
    wanted = json.loads((PACKAGES / "package.json").read_text())["dependencies"]
    manifest = {"type": "module", "scripts": {"build": "vite build"}, "devDependencies": wanted}
    whole = {"package.json": json.dumps(manifest), ".gitignore": "node_modules\ndist\n.uiproof\n", **files}
    write({f"{folder}/{name}": content for name, content in whole.items()})
    if installed:
        Path(folder, "node_modules").symlink_to(install.packages(PACKAGES) / "node_modules")


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new, 1))


def vite_command(*arguments):
    return " ".join([str(install.node()), "node_modules/vite/bin/vite.js", *arguments])


def commit():
    for command in ("init -q", "add -A", "-c user.name=T -c user.email=t@example.test commit -qm Work"):
        subprocess.run(["git", *command.split()], check=True)
