// The one way into the sandbox: passes each connection to an inherited socket on to the app's port.
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

const [descriptor, host, port] = process.argv.slice(2);
createServer((outer) => pipeline(outer, connect({ host, port }), outer, () => {})).listen({ fd: Number(descriptor) });
