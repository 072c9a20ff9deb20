// Addresses are relative, so each carries the token that this page's own path starts with.
import { notice } from "./dom.js";

const POLL_MS = 1000;

async function ask(path, request) {
  const offline = document.getElementById("offline");
  const response = await fetch(`api/${path}`, request).catch(() => null);
  offline.hidden = Boolean(response) && response.status !== 401;
  if (!offline.hidden) throw new Error("Studio does not answer.");
  const answer = await response.json().catch(() => ({ error: `Studio failed (${response.status}).` }));
  if (!response.ok) throw Object.assign(new Error(answer.error), { isConflict: response.status === 409 });
  return answer;
}

export const get = (path) => ask(path);
export const post = (path, body = {}) => ask(path, { method: "POST", body: JSON.stringify(body) });
export const upload = async (content) => (await ask("uploads", { method: "POST", body: content })).path;

// Calls `refresh` now, which may fail, and then every second until the view is left.
export async function follow(signal, refresh) {
  await refresh();
  const again = async () => {
    if (signal.aborted) return;
    if (!document.hidden) await refresh().catch(() => {});
    setTimeout(again, POLL_MS);
  };
  setTimeout(again, POLL_MS);
}

// Waits until the job has a run, or with `toItsEnd` until it is over. Bad input ends it before either.
export async function startJob(order, { toItsEnd = false, progress = () => {} } = {}) {
  let job = await post("jobs", order);
  while (job.running && (toItsEnd || !job.run)) {
    progress(job.doing);
    await new Promise((resolve) => setTimeout(resolve, 200));
    job = (await get("state")).jobs.find(({ number }) => number === job.number);
  }
  if (job.error && (toItsEnd || !job.run)) throw new Error(job.error);
  return job;
}

export async function startRun(order, slot) {
  const job = await startJob(order, { progress: (text) => slot.replaceChildren(notice(`${text}…`, "info")) });
  slot.replaceChildren();
  location.hash = `/runs/${job.run}`;
}
