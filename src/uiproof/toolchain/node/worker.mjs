// Answers one JSON line on stdin with one on stdout, until stdin closes.
import { createInterface } from "node:readline";
import { parseCache } from "vue/compiler-sfc";
import { buildApp } from "./app.mjs";
import { compile, vueForBrowser } from "./compile.mjs";
import { inspect } from "./inspect.mjs";

const JOBS = { inspect, compile, vueForBrowser, buildApp };
// Vue's compiler prints its advice, and stdout is the channel.
console.log = console.info = console.warn = () => {};

const answer = (message) =>
  process.stdout.write(
    `${JSON.stringify({ ...message, memory: process.memoryUsage.rss() }, (_, value) => value?.toWellFormed?.() ?? value)}\n`,
  );

answer({ result: "ready" });
for await (const line of createInterface({ input: process.stdin })) {
  const { job, ...parameters } = JSON.parse(line);
  try {
    answer({ result: await JOBS[job](parameters) });
  } catch (error) {
    answer({ crash: String(error) });
  }
  // Vue would keep the trees of the last 500 sources, which never come again.
  parseCache.clear();
}
process.exit();
