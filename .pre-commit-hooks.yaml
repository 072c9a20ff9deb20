- id: uiproof
  name: uiproof
  description: Judge pages in a real browser.
  entry: uiproof check
  language: python
  args: [.]
  files: (?i)(\.(x?html?|s?css|sass|less|m?[jt]sx?|vue|svelte|astro|mdx|json|svg|png|jpe?g|gif|webp|avif|woff2?|[ot]tf)|(^|/)uiproof\.toml)$
  # A changed stylesheet breaks pages that are not in the commit.
  pass_filenames: false
