"""The kinds of file that a frontend is made of. The stop hook reads this before it imports anything else."""

PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
STYLE_SUFFIXES = (".css", ".scss", ".sass", ".less", ".pcss", ".styl")
SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx", ".vue", ".svelte", ".astro", ".mdx")
SOURCE_SUFFIXES = (*PAGE_SUFFIXES, *STYLE_SUFFIXES, *SCRIPT_SUFFIXES, ".json", ".svg")
ASSET_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".ico", ".woff", ".woff2", ".ttf", ".otf", ".csv")
MEDIA_SUFFIXES = (".mp3", ".mp4", ".webm", ".wasm")
TEMPLATE_SUFFIXES = (".php", ".erb", ".ejs", ".hbs", ".njk", ".j2", ".jinja", ".twig", ".liquid", ".pug", ".heex")
