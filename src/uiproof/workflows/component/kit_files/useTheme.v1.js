// useTheme() gives { colors, fonts, radii, iconStrokeWidth }, for canvases and charts. In CSS, use the tokens.
import environment from "./environment.js";

export const useTheme = () => environment.theme;
export default useTheme;
