<!-- <AssetImage name alt fit?> shows a file from assets/. `fit` is an object-fit value. -->
<script setup>
import { useAsset } from "./useAsset.v1.js";

const props = defineProps({
  name: { type: String, required: true },
  alt: { type: String, default: "" },
  fit: { type: String, default: "contain" },
});
const url = useAsset(() => props.name);
</script>

<template>
  <img :src="url" :alt="alt" :style="{ objectFit: fit }" />
</template>
