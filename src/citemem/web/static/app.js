// What HTML and htmx leave: the theme, local times, keys, focus and an unsaved draft.
"use strict";

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];

// This runs before the first paint, so the chosen theme never flashes.
document.documentElement.dataset.theme = localStorage.theme ?? "system";

function showLocalTimes() {
  const thisYear = new Date().getFullYear();
  for (const time of all("time:not([data-local])")) {
    const moment = new Date(time.dateTime);
    const rest =
      moment.getFullYear() === thisYear ? { hour: "2-digit", minute: "2-digit" } : { year: "numeric" };
    time.textContent = moment.toLocaleString([], { day: "numeric", month: "short", ...rest });
    time.dataset.local = "";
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

function moveAmongLines(step) {
  const lines = all(".line");
  const from = document.activeElement.closest(".line") ?? one(".line[aria-current]");
  lines[from ? lines.indexOf(from) + step : 0]?.focus();
}

function onKey(event) {
  const field = event.target.closest("input, textarea, select");
  const held = event.ctrlKey || event.metaKey;
  if (event.key === "Enter" && held && field?.form) {
    field.form.requestSubmit(field.form.querySelector("button"));
  } else if (event.key === "Escape") {
    (one("#close-panel") ?? one("[data-dismiss]"))?.click();
  } else if (field || held || event.altKey) {
    return;
  } else if (event.key === "/") {
    one("#query") ? one("#query").focus() : one("#nav-search")?.click();
  } else if (event.key === "j" || event.key === "k") {
    moveAmongLines(event.key === "j" ? 1 : -1);
  } else {
    return;
  }
  event.preventDefault();
}

function reportLostServer() {
  const toast = Object.assign(document.createElement("div"), { className: "toast bad" });
  toast.textContent = "The server did not answer. Check that it is running, then try again.";
  one("#toasts")?.replaceChildren(toast);
}

addEventListener("DOMContentLoaded", settle);
addEventListener("htmx:after:swap", settle);
addEventListener("htmx:error", reportLostServer);
addEventListener("keydown", onKey);
addEventListener("click", (event) => event.target.closest("[data-dismiss]")?.closest(".toast").remove());
addEventListener("change", ({ target }) => {
  if (target.name === "theme") document.documentElement.dataset.theme = localStorage.theme = target.value;
});
addEventListener("beforeunload", (event) => {
  const draft = one("[data-draft]");
  if (draft && (draft.dataset.draft || draft.value !== draft.defaultValue)) event.preventDefault();
});
