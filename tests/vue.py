"""Small components for the tests."""

from pathlib import Path

WIDTH = {"width": {"type": "number", "default": 300}}
DOT = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1"/></svg>'


def sfc(template="<p>Hello</p>", script="", style=""):
    """The script starts on line 2; with a script of one line, the template is on line 5 and the style on line 8."""
    setup = f'<script setup lang="ts">\n{script or "// Nothing."}\n</script>\n'
    return f"{setup}<template>\n{template}\n</template>\n<style scoped>\n{style}\n</style>\n"


def replace(old_text, new_text):
    return {"type": "replace_exact", "old_text": old_text, "new_text": new_text}


def found(verdict):
    """Each diagnostic as (severity, code without its prefix, line)."""
    return [
        (each.severity, each.code.removeprefix("COMPONENT_"), each.location and each.location.line)
        for each in verdict.diagnostics
    ]


def stored():
    files = (path for path in Path().rglob("*") if path.is_file() and not path.parts[0].startswith("."))
    return {path.as_posix(): path.read_bytes() for path in files}


def set_policy(old, new):
    manifest = Path("uiproof-workspace.toml")
    manifest.write_text(manifest.read_text().replace(old, new))


def verdict_on(tool, source, schema=None, kind="atomic", **arguments):
    Path("Try.vue").write_text(source)
    return tool("check_component", target="Try.vue", preview_schema=schema, type=kind, **arguments).results[0]
