// useAsset(name) gives a computed URL for a file in assets/. The name may be a ref or a getter.
import { computed, toValue } from "vue";
import environment from "./environment.js";

export const useAsset = (name) => computed(() => (toValue(name) ? environment.assetUrl(toValue(name)) : undefined));
export default useAsset;
