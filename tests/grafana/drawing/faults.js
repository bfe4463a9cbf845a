// What a reader would find wrong with a drawn panel.
import { colorManipulator as colours } from "@grafana/data";

const LEAST_CONTRAST = 4.5;
const LONGEST_UNBREAKABLE = 32; // Letters of a bar's name, or of an address in a cell.
const RAW_HEADING = /^(Value( #.*)?|Time|[a-z_]+)$/;

function* ancestors(element) {
  for (; element; element = element.parentElement) yield element;
}

function contrast(element) {
  const parts = (colour) => [...colours.decomposeColor(colour).values, 1].slice(0, 4);
  const over = (below, [red, green, blue, alpha]) => [red, green, blue].map((one, at) => alpha * one + (1 - alpha) * below[at]);
  const layers = [...ancestors(element)].reverse().map((one) => parts(getComputedStyle(one).backgroundColor));
  const ground = layers.reduce(over, [255, 255, 255]);
  const ink = over(ground, parts(getComputedStyle(element).color));
  return colours.getContrastRatio(`rgb(${ink})`, `rgb(${ground})`);
}

// Whether some box hides a part of the text that scrolling down would not show.
function isCut(text) {
  const range = new Range();
  range.selectNodeContents(text);
  const own = range.getBoundingClientRect();
  const cell = text.parentElement.closest("[role=gridcell]")?.getBoundingClientRect();
  if (cell && own.height > cell.height) return true;
  let scrolls = false;
  return [...ancestors(text.parentElement)].some((element) => {
    const { overflowX, overflowY } = getComputedStyle(element);
    const box = element.getBoundingClientRect();
    scrolls ||= ["auto", "scroll"].includes(overflowY);
    const isTooWide = own.right > box.right + 1 || own.left < box.left - 1;
    return overflowX !== "visible" && (isTooWide || (!scrolls && own.bottom > box.bottom + 3));
  });
}

export function faultsIn(element, panel, isEmpty) {
  const faults = [];
  if (isEmpty && !/^(?!No data$).*[a-z]/.test(panel.fieldConfig.defaults.noValue ?? "")) faults.push("is empty and does not say why");
  for (const heading of element.querySelectorAll("[role=columnheader]")) {
    if (RAW_HEADING.test(heading.innerText)) faults.push(`has the raw heading ${heading.innerText}`);
  }
  for (const box of element.querySelectorAll("*")) {
    if (!["auto", "scroll"].includes(getComputedStyle(box).overflowX)) continue;
    if (box.scrollWidth > box.clientWidth + 1) faults.push("scrolls sideways");
    // A table with no headings is a sentence.
    if (panel.options.showHeader === false && box.scrollHeight > box.clientHeight + 1) faults.push("hides lines");
  }
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = texts.currentNode;
    if (!text.data.trim() || !text.parentElement.checkVisibility({ opacityProperty: true })) continue;
    const unbreakable = panel.type === "bargauge" ? [text.data] : text.data.split(/[\s-]/);
    const mayBeShortened = unbreakable.some((part) => part.length > LONGEST_UNBREAKABLE);
    if (isCut(text) && !mayBeShortened) faults.push(`cuts ${text.data}`);
    if (contrast(text.parentElement) < LEAST_CONTRAST) faults.push(`is too faint in ${text.data}`);
  }
  return [...new Set(faults)];
}
