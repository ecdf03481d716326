// What the other scripts share: fetching a page, redrawing parts of this one, and remembering.

export const STOPPED = "Quoth is not answering. If it was stopped, run “quoth serve” again.";

/** Calls the handler for each such event on an element that matches, now or later. */
export function on(type, selector, handler) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handler(element, event);
  });
}

export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

export async function fetchPage(url, signal) {
  const response = await fetch(url, { signal });
  return { url: response.url, ok: response.ok, page: parse(await response.text()) };
}

/** Makes an element here like its namesake in another page. It stays, for screen readers' sake. */
export function redraw(id, page) {
  const [old, fresh] = [document, page].map((each) => each.getElementById(id));
  for (const name of old.getAttributeNames()) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  old.replaceChildren(...fresh.childNodes);
  old.dispatchEvent(new Event("redrawn", { bubbles: true }));
}

let toastTimer;
export function toast(text) {
  const element = document.getElementById("toast");
  element.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.replaceChildren(), 3000 + 40 * text.length);
}

/** JSON in a browser's storage, which may be full or turned off. */
function store(name) {
  return {
    get(key) {
      try {
        return JSON.parse(window[name].getItem(key));
      } catch {
        return null;
      }
    },
    set(key, value) {
      try {
        if (value) window[name].setItem(key, JSON.stringify(value));
        else window[name].removeItem(key);
      } catch {
        // The page works without it.
      }
    },
  };
}
export const lasting = store("localStorage");
export const thisTab = store("sessionStorage");
