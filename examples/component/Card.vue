<script setup>
defineProps({ title: String, width: Number, items: Array });
</script>

<template>
  <section class="rounded-card border p-4" :style="{ width: `${width}px` }">
    <h2 class="text-lg font-semibold">{{ title }}</h2>
    <ul>
      <li v-for="item in items" :key="item">{{ item }}</li>
    </ul>
    <p v-if="!items.length">Nothing yet.</p>
  </section>
</template>
