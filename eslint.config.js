import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["src/uiproof/browser/vendor/", "tests/", "examples/", ".venv/", ".tools/"] },
  js.configs.recommended,
  {
    files: ["src/**/*.js", "benchmarks/*.js"],
    languageOptions: { sourceType: "script", globals: { ...globals.browser, uiproof: "readonly", axe: "readonly" } },
    rules: { eqeqeq: "error", "prefer-const": "error", "no-implicit-globals": "error" },
  },
  { files: ["src/uiproof/{workflows,studio}/**/*.js"], languageOptions: { sourceType: "module" } },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node }, rules: { eqeqeq: "error", "prefer-const": "error" } },
];
