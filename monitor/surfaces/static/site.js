// Charts, the theme switch, and filters that apply as you type. The pages work without any of it.
"use strict";

const root = document.documentElement;
const { plotly: plotlyAddress, mapStyles } = document.currentScript.dataset;
const systemDark = matchMedia("(prefers-color-scheme: dark)");
const charts = () => document.querySelectorAll("[data-figure]");
const partsAsServed = new Map([...document.querySelectorAll("[data-part]")].map((part) => [part.id, part.outerHTML]));

// On a phone, the picker and the long sections start closed, unless the reader was sent to one.
if (matchMedia("(max-width: 760px)").matches) {
  if (!document.querySelector("[role=alert]")) document.querySelector(".picker")?.removeAttribute("open");
  for (const fold of document.querySelectorAll(".fold")) fold.open = location.hash === `#${fold.id}`;
}

function colour(variable) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = variable;
  const value = getComputedStyle(probe).color;
  probe.remove();
  return value;
}

// Being async, a chart that fails does not stop the next.
async function draw(chart) {
  const { data, layout } = JSON.parse(chart.dataset.figure, (key, value) =>
    key.endsWith("color") ? colour(value) : value,
  );
  // On a touch screen a drag has to scroll the page.
  const fixedrange = matchMedia("(pointer: coarse)").matches;
  const line = colour("var(--line)");
  const axis = { gridcolor: line, linecolor: line, zeroline: false, automargin: true, fixedrange };
  const font = { family: getComputedStyle(chart).fontFamily, size: chart.clientWidth < 500 ? 11 : 12, color: colour("var(--muted)") };
  const themed = {
    font,
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    margin: { l: 62, r: 20, t: 24, b: layout.xaxis.title ? 62 : 40 },
    showlegend: true,
    legend: { orientation: "h", x: 0, y: 1.07, yanchor: "bottom", traceorder: "normal" },
    hoverlabel: { bgcolor: colour("var(--surface)"), font: { ...font, color: colour("var(--text)") }, namelength: 40 },
    ...layout,
    xaxis: { ...axis, showgrid: false, ticks: "outside", tickcolor: line, ...layout.xaxis },
    yaxis: { ...axis, ...layout.yaxis },
  };
  await Plotly.react(chart, data, themed, { responsive: true, displayModeBar: false });
}

let isPlotlyRequested = false;

// Plotly is large, so it is loaded with a page's first chart.
function drawCharts() {
  if (window.Plotly) charts().forEach(draw);
  if (isPlotlyRequested || !charts().length) return;
  isPlotlyRequested = true;
  for (const id of mapStyles.split(" ")) document.head.append(Object.assign(document.createElement("meta"), { id }));
  const script = Object.assign(document.createElement("script"), { src: plotlyAddress });
  script.onload = drawCharts;
  script.onerror = () => charts().forEach((chart) => (chart.textContent = "The chart could not be loaded."));
  document.head.append(script);
}

const themeSwitch = document.getElementById("theme");
const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : systemDark.matches);

function applyTheme() {
  themeSwitch.hidden = false;
  themeSwitch.textContent = isDark() ? "Light" : "Dark";
  themeSwitch.ariaLabel = `${themeSwitch.textContent} theme`;
  drawCharts();
}

themeSwitch.addEventListener("click", () => {
  root.dataset.theme = isDark() ? "light" : "dark";
  applyTheme();
  try {
    localStorage.theme = root.dataset.theme;
  } catch {
    // Storage is blocked; the choice lasts for this page.
  }
});
systemDark.addEventListener("change", applyTheme);
applyTheme();

async function fetchPage(address) {
  // `origin` leaves out a password that was typed into the address, which fetch would refuse.
  const reply = await fetch(location.origin + address.pathname + address.search);
  if (!reply.ok) throw new Error(reply.statusText);
  return new DOMParser().parseFromString(await reply.text(), "text/html");
}

// A table that is too wide for a small screen becomes a list, with each column's title beside its value.
function fitTables() {
  const boxes = [...document.querySelectorAll(".scroll")];
  for (const box of boxes) box.classList.remove("stacked");
  if (root.clientWidth > 900) return;
  for (const box of boxes.filter((box) => box.scrollWidth > box.clientWidth)) {
    const [head, ...rows] = box.querySelector("table").rows;
    const titles = [...head.cells].map((cell) => cell.innerText.split("\n")[0]);
    for (const cell of rows.flatMap((row) => [...row.cells])) {
      cell.dataset.title = titles[cell.cellIndex];
      cell.classList.toggle("blank", cell.textContent.trim() === "–");
    }
    box.classList.add("stacked");
  }
}

let fittedWidth;
new ResizeObserver(() => {
  if (fittedWidth !== root.clientWidth) requestAnimationFrame(fitTables);
  fittedWidth = root.clientWidth;
}).observe(root);
document.addEventListener("toggle", fitTables, true);
fitTables();

function replaceParts(page) {
  for (const part of page.querySelectorAll("[data-part]")) {
    if (partsAsServed.get(part.id) === part.outerHTML) continue;
    partsAsServed.set(part.id, part.outerHTML);
    document.getElementById(part.id).replaceWith(part);
    includeWhenSeen(part);
  }
  fitTables();
}

// What the reader has chosen since the last reply. The page's links and hidden fields do not hold it yet.
const unanswered = new Map();

// Takes these names' values as chosen, and adds the earlier choices that still await their reply.
function choose(parameters, names) {
  for (const name of names) unanswered.set(name, parameters.get(name));
  for (const [name, value] of unanswered) {
    if (value === null) parameters.delete(name);
    else parameters.set(name, value);
  }
}

let newestSwap;
let shownQuery = location.search;

// Replaces the marked parts with those of another address. If that fails, goes there to show why.
async function swap(address, pause = 0) {
  newestSwap = address;
  await new Promise((resume) => setTimeout(resume, pause));
  if (address !== newestSwap) return;
  const results = document.getElementById("results");
  results.ariaBusy = "true";
  try {
    const page = await fetchPage(address);
    if (address !== newestSwap) return;
    const focused = document.activeElement.id;
    replaceParts(page);
    unanswered.clear();
    results.ariaBusy = "false";
    if (focused) document.getElementById(focused)?.focus();
    history.replaceState(null, "", address);
    shownQuery = location.search;
  } catch {
    if (address === newestSwap) location.assign(address);
  }
}

// The demo plays forward, and its overview follows, unless the reader is busy in it.
if (document.querySelector("[data-playing]")) {
  setInterval(async () => {
    const address = location.href;
    const page = await fetchPage(location).catch(() => null);
    if (page && address === location.href && !document.activeElement.closest("[data-part]")) replaceParts(page);
  }, 3000);
}

// A form, or one field of a form, that applies without its button.
for (const live of document.querySelectorAll("[data-live]")) {
  const form = live.closest("form");
  const names = [...form.querySelectorAll("select, input:not([type=hidden])")].map((field) => field.name);
  // This runs for its button too.
  form.addEventListener("formdata", ({ formData }) => choose(formData, names));
  live.addEventListener("input", () => {
    const address = new URL(form.action);
    address.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    swap(address, 150);
  });
}

// `data-swap` names the parameters that the link changes.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-swap]");
  if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    const address = new URL(link.href);
    choose(address.searchParams, link.dataset.swap.split(" "));
    swap(address);
  }
});

// Some answers take seconds, and the page should show that one is on its way.
const main = document.querySelector("main");
document.addEventListener("submit", ({ target }) => {
  // A form that only leads to a place on this page may load nothing.
  if (!target.getAttribute("action")) main.ariaBusy = "true";
});

// Back can bring the page as it was left: with a later choice in its fields, or with another address's parts.
let isEdited = false;
document.addEventListener("input", ({ target }) => (isEdited ||= target.form?.method === "get"));
for (const arrival of ["pageshow", "popstate"]) {
  addEventListener(arrival, ({ persisted }) => {
    main.ariaBusy = "false";
    if ((persisted && isEdited) || location.search !== shownQuery) location.reload();
  });
}

const whenSeen = new IntersectionObserver(async (entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    whenSeen.unobserve(target);
    const address = new URL(target.dataset.include, location.href);
    target.ariaBusy = "true";
    try {
      target.replaceChildren((await fetchPage(address)).querySelector(address.hash));
      if (target.querySelector("[data-figure]")) drawCharts();
    } catch {
      // Its link stays.
    }
    target.ariaBusy = "false";
  }
});
const includeWhenSeen = (within) => within.querySelectorAll("[data-include]").forEach((part) => whenSeen.observe(part));
includeWhenSeen(document);
