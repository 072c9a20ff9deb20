"""An ordinary Vite app around one component, on the toolchain's pinned packages."""

import subprocess

from uiproof.toolchain import install

FILES = {
    "package.json": '{"type": "module"}',
    "vite.config.js": (
        'import vue from "@vitejs/plugin-vue";\nimport tailwind from "@tailwindcss/vite";\n'
        'export default { plugins: [vue(), tailwind()], logLevel: "error" };'
    ),
    "index.html": '<div id="app"></div><script type="module" src="/main.js"></script>',
    "style.css": '@import "tailwindcss" source(none);\n@source "./App.vue";',
    "main.js": 'import { createApp } from "vue";\nimport "./style.css";\nimport App from "./App.vue";\n'
    'createApp(App).mount("#app");',
}


class ViteApp:
    def __init__(self, folder):
        self.folder = folder
        (folder / "node_modules").symlink_to(install.packages() / "node_modules")
        for name, text in FILES.items():
            (folder / name).write_text(text)

    def put(self, source):
        (self.folder / "App.vue").write_text(source)

    def build(self):
        command = [install.node(), "node_modules/vite/bin/vite.js", "build", "--configLoader", "native"]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
