<!-- <PageContainer padding?> is a box of the page's size, in the theme's colours, around its slot. -->
<script setup>
import { usePageSize } from "./usePageSize.v1.js";

defineProps({ padding: { type: [Number, String], default: 0 } });
const page = usePageSize();
const pixels = (value) => (Number.isNaN(Number(value)) ? value : `${value}px`);
</script>

<template>
  <div class="kit-page" :style="{ width: pixels(page.width), height: pixels(page.height), padding: pixels(padding) }">
    <slot />
  </div>
</template>

<style>
@layer components {
  .kit-page {
    position: relative;
    box-sizing: border-box;
    color: var(--color-text);
    background: var(--color-background);
  }
}
</style>
