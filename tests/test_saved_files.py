"""Files as people really save them give the clean file's result, or a message that names the cause."""

import json
import re
import unicodedata
from pathlib import Path

import pytest
from conftest import cli, page, write
from test_parsers import DOCUMENTS
from vue import found, sfc, verdict_on

from uiproof import InputError, settings
from uiproof.workspace.site import site_for
from uiproof.workspace.targets import find_pages


@pytest.mark.parametrize("kind", ["scenarios", "plan", "storage state", "registry"])
def test_json_in_any_marked_encoding(kind):
    read, document = DOCUMENTS[kind]
    text, file = json.dumps(document, indent=1, ensure_ascii=False), Path("我的 文件.JSON")

    def result(content):
        file.write_bytes(content)
        return read(file)

    clean, marked = result(text.encode()), "\ufeff" + text.replace("\n", "\r\n")
    assert [result(marked.encode(encoding)) for encoding in ("utf-8", "utf-16-le", "utf-16-be")] == [clean] * 3
    with pytest.raises(InputError, match="not UTF-8"):
        result(text.encode("gbk"))
    with pytest.raises(InputError, match=r"line 2\b|:2:"):
        result(text.replace("\n", "\n// A note\n", 1).encode())


def test_a_design_manifest_in_gbk_is_named():
    write({"uiproof-design.json": '{"format_version": 1, "applicationFolder": "游戏"}'.encode("gbk")})
    assert "uiproof-design.json: it is not UTF-8" in cli("design", "list").stderr


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
@pytest.mark.parametrize("href", ["../样式 表/site (1).css", "/样式 表/site (1).css", "..\\样式 表\\site (1).css"])
def test_a_sheet_beside_the_pages_folder_is_served(project, encoding, href):
    text = page(f'<link rel="stylesheet" href="{href}">').replace("utf-8", encoding)
    write({"a/page.html": text.encode(encoding), "样式 表/site (1).css": ""})
    assert site_for(project / "a/page.html", project / "a").root == project


def test_a_sheet_with_a_comment_in_another_encoding_is_mended(warm):
    sheet = "/* 版权所有 © */\r\np {\r\n  width: 600px;\r\n}\r\n".encode("gb18030")
    write({"index.html": page('<link rel="stylesheet" href="a.css"><p>Hi</p>'), "a.css": sheet})
    (result,) = warm.run(warm.checker().fix("index.html")).results
    assert result.outcome == "fixed"
    assert Path("a.css").read_bytes() == sheet.replace(b";\r\n", b";\r\n  max-width: 100%;\r\n")


def test_a_page_in_utf16_that_would_garble_its_sheet_is_named():
    write(
        {"a.html": page('<link rel="stylesheet" href="a.css">').encode("utf-16"), "a.css": "\ufeffp { width: 600px }"}
    )
    assert len(find_pages(["a.html"])[0]) == 1
    write({"a.css": "p { width: 600px }"})
    with pytest.raises(InputError, match=r"a\.html is saved as UTF-16.*a\.css"):
        find_pages(["a.html"])


def test_a_gitignore_from_windows_over_names_from_macos():
    files = ["site/a.html", unicodedata.normalize("NFD", "site/café/b.html")]
    write({"site/.gitignore": "bin\\\r\n!\r\ncafé/\r\n", **dict.fromkeys(files, page("Hi"))})
    assert [each.name for each in find_pages(["site"])[0]] == ["site/a.html"]


@pytest.mark.parametrize(
    ("toml", "variables", "words"),
    [
        ("max-routes = 3", {}, "`max-routes` in uiproof.toml is no setting. Did you mean `max_routes`?"),
        ('base = "http://localhost"', {}, "`base` in uiproof.toml is no setting"),
        ('strat = "npm start"\nurl = "http://localhost"', {}, "Did you mean `start`?"),
        ('start = ["npm", "start"]\nurl = "http://localhost"', {}, "`start` in uiproof.toml must be one string"),
        ("[uiproof]\noffline = true", {}, "under no [table]"),
        ('[[ignore]]\ncode = "JS_ERROR"\nselektor = "a"', {}, "`selektor` in [[ignore]] 1"),
        ('[[ignore]]\ncode = "JS_ERROR"\noffline = true', {}, "Move it above"),
        ('[[ignore]]\ncode = "JS_ERROR"\npath = ""', {}, "ignore[0].path"),
        ('profile = "Strict"', {}, "default, strict, app"),
        ('root = "site\\new"', {}, "with / in place of"),
        ("", {"UIPROOF_OFLINE": "1"}, "Did you mean UIPROOF_OFFLINE?"),
        ("", {"UIPROOF_APIKEY": "1"}, "Did you mean UIPROOF_API_KEY?"),
        ("", {"UIPROOF_MAX_ROUTES": "1"}, "only in uiproof.toml"),
        ("", {"UIPROOF_TIMEOUT": "12s"}, "Bad setting in UIPROOF_TIMEOUT"),
    ],
)
def test_a_wrong_setting_is_named(monkeypatch, toml, variables, words):
    write({"uiproof.toml": toml})
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=re.escape(words)):
        settings.load()


def test_a_variable_like_no_setting_is_named_and_stops_nothing(monkeypatch, caplog, project):
    write({"uiproof.toml": "root = 'site\\www'"})
    monkeypatch.setenv("UIPROOF_SERVICE_HOST", "a")
    assert (settings.load().root, "UIPROOF_SERVICE_HOST" in caplog.text) == (str(project / "site/www"), True)
    settings.load()
    assert caplog.text.count("UIPROOF_SERVICE_HOST") == 1


def test_what_stands_around_a_component(tool):
    def judged(source):
        return found(verdict_on(tool, source, no_render=True))

    sound = sfc("<pre>```js</pre>").replace("<script setup", '<!-- ``` -->\n<script generic="T extends Array<1>" setup')
    assert judged(sound) == []
    assert judged(f"Here it is:\n```vue\n{sound}```\n") == [("error", "COMPILE_FAILED", 2)]
    assert judged(f"{sound}Done.") == [("warning", "COMPILE_WARNING", 11)]


def test_a_theme_colour_that_is_none_is_named(tool):
    write({"themes/default.json": '{"format_version": 1, "colors": {"a": "var(--color-text)", "primary": "#12345"}}'})
    with pytest.raises(InputError, match=r'default\.json.*primary is "#12345"'):
        verdict_on(tool, sfc())
