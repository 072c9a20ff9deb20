// usePageSize() gives { width, height, baseFontSize }, as numbers of pixels.
import environment from "./environment.js";

export const usePageSize = () => environment.page;
export default usePageSize;
