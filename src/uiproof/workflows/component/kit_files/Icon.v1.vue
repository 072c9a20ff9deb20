<!-- <Icon name size? label?> draws in the text's colour. Names: alert arrow-down arrow-left arrow-right arrow-up bell calendar chart check chevron-down chevron-left chevron-right chevron-up clock close download edit file heart home info lock mail menu minus plus search settings star trash trend-down trend-up upload user. -->
<script>
const RING = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0";
const PATHS = {
  alert: "M12 3.5l9.5 16.5h-19zM12 10v4M12 17v.1",
  "arrow-down": "M12 4v16M6 14l6 6 6-6",
  "arrow-left": "M20 12H4M10 6l-6 6 6 6",
  "arrow-right": "M4 12h16M14 6l6 6-6 6",
  "arrow-up": "M12 20V4M6 10l6-6 6 6",
  bell: "M4 17h16l-2-3v-4a6 6 0 0 0-12 0v4zM10 20.5h4",
  calendar: "M4 6h16v14H4zM4 11h16M8.5 3.5V7M15.5 3.5V7",
  chart: "M4 4v16h16M9 16v-4M13.5 16V7M18 16v-6",
  check: "M4.5 12.5l5 5 10-11",
  "chevron-down": "M5.5 9l6.5 6.5L18.5 9",
  "chevron-left": "M15 5.5L8.5 12l6.5 6.5",
  "chevron-right": "M9 5.5l6.5 6.5L9 18.5",
  "chevron-up": "M5.5 15L12 8.5l6.5 6.5",
  clock: `${RING}M12 7.5V12l3.5 2`,
  close: "M5.5 5.5l13 13M18.5 5.5l-13 13",
  download: "M12 4v11M7.5 10.5L12 15l4.5-4.5M4 20h16",
  edit: "M4 20l1-5L16 4l4 4L9 19zM13.5 6.5l4 4",
  file: "M6 3h8l5 5v13H6zM14 3v5h5",
  heart: "M12 20l-7.5-8a4.7 4.7 0 0 1 7.5-5.5a4.7 4.7 0 0 1 7.5 5.5z",
  home: "M4 11l8-7.5 8 7.5V20h-5.5v-6h-5v6H4z",
  info: `${RING}M12 11v5.5M12 7.5v.1`,
  lock: "M5 11h14v9.5H5zM8 11V8a4 4 0 0 1 8 0v3",
  mail: "M3 5.5h18v13H3zM3.5 6.5L12 13l8.5-6.5",
  menu: "M4 6.5h16M4 12h16M4 17.5h16",
  minus: "M4.5 12h15",
  plus: "M4.5 12h15M12 4.5v15",
  search: "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5l5 5",
  settings: "M4 7h16M4 17h16M9 4v6M15 14v6",
  star: "M12 3l2.7 6 6.3.6-4.8 4.3 1.5 6.4L12 17l-5.7 3.3 1.5-6.4L3 9.6 9.3 9z",
  trash: "M4 7h16M9.5 7V4h5v3M6.5 7l1 13h9l1-13",
  "trend-down": "M3 7l6 6 4-3 8 7M21 12v5h-5",
  "trend-up": "M3 17l6-6 4 3 8-7M21 12V7h-5",
  upload: "M12 15V4M7.5 8.5L12 4l4.5 4.5M4 20h16",
  user: "M8 7.5a4 4 0 1 0 8 0a4 4 0 1 0-8 0M4.5 20.5a7.5 6 0 0 1 15 0",
};
</script>

<script setup>
import { computed } from "vue";
import { useTheme } from "./useTheme.v1.js";

const props = defineProps({
  name: { type: String, required: true },
  size: { type: [Number, String], default: "1.25em" },
  label: { type: String, default: undefined },
});
const { iconStrokeWidth } = useTheme();
const path = computed(() => {
  if (!Object.hasOwn(PATHS, props.name)) throw new Error(`There is no icon "${props.name}". The listing of the kit names them.`);
  return PATHS[props.name];
});
</script>

<template>
  <svg
    class="kit-icon"
    viewBox="0 0 24 24"
    :width="size"
    :height="size"
    :stroke-width="iconStrokeWidth"
    :role="label && 'img'"
    :aria-label="label"
    :aria-hidden="!label"
  >
    <path :d="path" />
  </svg>
</template>

<style>
@layer components {
  .kit-icon { display: inline-block; flex: none; fill: none; stroke: currentColor; stroke-linecap: round; stroke-linejoin: round; }
}
</style>
