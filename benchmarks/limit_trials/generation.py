"""build: its brief, references, plan and answers."""

import json
from pathlib import Path

from tally import APP, FILES, PLAN, edits, files, submit

from limit_trials.kit import GIB, MIB, NEVER, padded_file, picture, put, run, trial
from limit_trials.models import model

BUILD = ["build", "--out", "out", "--model", "caller"]
IMAGE = "An image, here and in `design`"
FILES_SIZE = sum(map(len, FILES.values()))
WRONG_SUM = {"src/App.jsx": APP.replace("a + b", "b")}
RIGHT_SUM = ("=> b,", "=> a + b,")


def with_references(*images):
    return run(*BUILD, "A shop", *(word for image in images for word in ("--reference", image)))


padded_file("A brief", "brief", "brief.md", "A shop", [*BUILD, "brief.md"], 20_000, "20,000 characters")
trial("References", "count", 4, 1000, "limit is 4")(lambda n: with_references(*[picture("a.png", 800, 600)] * n))
trial("References", "bytes in all", 18 * MIB, 24 * MIB, "18 MiB")(
    lambda size: with_references(*[picture("a.png", 800, 600, size // 4)] * 4)
)
trial(IMAGE, "bytes", 6 * MIB, GIB, "6 MiB")(lambda size: with_references(picture("a.png", 800, 600, size)))
trial(IMAGE, "pixels a side", 5000, 20_000, "25,000,000 pixels")(lambda px: with_references(picture("a.png", px, px)))
trial(IMAGE, "height at 64 wide", 390_000, 10**7, "25,000,000 pixels")(
    lambda height: with_references(picture("a.png", 64, height))
)
trial("An image's shorter side, unless it is a sprite", "pixels", 64, 1, "64 pixels or more")(
    lambda height: with_references(picture("a.png", 800, height))
)


def building(*replies, flags=("--plan", "plan.json"), **environment):
    put("plan.json", json.dumps(PLAN))
    script, named = model(*replies)
    printed = run("build", "A tally", "--out", "out", "--no-polish", *named, *flags, **environment)
    return f"{len(script.requests)} requests, delivered: {Path('out').exists()}. {printed}"


def planning(*replies):
    return building(*replies, flags=["--plan-only"])


def plan_with(part, count):
    first = PLAN[part][0]
    others = (first | ({"route": f"/{n}"} if part == "pages" else {"name": f"Number {n}"}) for n in range(count - 1))
    return PLAN | {part: [first, *others]}


for part, most in (("pages", 12), ("scenarios", 40)):
    trial("A plan", f"{part}, from the model", most, 10_000, f"^3 requests(?s:.*)<= {most}")(
        lambda count, part=part: planning(submit(**plan_with(part, count)))
    )
    trial("A plan", f"{part}, with --plan", most, 10_000, f"<= {most}")(
        lambda count, part=part: run(*BUILD, "A tally", "--plan", put("p.json", json.dumps(plan_with(part, count))))
    )


@trial("Unsound answers to one question", "count", 2, 1000, "^3 requests(?s:.*)ANSWER_REFUSED")
def unsound_answers(count):
    return planning(*["Hm."] * count, submit(**PLAN))


@trial("An answer", "files", 12, 10_000, "ANSWER_REFUSED(?s:.*)limit is 12", "delivered: True")
def answer_files(count):
    return building(files({f"src/a{number}.js": "" for number in range(count - len(FILES))}))


@trial("An answer", "characters", 24_000, 10**7, "ANSWER_REFUSED(?s:.*)limit is 24,000", "delivered: True")
def answer_characters(size):
    return building(files({"src/a.js": "/" * (size - FILES_SIZE)}))


@trial("The app after edits", "characters", 35_900, 47_000, "ANSWER_REFUSED(?s:.*)36,000", "delivered: True")
def growth(size):
    first = files(WRONG_SUM | {"src/a.js": "/" * (24_000 - FILES_SIZE)})
    return building(first, edits(RIGHT_SUM, ("export default", f"{'/' * (size - 24_000)}\nexport default")))


@trial("Rounds of mending", "needed", 3, 1000, "^4 requests, delivered: False", "delivered: True")
def mending_rounds(count):
    idle = (edits(("export default", f"// Try {number}.\nexport default")) for number in range(count - 1))
    return building(files(WRONG_SUM), *idle, edits(RIGHT_SUM))


@trial("An npm command", "seconds", 90, NEVER, "more than 120 s", "delivered: True", waits=120)
def slow_npm(seconds):
    pause = f"Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, {seconds}e3)"
    slow = Path(put("slow.cjs", f"if (process.argv[2] === 'build') {pause}")).resolve()
    return building(files(), NODE_OPTIONS=f"--require {slow}")
