"""Which files are pages, and which folder is served."""

from pathlib import Path

import pytest
from conftest import codes, page, place, write

from uiproof import InputError
from uiproof.workspace.targets import find_pages

SOUND = page("<p>Hi</p>")


def test_a_folder_gives_its_whole_pages():
    write(
        {
            ".gitignore": "site/",
            "site/.gitignore": "\ufeffdrafts/\r\n*.old.html\r\n",
            "site/docs/.gitignore": "!keep.old.html",
            **dict.fromkeys(["site/A.HTM", "site/a.old.html", "site/drafts/b.html", "site/docs/keep.old.html"], SOUND),
            **dict.fromkeys(["site/node_modules/x/c.html", "site/.cache/d.html"], SOUND),
            "site/sample.html": page("<pre>{% if x %}</pre><div id=app>{{ message }}</div>"),
            "site/base.html": page("{% block body %}{% endblock %}"),
            "site/card.html": "<div>Card</div>",
        }
    )
    pages, skipped = find_pages(["site", "site/A.HTM"])
    assert [found.name for found in pages] == ["site/A.HTM", "site/docs/keep.old.html", "site/sample.html"]
    assert [(file.name, file.reason) for file in skipped] == [
        ("site/base.html", "server template"),
        ("site/card.html", "fragment"),
    ]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("nope.html", "does not exist"),
        ("", "does not exist"),
        ("localhost:3000", "start with http"),
        ("http://", "not a valid URL"),
        ("empty", "no HTML pages"),
        ("parts", "template"),
        ("notes.txt", "not an HTML file"),
        ("huge.html", "limit of 32 MiB"),
    ],
)
def test_bad_targets_are_named(target, message):
    write({"notes.txt": "", "parts/row.html": "<tr></tr>", "empty/a.css": ""})
    with Path("huge.html").open("wb") as huge:
        huge.truncate(33 * 2**20)
    with pytest.raises(InputError, match=message):
        find_pages([target])


def test_the_root_widens_for_links_within_the_project(warm):
    write(
        {
            "site/blog/post.html": page(
                '<link rel="stylesheet" href="/css/a.css"><link rel="stylesheet" href="../b.css"><p>Hi'
            ),
            "site/css/a.css": "",
            "site/b.css": '@import "../shared/c.css";',
            "shared/c.css": "p { width: 600px }",
        }
    )
    assert [place(found) for found in warm.check("site/blog/post.html").diagnostics] == ["shared/c.css:1:5"]


def test_the_root_stops_at_the_project(warm):
    write({"app/package.json": "{}", "app/a.html": page('<link rel="stylesheet" href="../x.css"><p>Hi'), "x.css": ""})
    assert codes(warm.check("app/a.html")) == ["RESOURCE_FAILED"]


def test_a_link_that_climbs_too_far_is_not_forgiven(warm):
    links = '<link rel="stylesheet" href="../a.css"><link rel="stylesheet" href="../b.css"><p>Hi'
    write({"site/index.html": page(links), "a.css": "", "site/b.css": ""})
    assert codes(warm.check("site")) == ["RESOURCE_FAILED"]


def test_the_hash_follows_every_loaded_file_and_no_other(check):
    text = page('<link rel="stylesheet" href="a.css"><p>Hi')
    first, unrelated, changed = (
        check(text, files).target.candidate_hash for files in ({"a.css": ""}, {"b.css": "p{}"}, {"a.css": "p{}"})
    )
    assert first == unrelated != changed
