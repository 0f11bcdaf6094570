// What HTML and htmx leave: the theme, local times, keys and focus.
"use strict";

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];

// This runs before the first paint, so the chosen theme never flashes.
document.documentElement.dataset.theme = localStorage.theme ?? "system";

// Times are written in the one form that Rollback reads back, whatever the browser's language.
function showLocalTimes() {
  const lengths = { day: 10, minute: 16, second: 19 };
  for (const time of all("time[data-unit]")) {
    const moment = new Date(time.dateTime);
    const local = new Date(moment - moment.getTimezoneOffset() * 60000);
    time.textContent = local.toISOString().slice(0, lengths[time.dataset.unit]).replace("T", " ");
  }
}

let shownPanel = null;
let shownPage = location.pathname;

// Focus follows the panel in, and goes back to its line when it closes.
function followPanel() {
  const panel = one("#panel");
  if (panel === shownPanel) return;
  const [before, fact] = [shownPanel?.dataset.fact, panel?.dataset.fact];
  shownPanel = panel;
  for (const line of all(".line[aria-current]")) line.removeAttribute("aria-current");
  const line = one(`#fact-${fact ?? before}`);
  if (!fact) return line?.focus({ preventScroll: true });
  line?.setAttribute("aria-current", "true");
  line?.scrollIntoView({ block: "nearest" });
  if (!panel.contains(document.activeElement)) panel.focus({ preventScroll: true });
}

function settle() {
  if (shownPage !== location.pathname) scrollTo(0, 0);
  shownPage = location.pathname;
  showLocalTimes();
  followPanel();
  for (const choice of all("[name=theme]")) {
    choice.checked = choice.value === document.documentElement.dataset.theme;
  }
  const tab = one(".side [aria-current]");
  if (tab) tab.parentNode.scrollLeft = tab.offsetLeft - (innerWidth - tab.offsetWidth) / 2;
  const urgent = one("[data-focus]");
  urgent?.focus();
  urgent?.removeAttribute("data-focus");
}

let rowInHand = -1;

// When a decided row goes, the focus passes to the row that takes its place.
function noteRow({ detail }) {
  const source = detail.ctx.sourceElement;
  const row = document.activeElement.closest("[data-row]") ?? source.closest("[data-row]");
  rowInHand = source.closest(".queue, .changed") ? Math.max(0, all("[data-row]").indexOf(row)) : -1;
}

function passFocusOn() {
  const rows = all(".queue [data-row], .changed [data-row]");
  if (rowInHand >= 0 && document.activeElement === document.body) {
    (rows[rowInHand] ?? rows.at(-1))?.focus();
  }
}

function moveAmongRows(step) {
  const rows = all("[data-row]");
  const from = document.activeElement.closest("[data-row]") ?? one(".line[aria-current]");
  rows[from ? rows.indexOf(from) + step : 0]?.focus();
}

// A key belongs to a control of the focused row, or else to a visible one outside the rows.
function controlFor(key) {
  const row = document.activeElement.closest("[data-row]");
  const controls = all("[data-key]").filter((control) => control.dataset.key === key);
  return (
    controls.find((control) => row?.contains(control)) ??
    controls.find((control) => !control.closest("[data-row]") && control.offsetParent)
  );
}

function press(control) {
  if (!control.matches("textarea")) return control.click();
  control.closest("details").open = true;
  control.focus();
}

function stepOut(field) {
  const row = field?.closest("[data-row]");
  row ? row.focus() : (one("#close-panel") ?? one("[data-dismiss]"))?.click();
}

function onKey(event) {
  // While an input method composes, Esc and Enter are its own. Safari tells that only by the code.
  if (event.isComposing || event.keyCode === 229) return;
  const field = event.target.closest("input:not([type=checkbox]), textarea, select");
  const held = event.ctrlKey || event.metaKey;
  if (event.key === "Enter" && held && field?.form) {
    field.form.requestSubmit(field.form.querySelector("button"));
  } else if (event.key === "Escape") {
    stepOut(field);
  } else if (field || held || event.altKey) {
    return;
  } else if (event.key === "/") {
    one("#query") ? one("#query").focus() : one("#nav-search")?.click();
  } else if (event.key === "j" || event.key === "k") {
    moveAmongRows(event.key === "j" ? 1 : -1);
  } else if (controlFor(event.key) && !event.repeat) {
    press(controlFor(event.key));
  } else {
    return;
  }
  event.preventDefault();
}

// On a narrow screen the panel covers the page, so a tap beside it closes it and does no more.
function closeCoveringPanel(event) {
  const panel = one("#panel.open");
  if (!panel || getComputedStyle(panel).position !== "fixed") return;
  if (!event.isTrusted || event.target.closest("#panel, #toasts")) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  one("#close-panel").click();
}

function reportLostServer() {
  const toast = Object.assign(document.createElement("div"), { className: "toast bad" });
  toast.textContent = "The server did not answer. Check that it is running, then try again.";
  one("#toasts")?.replaceChildren(toast);
}

addEventListener("DOMContentLoaded", settle);
addEventListener("htmx:after:swap", settle);
addEventListener("htmx:before:swap", noteRow);
addEventListener("htmx:after:swap", passFocusOn);
addEventListener("click", closeCoveringPanel, true);
addEventListener("htmx:error", reportLostServer);
addEventListener("keydown", onKey);
addEventListener("click", (event) => event.target.closest("[data-dismiss]")?.closest(".toast").remove());
addEventListener("change", ({ target }) => {
  if (target.name === "theme") document.documentElement.dataset.theme = localStorage.theme = target.value;
});
