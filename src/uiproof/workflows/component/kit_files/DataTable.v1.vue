<!-- <DataTable columns=[{key, label, align?}] rows caption? emptyText?> scrolls if it is too wide. Slot `cell` gets { row, column, value }. -->
<script setup>
defineProps({
  columns: { type: Array, required: true },
  rows: { type: Array, default: () => [] },
  caption: { type: String, default: "" },
  emptyText: { type: String, default: "No data" },
});
</script>

<template>
  <div class="kit-table" tabindex="0">
    <table>
      <caption v-if="caption">{{ caption }}</caption>
      <thead>
        <tr>
          <th v-for="column in columns" :key="column.key" scope="col" :style="{ textAlign: column.align ?? 'start' }">
            {{ column.label ?? column.key }}
          </th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="(row, index) in rows" :key="index">
          <td v-for="column in columns" :key="column.key" :style="{ textAlign: column.align ?? 'start' }">
            <slot name="cell" :row="row" :column="column" :value="row[column.key]">{{ row[column.key] }}</slot>
          </td>
        </tr>
        <tr v-if="!rows.length">
          <td class="kit-none" :colspan="columns.length">{{ emptyText }}</td>
        </tr>
      </tbody>
    </table>
  </div>
</template>

<style>
@layer components {
  .kit-table { overflow: auto; }
  .kit-table table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
  .kit-table caption { padding: 0.5em 0.75em; font-weight: 600; text-align: start; }
  .kit-table :is(th, td) { padding: 0.5em 0.75em; border-bottom: 1px solid var(--color-border); }
  .kit-table th { font-weight: 600; color: var(--color-muted); }
  .kit-table .kit-none { text-align: center; color: var(--color-muted); }
}
</style>
