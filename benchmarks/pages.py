"""Generated inputs for timing, of any size: a shop front, and a UI tree."""

HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Shop</title><style>
body { margin: 0; font: 16px/1.5 Arial, sans-serif; color: #1f2933; background: #f6f7f9; }
nav { display: flex; flex-wrap: wrap; gap: 8px; padding: 16px; background: #1f2933; }
nav a { padding: 8px; color: #fff; }
main { display: grid; gap: 16px; padding: 16px; }
article { padding: 16px; border-radius: 8px; background: #fff; }
button { min-height: 44px; padding: 0 16px; border: 0; font: inherit; color: #fff; background: #1d4ed8; }
@media (min-width: 640px) { main { grid-template-columns: repeat(2, 1fr); } }
@media (min-width: 1024px) { main { grid-template-columns: repeat(4, 1fr); } }
%s
</style></head><body><nav><a href="#a">Tools</a><a href="#b">Seeds</a><a href="#c">Pots</a></nav><main>
"""
CARD = """<article><h2>Item {0}</h2><p>Made to last, and <em>easy</em> to mend.</p>
<ul><li>Steel</li><li>Ash</li></ul><p><small>In stock</small></p><button>Add item {0}</button></article>
"""
# A warning brings axe-core in; an error also brings in the search for its cause.
FAULTS = {
    "sound": "",
    "with a warning": "small { color: #aab; }",
    "failing": "small { color: #aab; } article { min-width: 420px; }",
}


def shop(elements: int, kind: str = "sound") -> str:
    cards = "".join(CARD.format(number) for number in range(elements // 10 - 1))
    return HEAD % FAULTS[kind] + cards + "</main></body></html>"


def grid(nodes: int) -> list[dict]:
    """Rows of words on a screen of 1280 by 720, which holds 500."""
    tree = [{"id": "page", "kind": "container", "box": [0, 0, 1280, 720]}]
    for row in range(nodes // 20):
        tree.append({"id": f"row{row}", "parent": "page", "kind": "container", "box": [0, row * 28, 1280, 26]})
        tree += [
            {
                "id": f"cell{row}x{n}",
                "parent": f"row{row}",
                "kind": "text",
                "text": "Seed",
                "box": [n * 64, row * 28, 60, 24],
            }
            for n in range(19)
        ]
    return tree
