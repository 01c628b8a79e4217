// What the pages do beyond showing themselves: sorting, filtering, the theme, and moving through a source.
"use strict";

const byId = (id) => document.getElementById(id);
const keys = {};

// bind gives an action its keys, and its button if the page has one.
function bind(letters, id, action) {
  for (const letter of letters) keys[letter] = action;
  byId(id)?.addEventListener("click", action);
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input[type=search]")) return;
  if (event.key === "Enter" && event.target.matches("th")) sortBy(event.target);
  if (Object.hasOwn(keys, event.key)) {
    event.preventDefault();
    keys[event.key]();
  }
});

// ---- The theme. A browser may deny storage to a page from disk; the choice then lasts for the page.

const root = document.documentElement;
try {
  root.dataset.theme = localStorage.getItem("bist-theme") ?? "";
} catch {}

bind("t", "theme", () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  try {
    localStorage.setItem("bist-theme", root.dataset.theme);
  } catch {}
});

// ---- Tables

const collator = new Intl.Collator(undefined, { numeric: true });

function sortBy(header) {
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  for (const other of header.parentNode.cells) other.ariaSort = null;
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = header.closest("table").tBodies[0];
  const rows = [...body.rows].map((row) => {
    const cell = row.cells[Math.min(header.cellIndex, row.cells.length - 1)];
    return { row, key: cell.dataset.key ? Number(cell.dataset.key) : cell.textContent };
  });
  rows.sort((a, b) => sign * (typeof a.key === "number" ? a.key - b.key : collator.compare(a.key, b.key)));
  body.replaceChildren();
  for (const { row } of rows) body.append(row);
}

addEventListener("click", (event) => {
  if (event.target.matches(".sortable th")) sortBy(event.target);
});
for (const header of document.querySelectorAll(".sortable th")) header.tabIndex = 0;

// A long table stands in <noscript>, which a browser reads as plain text, until it is opened.
for (const details of document.querySelectorAll("details")) {
  details.addEventListener("toggle", () => {
    const kept = details.querySelector(":scope > noscript");
    if (kept) kept.outerHTML = kept.textContent;
  });
}

// ---- The overview

function setUpOverview() {
  const filter = byId("filter"), incomplete = byId("incomplete");
  function apply() {
    const lacks = (text) => !text.toLowerCase().includes(filter.value.trim().toLowerCase());
    for (const row of document.querySelectorAll("#files tbody tr")) {
      row.hidden = lacks(row.cells[0].textContent) || (incomplete.checked && row.matches(".complete"));
    }
    for (const item of document.querySelectorAll(".finding, #variables tbody tr, #checkpoints tbody tr")) {
      item.hidden = lacks(item.textContent);
    }
  }
  filter.addEventListener("input", apply);
  incomplete.addEventListener("change", apply);
  addEventListener("pageshow", apply);
  keys["/"] = () => filter.focus();
}

// ---- A source

function setUpSource() {
  const { stops, tests, page, chunkLines, partChunks } = JSON.parse(byId("data").textContent);
  const chunks = [...byId("source").children];
  const status = byId("status");
  let selected = null;
  let awaited = null; // the line to select once its chunk has come

  const parts = [], receivers = [];
  window.receivePart = (number, markup) => receivers[number](markup);
  const loadPart = (number) => parts[number] ??= new Promise((resolve) => {
    receivers[number] = resolve;
    const onerror = () => status.textContent = `${page}.${number}.js is missing: copy the report's folder whole`;
    document.head.append(Object.assign(document.createElement("script"), { src: `${page}.${number}.js`, onerror }));
  });

  async function unfold(chunk) {
    if (!chunk.matches(".folded")) return;
    const index = chunks.indexOf(chunk), markup = await loadPart(Math.floor(index / partChunks));
    if (chunk.matches(".folded")) chunk.innerHTML = markup[index % partChunks];
    chunk.classList.remove("folded");
  }

  const nearby = new IntersectionObserver((entries) => {
    for (const entry of entries) if (entry.isIntersecting) unfold(entry.target);
  }, { rootMargin: "1000px" });
  for (const chunk of chunks) if (chunk.matches(".folded")) nearby.observe(chunk);

  async function select(number, remark) {
    const index = Math.floor((number - 1) / chunkLines);
    // Its neighbours too, or unfolding them would move the line.
    awaited = number;
    await Promise.all(chunks.slice(Math.max(index - 1, 0), index + 2).map(unfold));
    if (awaited !== number) return;
    awaited = null;
    const line = byId("L" + number);
    if (!line) return;
    selected?.classList.remove("selected");
    (selected = line).classList.add("selected");
    line.scrollIntoView({ block: "nearest" });
    const names = tests?.[line.dataset.tests];
    status.textContent = [remark, "line " + number, names && "reached by " + names.join(", ")].filter(Boolean).join(" · ");
  }

  // The line to move on from: the selected one while it is in view, or else the one before the first in view.
  function position() {
    if (awaited) return awaited;
    const top = Math.max(document.querySelector("header").getBoundingClientRect().bottom, 0);
    const inView = (element) => element.getBoundingClientRect().bottom > top && element.getBoundingClientRect().top < innerHeight;
    if (selected && inView(selected)) return Number(selected.id.slice(1));
    const chunk = chunks.find(inView);
    const first = [...chunk?.querySelectorAll(".l") ?? []].find(inView);
    return first ? Number(first.id.slice(1)) - 0.5 : chunks.indexOf(chunk) * chunkLines;
  }

  function jump(lines, noun, forward) {
    if (!lines) {
      status.textContent = `No ${noun} in this file`;
      return;
    }
    const from = position();
    const index = forward ? Math.max(lines.findIndex((line) => line > from), 0) : lines.findLastIndex((line) => line < from);
    history.replaceState(null, "", "#L" + lines.at(index));
    select(lines.at(index), `${noun} ${(index + lines.length) % lines.length + 1} of ${lines.length}`);
  }

  bind("nj", "next-miss", () => jump(stops.Misses, "miss", true));
  bind("pk", "previous-miss", () => jump(stops.Misses, "miss", false));
  bind("f", "next-finding", () => jump(stops.Findings, "finding", true));
  keys.u = () => byId("up").click();

  const follow = () => /^#L\d+$/.test(location.hash) && select(Number(location.hash.slice(2)));
  addEventListener("hashchange", follow);
  follow();
}

if (byId("source")) setUpSource();
else setUpOverview();
