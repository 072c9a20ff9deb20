"""Which files a repair may change."""

import re
from pathlib import PurePath

from uiproof.settings import FILE_NAME
from uiproof.suffixes import SOURCE_SUFFIXES

_CONFIGURATION = re.compile(
    rf"{re.escape(FILE_NAME)}|(?:package|composer|bower|deno|manifest|angular|vercel|firebase|turbo|nx|lerna|biome)\.json"
    r"|[tj]sconfig.*\.json|npm-shrinkwrap\.json|.*[.-]lock(?:\.json|\.yaml|b)?|.*\.(?:webmanifest|toml|ya?ml)"
    r"|(?:vite|vitest|webpack|rollup|rolldown|rspack|postcss|tailwind|uno|babel|next|nuxt|svelte|astro|vue|eslint|prettier"
    r"|jest|karma|playwright|eleventy)\.conf.*|(?:gulp|grunt)file\..*|makefile|dockerfile|node_modules|\..*",
    re.IGNORECASE,
)


def is_protected(name: str) -> bool:
    """Settings, manifests, build configuration and dotfiles, by a path within the served folder."""
    return any(_CONFIGURATION.fullmatch(part) for part in PurePath(name).parts)


def is_source(path: PurePath) -> bool:
    return path.suffix.lower() in SOURCE_SUFFIXES and not is_protected(path.name)
