// Builds the app in the working directory once for each line on stdin, in one warm process.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const { build } = await import(createRequire(`${process.cwd()}/`).resolve("vite"));
const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
while (!(await lines.next()).done) {
  await build({ configLoader: "native", build: { write: false } });
  process.stdout.write("\n");
}
