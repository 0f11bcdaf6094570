// What keeps a form honest: one press is one decision, and nothing typed goes without a question.
"use strict";

const SETTLING_MS = 600;

// A field with `data-draft` holds a person's own words. The value names its fact, if it has one.
const isDraft = (field) => field.value !== field.defaultValue || "unsaved" in field.dataset;
const drafts = () => all("[data-draft]").filter(isDraft);

function mayDiscard(fields) {
  if (fields.length && !confirm("Discard what you typed?")) return false;
  for (const field of fields) {
    field.value = field.defaultValue;
    delete field.dataset.unsaved;
  }
  return true;
}

// A typed time is in the browser's zone, whose offset depends on the date.
function addOffset({ detail }) {
  const { form, body } = detail.ctx.request;
  const field = form?.querySelector("[data-moment]");
  if (!field) return;
  const typed = field.type === "date" ? `${field.value} 23:59` : field.value;
  const moment = new Date(typed.trim().replace(" ", "T"));
  body.set("offset", -(isNaN(moment) ? new Date() : moment).getTimezoneOffset());
}

function beforeRequest(event) {
  const { sourceElement, request } = event.detail.ctx;
  if ("poll" in sourceElement.dataset) {
    if (document.activeElement.matches("textarea")) event.preventDefault();
  } else if (request.method === "POST") {
    const question = request.submitter?.dataset.question;
    const facts = request.body.getAll("fact");
    const ended = drafts().filter((field) => field.form !== request.form && facts.includes(field.dataset.draft));
    if ((question && !confirm(question)) || !mayDiscard(ended)) event.preventDefault();
  }
}

let carried = [];

// Drafts and ticks move to the new page. A draft with no place there needs consent.
function beforeSwap(event) {
  const { ctx, tasks } = event.detail;
  const { target, fragment } = tasks[0] ?? {};
  carried = [];
  if (!target) return;
  const freshKey = ctx.response.headers.get("Form-Key");
  if (freshKey && sendAgain(ctx.request, freshKey)) return event.preventDefault();
  const saved = fragment.querySelector(".toast.bad") ? null : ctx.request.form;
  const unsent = (field) => target.contains(field) && field.form !== saved;
  const hasPlace = (field) => fragment.getElementById(field.id);
  const typed = drafts().filter(unsent);
  if (!mayDiscard(typed.filter((field) => !hasPlace(field)))) return event.preventDefault();
  carried = [...typed, ...all("[type=checkbox][id]:checked").filter(unsent)].filter(hasPlace);
}

// After a new sign-in, the page's forms still hold the key of the old one.
function sendAgain({ form, submitter, body }, key) {
  if (body.get("form_key") === key) return false;
  for (const field of all("[name=form_key]")) field.value = key;
  setTimeout(() => form.requestSubmit(submitter));
  return true;
}

let settling;

function afterSwap({ detail }) {
  for (const old of carried) {
    const field = document.getElementById(old.id);
    Object.assign(field, { value: old.value, checked: old.checked });
    if ("unsaved" in old.dataset) field.dataset.unsaved = "";
    field.closest("details")?.setAttribute("open", "");
  }
  if (detail.ctx.response.status >= 400) return;
  if (detail.ctx.select !== "#app") return one(".toast.bad")?.remove();
  // Other buttons now lie under the pointer, and the second half of a double tap must miss them.
  document.body.classList.add("settling");
  clearTimeout(settling);
  settling = setTimeout(() => document.body.classList.remove("settling"), SETTLING_MS);
}

function onClick(event) {
  if (event.detail > 1 && event.target.closest("button")) {
    event.preventDefault();
  } else if (event.target.closest("a[href]:not([hx-get], [target], [href^='#'])")) {
    // Phones do not ask before a page is left, so links ask for themselves.
    const staysOpen = event.ctrlKey || event.metaKey || event.shiftKey;
    if (!staysOpen && !mayDiscard(drafts())) event.preventDefault();
  }
}

addEventListener("htmx:config:request", addOffset);
addEventListener("htmx:before:request", beforeRequest);
addEventListener("htmx:before:swap", beforeSwap);
addEventListener("htmx:after:swap", afterSwap);
addEventListener("click", onClick, true);
addEventListener("beforeunload", (event) => drafts().length && event.preventDefault());
