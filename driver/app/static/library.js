// Uploading files, and a selection of documents that lasts across searches and pages.

import { send, showError } from "./forms.js";
import { on, thisTab } from "./page.js";

const uploader = document.querySelector("form[data-upload]");
const isJunk = (path) => /\/(\.|node_modules\/)/.test(path); // hidden, or installed packages

/** `files` are pairs of a path and a file. */
function upload(files) {
  const { maxBytes, maxFiles } = uploader.dataset;
  uploader.closest("[hidden]")?.removeAttribute("hidden");
  files = files.filter(([path]) => !isJunk(path));
  if (files.length > maxFiles || files.reduce((sum, [, file]) => sum + file.size, 0) > maxBytes) {
    const most = `${Number(maxFiles).toLocaleString("en")} files or ${maxBytes / 1e6} MB`;
    return showError(uploader, `That is more than ${most}. Add the folder by its path, which has no limit.`);
  }
  const body = new FormData();
  for (const [path, file] of files) body.append("files", file, path);
  const bar = uploader.querySelector("progress");
  send(uploader, body, ({ loaded, total }) => Object.assign(bar, { hidden: false, max: total, value: loaded }));
}

async function* filesIn(entry) {
  if (isJunk(entry.fullPath.slice(1) + (entry.isFile ? "" : "/"))) return;
  if (entry.isFile) return yield [entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))];
  const reader = entry.createReader();
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    for (const child of batch) yield* filesIn(child);
  }
}

on("change", "[data-upload] input", (input) => {
  upload([...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
  input.value = "";
});

if (uploader) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dragging");
  });
  addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dragging"));
  addEventListener("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dragging");
    // These can be had only before the first `await`.
    const items = [...event.dataTransfer.items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    const files = [];
    try {
      for (const [entry, file] of items) {
        if (entry?.isDirectory) for await (const found of filesIn(entry)) files.push(found);
        else if (file) files.push([file.name, file]);
      }
      upload(files);
    } catch {
      showError(uploader, "The browser could not read that folder. Add it by its path.");
    }
  });
}

const selection = document.getElementById("selection");
const selected = new Set(thisTab.get("selection"));
const boxes = () => [...document.querySelectorAll("input[form=selection]")];

function showSelection() {
  thisTab.set("selection", [...selected]);
  for (const box of boxes()) box.checked = selected.has(box.value);
  const all = document.querySelector("[data-select-all]");
  all.checked = boxes().length > 0 && boxes().every((box) => box.checked);
  selection.querySelector("p").textContent = selected.size ? `${selected.size} selected` : "";
}

on("change", "input[form=selection], [data-select-all]", (changed) => {
  for (const box of changed.form === selection ? [changed] : boxes()) selected[changed.checked ? "add" : "delete"](box.value);
  showSelection();
});
on("sent", "form:has([name=in])", () => thisTab.set("selection", null));

if (selection) {
  selection.addEventListener("formdata", ({ formData }) => {
    formData.delete("in");
    for (const id of selected) formData.append("in", id);
  });
  selection.addEventListener("reset", () => (selected.clear(), showSelection()));
  on("redrawn", "#results", showSelection);
  showSelection();
}
