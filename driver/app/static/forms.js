// Forms are sent without leaving the page, and drafts are kept, so that typed text is never lost.

import { STOPPED, lasting, on, parse, thisTab, toast } from "./page.js";

// Choices are kept with the text, since a question that was meant to stay offline must do so.
const typed = (form) => [...form.querySelectorAll("textarea, [name=title], [name=max_cost], .choices > .toggle :enabled")];
const property = (field) => (field.type === "checkbox" ? "checked" : "value");
const draftOf = (form) => Object.fromEntries(typed(form).map((field) => [field.name, field[property(field)]]));
const isChanged = (field) => field.type !== "checkbox" && field.value !== field.defaultValue;
const key = (name) => `${document.body.dataset.library} ${name}`;

function restore(root) {
  for (const form of root.querySelectorAll("form[data-draft]")) {
    const draft = lasting.get(key(form.dataset.draft)) ?? thisTab.get(form.dataset.draft);
    // Text that a link has brought outranks a draft.
    if (!draft || typed(form).some(({ name }) => new URLSearchParams(location.search).has(name))) continue;
    for (const field of typed(form)) field[property(field)] = draft[field.name] ?? field[property(field)];
    form.querySelector(".restored")?.toggleAttribute("hidden", !typed(form).some(isChanged));
    form.dispatchEvent(new Event("restored", { bubbles: true }));
  }
}

export function showError(form, message) {
  const error = document.createElement("p");
  error.className = "notice error";
  error.role = "alert";
  error.textContent = message.replace(/`(.+?)`/g, "“$1”");
  form.querySelector(".error")?.remove();
  form.append(error);
  error.scrollIntoView({ block: "nearest" });
}

/** Posts to a form's address, and goes where the reply says. An error is shown in the form. */
export function send(form, body, onProgress) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const request = new XMLHttpRequest(); // fetch cannot tell how much of an upload is done
  request.open("POST", form.getAttribute("action") ?? location.pathname);
  request.setRequestHeader("Accept", "application/json");
  request.upload.onprogress = onProgress;
  request.onloadend = () => {
    const reply = replyTo(request);
    if (!reply.location) {
      form.ariaBusy = null;
      return showError(form, reply.error);
    }
    if (form.dataset.draft) {
      // A question is kept with its run, in case Quoth is stopped before it is answered.
      if ("keep" in form.dataset) thisTab.set(`sent:${reply.location}`, draftOf(form));
      lasting.set(key(form.dataset.draft), null);
    }
    for (const name of form.dataset.dropsDrafts?.split(" ") ?? []) lasting.set(key(name), null);
    form.dispatchEvent(new Event("sent", { bubbles: true }));
    if (reply.location === location.pathname) location.replace(reply.location);
    else location.assign(reply.location);
  };
  request.send(body);
}

function replyTo(request) {
  if (request.getResponseHeader("Content-Type") === "application/json") return JSON.parse(request.response);
  return { error: parse(request.response).getElementById("problem")?.textContent ?? STOPPED };
}

on("submit", "form[method=post]", (form, event) => {
  event.preventDefault();
  send(form, new URLSearchParams(new FormData(form, event.submitter)));
});

on("input", "form[data-draft]", (form) => {
  lasting.set(key(form.dataset.draft), typed(form).some(isChanged) && draftOf(form));
});

on("reset", "form[data-draft]", (form) => {
  lasting.set(key(form.dataset.draft), null);
  form.querySelector(".restored").hidden = true;
});

if (!CSS.supports("field-sizing", "content")) {
  on("input", "textarea[data-enter-submits]", (field) => {
    field.style.height = "auto";
    field.style.height = `${field.scrollHeight + 2}px`;
  });
}

function showDefaultLimit({ elements: { deep, max_cost: limit } }) {
  if (limit) limit.placeholder = limit.dataset[deep.checked ? "larger" : "usual"];
}
on("change", ".ask", showDefaultLimit);
on("restored", ".ask", showDefaultLimit);

on("keydown", "textarea", (field, event) => {
  const submits = event.ctrlKey || event.metaKey || ("enterSubmits" in field.dataset && !event.shiftKey);
  if (event.key === "Enter" && submits && !event.isComposing) {
    event.preventDefault();
    field.form.requestSubmit();
  }
});

on("click", "[data-copy]", async (link, event) => {
  event.preventDefault();
  const text = fetch(link.href).then(async (reply) => {
    if (!reply.ok) throw new Error(reply.statusText);
    return new Blob([await reply.text()], { type: "text/plain" });
  });
  try {
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]); // Safari will not wait
    toast("Copied, with its citations.");
  } catch {
    toast("It could not be copied. Download it as Markdown instead.");
  }
});

document.addEventListener("redrawn", (event) => restore(event.target));
// Back may bring a page out of memory, with a form that still looks busy and lists that are old.
addEventListener("pageshow", (event) => event.persisted && location.reload());
toast(document.getElementById("toast").textContent);
addEventListener("DOMContentLoaded", () => restore(document)); // once every script is listening
