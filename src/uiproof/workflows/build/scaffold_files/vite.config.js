import react from "@vitejs/plugin-react";

// With relative addresses and hash routes, the build runs from any folder of any static host.
export default { base: "./", plugins: [react()] };
