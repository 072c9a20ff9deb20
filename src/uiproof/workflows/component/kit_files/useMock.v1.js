// useMock(name, fallback) gives the schema's mock as a computed. An app can provide("uiproof:mocks", {...}) instead.
import { computed, inject, toValue } from "vue";
import environment from "./environment.js";

export function useMock(name, fallback) {
  const provided = inject("uiproof:mocks", environment.mocks);
  return computed(() => {
    const mocks = toValue(provided) ?? {};
    return Object.hasOwn(mocks, name) ? mocks[name] : fallback;
  });
}
export default useMock;
