"""compare, and the search for a repair."""

from pathlib import Path

from limit_trials.kit import PAGE, put, report_of, run, trial

LINK = '<link rel="stylesheet" href="site.css">'


def last_button_dies(buttons, filler=0, *, inline=False):
    """Inline, its own handler changes. Otherwise the function does that all the buttons call."""
    markup = PAGE + '<p id="said">Nothing yet</p>' + "<i></i>" * filler
    markup += "".join(f'<p><button class="b{n}" onclick="say({n})">Press {n}</button>' for n in range(buttons))
    markup += "<script>function say(n) { said.textContent = 'Pressed ' + n }</script>"
    put("before.html", markup)
    change = (f"say({buttons - 1})", "void 0") if inline else ("{ said", f"{{ if (n < {buttons - 1}) said")
    put("index.html", markup.replace(*change))
    return run("compare", "before.html", "index.html", "--offline")


STEPS, CHANGED = "Steps that `compare` replays", "BEHAVIOUR_CHANGED"
trial(STEPS, "buttons, of which the last dies", 240, 1000, "TOO_MANY_CONTROLS", CHANGED)(last_button_dies)
trial(STEPS, "the same among 8,000 elements", 60, 1000, "TOO_MANY_CONTROLS", CHANGED)(
    lambda n: last_button_dies(n, 8000)
)
trial(STEPS, "buttons, and the last one's handler goes", 115, 1000, CHANGED, CHANGED)(
    lambda n: last_button_dies(n, inline=True)
)


def wide_blocks(count):
    rules = "".join(f".w{number} {{ width: 600px }}\n" for number in range(count))
    blocks = "".join(f'<p class="w{number}">Block {number}</p>\n' for number in range(count))
    put("index.html", f"{PAGE}<style>\n{rules}</style>{blocks}")
    report = report_of("fix", "index.html", "--offline", "--no-model")
    return f"{report['summary']}, with {Path('index.html').read_text().count('max-width: 100%')} changes"


trial("Defects in one round of the search", "count", 60, 150, "1 fixed, with 150", "1 fixed, with 60")(wide_blocks)
trial("Rounds of the search", "defects", 450, 520, "review.*with 480", "1 fixed, with 450", waits=240)(wide_blocks)


@trial("Unnamed pages that load a shared file", "count", 25, 2000, "1 fixed, in the page", "1 fixed, in the sheet")
def bystanders(count):
    put("site.css", ".wide {\n  width: 600px;\n}\n")
    for number in range(count):
        put(f"{number}.html", PAGE + LINK)
    put("index.html", f'{PAGE}{LINK}<p class="wide">Wide')
    summary = report_of("fix", "index.html", "--offline", "--no-model")["summary"]
    return f"{summary}, in the {'sheet' if 'max-width' in Path('site.css').read_text() else 'page'}"
