// The model, its endpoint and its key. The last two go to Studio's memory, and never come back.
import { get, post } from "./client.js";
import { attempt, button, field, h } from "./dom.js";

export async function showProvider() {
  const { project, provider } = await get("state");
  document.getElementById("project").textContent = project;
  document.getElementById("provider").textContent = provider.model ? `Model: ${provider.model}` : "Set a model";
  return provider;
}

export async function askForProvider() {
  const provider = await showProvider();
  const model = h("input", {
    value: provider.model ?? "",
    placeholder: "anthropic:claude-sonnet-4-5",
    spellcheck: false,
  });
  const url = h("input", {
    type: "url",
    placeholder: provider.has_base_url ? "Set. Type to replace it" : "The provider's own",
  });
  const key = h("input", {
    type: "password",
    autocomplete: "off",
    placeholder: provider.has_key ? "Set. Type to replace it" : "From the environment",
  });
  const slot = h("");
  const send = (settings) =>
    attempt(slot, async () => {
      await post("provider", settings());
      await showProvider();
      dialog.close();
    });
  const typed = () => ({ model: model.value, base_url: url.value || null, api_key: key.value || null });
  const form = h(
    "form.stack",
    { onsubmit: send(typed) },
    h("h2", "Model"),
    field("Name", model, "PROVIDER:NAME, codex, caller or replay:FILE"),
    field("Endpoint", url, "For a compatible server, name the model openai-chat:NAME."),
    field("Key", key, "It stays in Studio's memory, and is dropped if the provider or the endpoint changes."),
    slot,
    h(
      ".row",
      h("button.primary", "Save"),
      button(
        "Forget all",
        send(() => ({ model: "", base_url: "", api_key: "" })),
      ),
      button("Close", () => dialog.close()),
    ),
  );
  const dialog = h("dialog", { ariaLabel: "Model", onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
}
