// Changing part of a page in step with its address: links, search as you type, and progress.

import { STOPPED, fetchPage, on, redraw, toast } from "./page.js";

const POLL_MS = 400;
const TYPING_MS = 120;

let pending;
let drawn = location.pathname + location.search;

/** Redraws these elements as the page at the URL has them. `how` is a method of `history`. */
async function swap(url, ids, how, cause) {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  const first = document.getElementById(ids[0]);
  first.ariaBusy = "true";
  try {
    const { ok, page } = await fetchPage(url, signal);
    if (!ok || !ids.every((id) => page.getElementById(id))) return location.assign(url);
    if (how) {
      history.replaceState({ ids }, "");
      history[new URL(url, location).href === location.href ? "replaceState" : how]({ ids }, "", url);
    }
    drawn = location.pathname + location.search;
    for (const id of ids) redraw(id, page);
    first.dispatchEvent(new CustomEvent("swapped", { bubbles: true, detail: cause }));
  } catch {
    if (!signal.aborted) toast(STOPPED);
  } finally {
    if (!signal.aborted) first.ariaBusy = null;
  }
}

on("click", "a[data-swap], a[data-quote]", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  swap(link.href, [link.dataset.swap ?? "source"], "pushState", link);
});

addEventListener("popstate", ({ state }) => {
  if (location.pathname + location.search === drawn) return; // only the fragment differs
  if (state?.ids && !document.querySelector("[data-search]")) swap(location.href, state.ids);
  else location.reload();
});

let typing;
function search(form) {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  const url = location.pathname + (query.size ? `?${query}` : "");
  // Back leaves a search in one step, not a letter at a time.
  swap(url, form.dataset.search.split(" "), location.search ? "replaceState" : "pushState");
}
on("input", "form[data-search]", (form) => {
  clearTimeout(typing);
  typing = setTimeout(search, TYPING_MS, form);
});
on("restored", "form[data-search]", search);
on("submit", "form[role=search]", (form, event) => {
  event.preventDefault();
  search(form);
});

on("click", "[aria-controls]", (button, event) => {
  event.preventDefault();
  const panel = document.getElementById(button.getAttribute("aria-controls"));
  panel.hidden = !panel.hidden;
  button.ariaExpanded = !panel.hidden;
});
on("keydown", "a[role=button]", (button, event) => {
  if (event.key !== " ") return;
  event.preventDefault();
  button.click();
});

document.addEventListener("keydown", (event) => {
  const field = document.querySelector("input[type=search], textarea[name=question]");
  if (event.key === "/" && field && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    field.focus();
  }
});

/** Follows a run. Only what has changed is redrawn, so an answer that is being typed stays. */
async function follow() {
  const seen = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]));
  for (;;) {
    await new Promise((resume) => setTimeout(resume, POLL_MS));
    const fetched = await fetchPage(location.href).catch(() => toast(STOPPED));
    if (!fetched) continue;
    const { url, page } = fetched;
    if (!page.querySelector("[data-running]")) {
      // A redirect's fragment does not reach a script, so the browser follows it.
      return url === location.href ? location.reload() : location.replace(location.pathname);
    }
    document.title = page.title;
    for (const { id, innerHTML } of [...page.querySelectorAll("[data-live]")]) {
      if (seen.get(id) === innerHTML) continue;
      seen.set(id, innerHTML);
      redraw(id, page);
      document.querySelector(`#${id} [autofocus]`)?.focus();
    }
  }
}
if (document.querySelector("[data-running]")) follow();
