// The source beside an answer: bringing its highlight into view, and the keyboard's focus with it.

import { on } from "./page.js";

const wide = matchMedia("(min-width: 60rem)"); // as in reading.css
const source = document.getElementById("source");
let opener; // the link that the source was opened by

function showHighlight(region) {
  region?.querySelector(".highlight")?.scrollIntoView({ block: "center", inline: "center" });
}

function reveal(region, cause) {
  const [x, y] = [scrollX, scrollY];
  if (cause?.id === "earlier") region.querySelector("#later")?.scrollIntoView({ block: "end" });
  else if (cause?.id === "later") region.querySelector("#earlier")?.scrollIntoView({ block: "start" });
  else showHighlight(region);
  if (region === source) scrollTo(x, y); // only the source moves, and never the answer
}

/** Marks the quotation that is shown, and keeps focus out of what a source covers. */
function arrange() {
  const isChosen = "chosen" in source.dataset;
  for (const link of document.querySelectorAll("[data-quote]")) {
    const isShown = link.dataset.quote === source.dataset.number && (isChosen || wide.matches);
    link.ariaCurrent = isShown ? "true" : null;
  }
  const covers = isChosen && !wide.matches;
  for (const other of document.querySelectorAll(".top, .skip, .split > :not(.source)")) other.inert = covers;
  source.role = covers ? "dialog" : null;
}

/** Wraps the sentence before each marker, so that the claim itself can be clicked. */
function wrapClaims() {
  const sentences = new Intl.Segmenter(undefined, { granularity: "sentence" });
  for (const run of document.querySelectorAll(".intro .run")) {
    const claim = Object.assign(document.createElement("span"), { className: "claim" });
    for (let node; (node = run.previousSibling) && !node.matches?.(".run"); ) {
      const last = node.data && [...sentences.segment(node.data)].at(-1).index;
      const lead = last || (node.data?.search(/\S/) ?? 0);
      claim.prepend(lead > 0 && (last || node.previousSibling?.matches?.(".run")) ? node.splitText(lead) : node);
      if (node.parentNode !== claim) break;
    }
    run.before(claim);
  }
}

on("click", ".claim, .quotations blockquote, .grid td", (words, { target }) => {
  const holder = words.matches(".claim") ? words.nextElementSibling : words.closest("li, td");
  if (getSelection().isCollapsed && !target.closest("a")) holder.querySelector("[data-quote]")?.click();
});

on("click", "[data-zoom]", (button) => {
  button.ariaPressed = document.body.classList.toggle("zoomed");
  reveal(button.closest("section"));
});

on("swapped", "#source, #reader", (region, { detail: cause }) => {
  if (region === source) arrange();
  region.querySelector("[data-zoom]")?.setAttribute("aria-pressed", document.body.matches(".zoomed"));
  reveal(region, cause);
  if (cause?.dataset.quote) opener = cause;
  const isClosed = region === source && !("chosen" in source.dataset);
  const target = isClosed ? opener : (cause?.id && document.getElementById(cause.id)) || region.querySelector(".scroller");
  target?.focus({ preventScroll: true });
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || !source?.matches("[data-chosen]")) return;
  const close = document.getElementById("close");
  if (close.checkVisibility()) close.click();
  else opener?.focus();
});

if (source) {
  wrapClaims();
  arrange();
  wide.addEventListener("change", () => (arrange(), reveal(source)));
  if (!new URLSearchParams(location.search).has("from")) {
    showHighlight(document.getElementById("reader"));
    reveal(source);
  }
}
