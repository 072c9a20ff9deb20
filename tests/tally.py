"""A small app with its plan, as a model would hand them in."""

from scripted import call


def click(name, **more):
    return {"action": "click", "target": {"role": "button", "name": name, **more}}


def fill(label, value):
    return {"action": "fill", "target": {"label": label}, "value": value}


def expect(text, **more):
    return {"action": "expect", "text": text, **more}


def absent(text):
    return {"action": "expect_absent", "text": text}


ADD = [fill("Amount", "12"), click("Add"), fill("Amount", "5"), click("Add")]
PLAN = {
    "title": "Tally <b>",
    "language": "en",
    "pages": [{"route": "/", "purpose": "Adds up", "required_text": ["Tally", "Total"]}],
    "scenarios": [
        {"name": "Adding", "route": "/", "steps": [*ADD, {"action": "reload"}, expect("17", within="Total")]},
        {
            "name": "Failing",
            "route": "/",
            "state": "error",
            "steps": [{"action": "fail_request", "url": "data/tip.json"}, expect("No tip today")],
        },
    ],
}
APP = """import { useEffect, useState } from "react";
import { Plus } from "lucide-react";
import "./app.css";

export default function App() {
  const [items, setItems] = useState(() => JSON.parse(localStorage.items ?? "[]"));
  const [amount, setAmount] = useState("");
  const [tip, setTip] = useState("Loading");
  useEffect(() => { localStorage.items = JSON.stringify(items); }, [items]);
  useEffect(() => { fetch("data/tip.json").then((r) => r.json()).then(setTip, () => setTip("No tip today")); }, []);
  return (
    <main>
      <h1>Tally</h1>
      <label>Amount<input type="number" value={amount} onChange={(e) => setAmount(e.target.value)} /></label>
      <button className="primary" onClick={() => setItems([...items, Number(amount)])}><Plus />Add</button>
      <section className="card">Total <b>{items.reduce((a, b) => a + b, 0)}</b></section>
      <p className="tip">{tip}</p>
    </main>
  );
}
"""
FILES = {
    "src/App.jsx": APP,
    "src/app.css": "h1 { color: #123 }\n.tip { margin: 0 }\n",
    "public/data/tip.json": '"Save early"',
}


def submit(**arguments):
    return [call("submit", **arguments)]


def files(changes=None):
    return submit(files=[{"path": path, "content": content} for path, content in (FILES | (changes or {})).items()])


def edits(*pairs, path="src/App.jsx"):
    return submit(edits=[{"path": path, "old_text": old, "new_text": new} for old, new in pairs])
