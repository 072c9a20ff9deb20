"""Studio, driven through its real pages."""

import contextlib
import http.client
import io
import json
import re
import shutil
import signal
import threading
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import tally
from cluster import launch
from conftest import cli, page, write
from designing import EXAMPLE
from PIL import Image
from playwright.sync_api import expect
from scripted import DONE, KEY, MEND, SITE, Failure, Script, files_in, holding

import uiproof
from uiproof.runs.store import Runs

expect.set_options(timeout=60_000)
WIDE = page("<h1>Bakery</h1>\n<p>Open <b>daily</b></p>", "p { width: 600px }")
HOME = "prototype-home-7ec17c"


class Studio:
    def __init__(self, url, tab, warm):
        self.url, self.tab, self.warm = url, tab, warm

    def open(self, view):
        self.tab.goto(f"{self.url}#/{view}")

    def press(self, name, role="button"):
        self.tab.get_by_role(role, name=name).first.click()

    def set_model(self, script):
        self.tab.click("#provider")
        for label, value in (("Name", "openai-chat:scripted"), ("Endpoint", script.url), ("Key", KEY)):
            self.tab.get_by_role("dialog").get_by_label(re.compile(f"^{label}")).fill(value)
        self.tab.get_by_role("dialog").get_by_role("button", name="Save").click()
        expect(self.tab.locator("#provider")).to_have_text("Model: openai-chat:scripted")

    def ask(self, method, path, body=None, url=None, **headers):
        parts = urlsplit(url or self.url)
        with contextlib.closing(http.client.HTTPConnection(parts.netloc)) as connection:
            connection.request(method, parts.path + path, json.dumps(body) if isinstance(body, dict) else body, headers)
            response = connection.getresponse()
            return response.status, response.read()

    def assert_strict(self, *addresses):
        """By default the view that is open, in both themes."""
        for address in addresses or [self.tab.url]:
            for dark in (False, True):
                verdict = self.warm.check(address, profile="strict", offline=False, dark=dark)
                assert verdict.status == "passed", verdict.text()

    def run_id(self):
        self.tab.wait_for_url("**/runs/*")
        return self.tab.url.rpartition("/")[2]


@pytest.fixture
def studio(tab, warm):
    with launch("studio", "--offline") as process:
        opened, errors = Studio(process.stdout.readline().strip(), tab, warm), []
        tab.on("pageerror", lambda error: errors.append(error))
        tab.on(
            "request",
            lambda request: request.url.startswith(("http://127.0.0.1:", "blob:")) or errors.append(request.url),
        )
        tab.set_viewport_size({"width": 1440, "height": 900})
        try:
            yield opened
        finally:
            process.send_signal(signal.SIGINT)
        assert not errors and "Traceback" not in process.communicate(timeout=30)[1]


def test_only_its_own_pages_with_the_token_are_answered(studio, project):
    bare = studio.url.rsplit("/", 2)[0]
    assert [studio.ask("GET", path, url=bare)[0] for path in ("/", "/api/runs", "/wrong/api/runs")] == [401] * 3
    assert studio.ask("GET", "api/runs", Host="rebound.example")[0] == 403
    assert studio.ask("POST", "api/provider", {}, Origin="http://127.0.0.1:1")[0] == 403
    assert studio.ask("POST", "api/do/create_component", {})[0] == 404
    write({"index.html": WIDE, "secret.html": "private", "other.css": "private"})
    cli("check", "index.html", "--record")
    run = Runs(".").all()[0]
    (run.folder / "link.html").symlink_to(project / "secret.html")
    for name in ("../../../secret.html", "%2e%2e/%2e%2e/%2e%2e/secret.html", "link.html", "journal.jsonl"):
        assert studio.ask("GET", f"runs/{run.record.id}/{name}")[0] == 404
    assert studio.ask("GET", f"api/runs/{run.record.id}/0/source?file=other.css&line=1")[0] == 400
    # It is refused part of the way through, with no length given beforehand.
    with contextlib.suppress(ConnectionError):
        assert studio.ask("POST", "api/uploads", (b"x" * 2**20 for _ in range(7)))[0] == 413
    assert not list(Path().glob(".uiproof/uploads/*"))


def test_empty_and_error_states_help_and_pass(studio):
    for view, words in (
        ("runs", "No runs yet"),
        ("build", "No builds yet"),
        ("components", "component init"),
        ("design", "design init"),
    ):
        studio.open(view)
        expect(studio.tab.locator("main")).to_contain_text(words)
        studio.assert_strict()
    studio.open("runs/none")
    expect(studio.tab.get_by_role("alert")).to_contain_text("There is no run none")
    studio.open("runs")
    studio.tab.get_by_label("Targets").fill("missing")
    studio.press("Start check")
    expect(studio.tab.get_by_role("alert")).to_have_text("missing does not exist.")


def test_a_check_shows_boxed_findings_with_their_source_and_page_text_stays_text(studio):
    throwing = page("<p>Menu</p><script>throw new Error('<img src=x onerror=alert(1)>')</script>")
    write({"site/wide.html": WIDE, "site/throws.html": throwing, "site/sound.html": page("<p>Sound")})
    tab = studio.tab
    studio.open("runs")
    studio.press("Start check")
    expect(tab.locator("h1")).to_have_text("3 pages: 2 failed, 1 passed")
    expect(tab.locator(".findings")).to_contain_text("<img src=x onerror=alert(1)>")
    assert not tab.locator(".findings img").count()
    studio.press("site/wide.html")
    expect(tab.locator(".box.error")).to_have_count(1)
    tab.locator(".findings").get_by_role("button", name="site/wide.html:5").click()
    expect(tab.locator(".source .here")).to_contain_text("p { width: 600px }")
    studio.press("passed 1")
    expect(tab.locator("button.page")).to_have_count(1)
    studio.assert_strict(tab.url, f".uiproof/runs/{studio.run_id()}/index.html")
    studio.open("runs")
    expect(tab.locator("a.run")).to_have_count(1)
    cli("fix", "site/wide.html")
    expect(tab.locator("a.run").first).to_contain_text("1 page: 1 fixed")
    studio.assert_strict()


def test_a_repair_has_its_slider_patch_and_transcript_and_the_key_stays_in_memory(studio, serve, project):
    write({**SITE, "site/wide.html": WIDE, "site/sound.html": page("<p>Sound")})
    before, script, tab = files_in(), Script(serve, [MEND, DONE]), studio.tab
    studio.open("runs")
    studio.set_model(script)
    studio.press("Fix")
    tab.get_by_label("Targets").fill("site")
    studio.press("Start fix")
    expect(tab.locator("h1")).to_have_text("3 pages: 2 fixed, 1 already ok")
    expect(tab.locator(".line.added")).to_contain_text('getElementById("total")')
    tab.click("text=Transcript")
    expect(tab.locator("article details pre")).to_contain_text("mark_complete")
    tab.get_by_role("slider").fill("20")
    assert (
        tab.locator(".layer.after").evaluate("(layer) => getComputedStyle(layer).clipPath") == "inset(0px 0px 0px 20%)"
    )
    run = studio.run_id()
    public = b"".join(
        studio.ask("GET", path)[1] for path in ("api/state", "api/runs", f"api/runs/{run}", f"api/runs/{run}/0")
    ).decode()
    assert script.keys == [f"Bearer {KEY}"] and not holding(KEY, ".", project.parent / "state")
    assert not any(private in public for private in (KEY, script.url, str(project), "base64"))
    studio.assert_strict(tab.url, f".uiproof/runs/{run}/index.html")
    studio.press("Undo 2 files")
    expect(tab.locator(".head")).to_contain_text("undone")
    assert files_in() == before


def test_a_run_is_followed_live_resumed_and_cancelled(studio, serve):
    write(SITE)
    asked, released, tab = threading.Event(), threading.Event(), studio.tab
    script = Script(serve, Failure(401), lambda _: (asked.set(), released.wait(60), "Too late.")[2])
    studio.open("runs")
    studio.set_model(script)
    studio.press("Fix")
    tab.get_by_label("Targets").fill("site")
    studio.press("Start fix")
    expect(tab.locator(".findings")).to_contain_text("refused the key")
    studio.press("Resume")
    expect(tab.get_by_role("status")).to_contain_text("Asking the model")
    expect(tab.locator(".events")).to_contain_text("model_request")
    assert asked.wait(60)
    studio.press("Cancel")
    expect(tab.locator(".head .badge")).to_have_text("cancelled")
    released.set()


def test_a_build_from_an_edited_plan_to_its_preview_and_download(studio, serve):
    tab, planning = studio.tab, threading.Event()
    script = Script(serve, lambda _: planning.wait(60) and tally.submit(**tally.PLAN), tally.files(), tally.edits())
    studio.open("build")
    studio.set_model(script)
    tab.get_by_label("Brief").fill("A tally of amounts")
    Image.new("RGB", (80, 80)).save("look.png")
    tab.get_by_label("Reference images").set_input_files("look.png")
    studio.press("Remove look.png")
    studio.press("Plan first")
    expect(tab.locator(".timeline .now")).to_have_text("Planning")
    second = studio.ask("POST", "api/jobs", {"operation": "build", "arguments": {"brief": "More", "out": "more"}})
    assert second[0] == 409
    planning.set()
    editor = tab.get_by_label("The plan, as JSON")
    expect(editor).to_be_editable()
    studio.assert_strict()
    editor.fill(editor.input_value().replace("Tally <b>", "My tally"))
    studio.press("Build this plan")
    expect(tab.locator("h1")).to_contain_text("app: built and verified")
    expect(tab.locator(".timeline")).to_contain_text("Reviewing the first draft")
    app = tab.frame_locator("iframe")
    app.get_by_label("Amount").fill("7")
    app.get_by_role("button", name="Add").click()
    expect(app.locator(".card b")).to_have_text("7")
    studio.press("Phone")
    inner = tab.frames[1]
    inner.wait_for_function("innerWidth === 375")
    assert urlsplit(inner.url).port != urlsplit(studio.url).port and inner.evaluate("document.referrer") == ""
    assert (
        inner.evaluate("(url) => fetch(url + 'api/runs').then(() => 'reached', () => 'refused')", studio.url)
        == "refused"
    )
    with tab.expect_download() as download:
        studio.press("Download", "link")
    with zipfile.ZipFile(io.BytesIO(Path(download.value.path()).read_bytes())) as archive:
        assert archive.read("app/index.html") == Path("app/index.html").read_bytes() and b"My tally" in archive.read(
            "app/index.html"
        )
    studio.assert_strict(tab.url, f".uiproof/runs/{studio.run_id()}/index.html")


def test_a_reference_is_uploaded_for_the_planner(studio, serve):
    script = Script(serve, tally.submit(**tally.PLAN))
    studio.open("build")
    studio.set_model(script)
    studio.tab.get_by_label("Brief").fill("A tally")
    Image.new("RGB", (80, 80)).save("blank.png")
    studio.tab.get_by_label("Reference images").set_input_files("blank.png")
    expect(studio.tab.get_by_alt_text("blank.png")).to_be_visible()
    studio.press("Plan first")
    expect(studio.tab.get_by_role("alert")).to_contain_text("blank.png is blank")
    studio.press("Remove blank.png")
    shutil.copy(next(EXAMPLE.rglob("home.png")), "我的 look.png")
    studio.tab.get_by_label("Reference images").set_input_files("我的 look.png")
    expect(studio.tab.get_by_alt_text("我的 look.png")).to_be_visible()
    studio.press("Plan first")
    expect(studio.tab.locator("h1")).to_contain_text("planned")
    assert "data:image/png" in json.dumps(script.requests[0])


def test_the_library_shows_versions_dependencies_and_a_preview_with_controls(studio, tool):
    tag = '<script setup>defineProps({ text: { type: String, default: "New" } })</script><template><p>{{ text }}</p></template>'
    schema = {
        "props": {"text": {"type": "string", "default": "New"}},
        "presets": [{"key": "sale", "label": "Sale", "props": {"text": "Half price"}}],
    }
    assert tool("create_component", import_name="Tag", type="atomic", source=tag, preview_schema=schema)
    path = tool("publish_component", component="Tag").component["import_path"]
    offer = f'<script setup>import Tag from "{path}"</script><template><div><Tag /></div></template>'
    assert tool("create_component", import_name="Offer", type="atomic", source=offer) and tool(
        "publish_component", component="Offer"
    )
    tab = studio.tab
    studio.open("components")
    studio.press(path, "link")
    expect(tab.get_by_role("link", name="Offer v1")).to_be_visible()
    preview = tab.frame_locator("iframe")
    preview.get_by_role("button", name="Sale").click()
    expect(preview.frame_locator("iframe").locator("p")).to_have_text("Half price")
    preview.get_by_label("text").fill("Sold out")
    expect(preview.frame_locator("iframe").locator("p")).to_have_text("Sold out")
    assert not tab.get_by_role("button", name=re.compile("check|save", re.IGNORECASE)).count()
    studio.assert_strict()


@pytest.fixture
def garden(project):
    shutil.copytree(EXAMPLE, project, dirs_exist_ok=True)


def stored_tree():
    return {node["id"]: node for node in json.loads(next(Path("ui").glob("home.*.json")).read_text())["tree"]}


def test_the_canvas_follows_the_manifest_and_a_prototype_is_bridged_and_recognised(garden, studio):
    tab = studio.tab
    studio.open("design")
    expect(tab.locator(".assets.sprite .asset")).to_have_count(6)
    Image.new("RGB", (20, 20)).save("new.png")
    cli("design", "add", "new.png", "--kind", "sprite")
    expect(tab.locator(".assets.sprite .asset")).to_have_count(7)
    studio.assert_strict()
    cli("design", "prepare", "--source", HOME)
    studio.press("home.png")
    tab.wait_for_url("**/reference-analysis")
    expect(tab.locator("main")).to_contain_text("has not been read yet")
    studio.assert_strict()
    studio.ask("POST", "api/provider", {"model": "replay:garden.replay.jsonl"})
    studio.press("Recognize")
    expect(tab.locator(".head .badge")).to_have_text(["binding-ready"])
    assert tab.get_by_role("treeitem").count() == len(stored_tree())
    studio.assert_strict()


def test_the_editor(garden, studio):
    done = uiproof.run("design_run", sourceAssetId=HOME, model="replay:garden.replay.jsonl")
    tab, tree = studio.tab, stored_tree()
    text = next(node for node in tree.values() if node["kind"] == "text")
    picture = next(node for node in tree.values() if node["kind"] == "image")
    studio.open("design")
    studio.press("home.png")
    tab.wait_for_url("**/visual-binding")
    studio.assert_strict(tab.url, tab.url.replace("visual-binding", "structure"), done.report)
    tab.reload()

    tab.click(f"#node-{picture['id']}")
    studio.press("tomato.png")
    tab.click(f"#node-{text['id']}")
    tab.get_by_label(re.compile("^Font(?! size)")).select_option("")
    studio.press("2 Structure")
    tab.get_by_label(re.compile("^Text")).fill("<i>Spring</i>")
    tab.keyboard.press("Tab")
    tab.get_by_label("Parent").select_option(next(iter(tree)))
    for target, across in ((f'[data-node="{text["id"]}"]', 40), (".handle", 30)):
        box = tab.locator(target).bounding_box()
        tab.mouse.move(x := box["x"] + box["width"] / 2, y := box["y"] + box["height"] / 2)
        tab.mouse.down(), tab.mouse.move(x + across, y, steps=4), tab.mouse.up()
    moved, widened = (float(tab.get_by_label(name, exact=True).input_value()) for name in ("X", "Width"))
    assert moved > text["box"][0] and widened > text["box"][2]
    tab.keyboard.press("Shift+ArrowDown")
    expect(tab.get_by_label("Y", exact=True)).to_have_value(f"{text['box'][1] + 10:g}")
    tab.keyboard.press("Control+z")
    studio.press("3 Visual binding")
    expect(tab.frame_locator("iframe").get_by_text("<i>Spring</i>")).to_be_visible()

    # Someone else gets in first.
    cli("design", "resolve", "--source", HOME, "--page", "home", "--node", text["id"], "--text", "Theirs")
    studio.press("Save")
    expect(tab.get_by_role("alert")).to_contain_text("Not saved")
    assert stored_tree()[text["id"]]["text"] == "Theirs"
    studio.press("Save mine over it")
    expect(tab.locator(".head")).not_to_contain_text("unsaved")
    saved = stored_tree()[text["id"]]
    assert (saved["text"], saved["parent"], saved["box"]) == (
        "<i>Spring</i>",
        next(iter(tree)),
        [moved, text["box"][1], widened, text["box"][3]],
    )
    assert "font" not in saved and "tomato" in stored_tree()[picture["id"]]["sprite"]
    studio.press("Generate code")
    expect(tab.get_by_role("status").first).to_have_text("Wrote ui/generated-home.js.")
    assert "\\u003ci>Spring" in Path("ui/generated-home.js").read_text()


def test_a_node_that_needs_review_is_resolved_and_a_bad_tree_is_refused(garden, studio):
    report = uiproof.run("design_run", sourceAssetId=HOME, model="replay:garden.replay.jsonl")
    home, nodes, tab = report.pages[0], list(stored_tree().values()), studio.tab
    order = {"asset_id": home.ui_asset_id, "state_revision": home.state_revision}
    circular = [nodes[0], {**nodes[1], "parent": nodes[1]["id"]}]
    assert studio.ask("POST", "api/do/save_ui_tree", order | {"tree": circular})[0] == 400
    nodes[-1] |= {"review": "NeedReview", "note": "Hard to read."}
    assert studio.ask("POST", "api/do/save_ui_tree", order | {"tree": nodes})[0] == 200
    studio.open(f"design/{home.ui_asset_id}/structure")
    studio.press("Generate code")
    expect(tab.get_by_role("alert")).to_contain_text("Hard to read.")
    studio.press("1 to review")
    studio.press("Accept as it is")
    tab.keyboard.press("Control+s")
    expect(tab.locator(".head .badge")).to_have_text(["binding-ready"])
