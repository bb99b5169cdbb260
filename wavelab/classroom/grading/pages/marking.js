// Save each entry as it is typed, and move from answer to answer by keyboard.
// Until the server has an entry, the browser keeps it as a draft and goes on sending it.
const DRAFT = "wavelab-draft-";
const drafts = () => Object.keys(localStorage).filter((name) => name.startsWith(DRAFT));
const keepDraft = (key, entry) => localStorage.setItem(DRAFT + key, JSON.stringify(entry));
const elsewhere = new Set(); // the keys of drafts that belong to another class, and wait for it
const fields = [...document.querySelectorAll("input[name=points]")];
let sending = Promise.resolve();

function keep(section) {
  const points = section.querySelector("input");
  const comment = section.querySelector("textarea").value;
  keepDraft(section.id, { points: points.value, comment, seen: points.dataset.seen });
  say(section, "Saving…");
  sendDrafts();
}

function sendDrafts() {
  sending = sending.then(async () => {
    for (const name of drafts()) await send(name.slice(DRAFT.length));
  });
  return sending;
}

async function send(key) {
  const section = document.getElementById(key);
  const draft = localStorage.getItem(DRAFT + key);
  if (draft === null || (elsewhere.has(key) && !section)) return;
  let response, reply;
  try {
    const headers = { "X-XSRFToken": document.querySelector("[name=_xsrf]").value };
    response = await fetch(`entries/${key}`, { method: "PUT", headers, body: draft });
    reply = await response.json();
  } catch {
    return say(section, "Not saved yet: the server has stopped. Run wavelab review again.", true);
  }
  if (response.status === 410) elsewhere.add(key);
  if (!response.ok) return say(section, `Not saved yet: ${reply.message}`, true);
  if (section) section.querySelector("input").dataset.seen = reply.seen;
  const newer = localStorage.getItem(DRAFT + key);
  if (newer !== draft) return newer && keepDraft(key, { ...JSON.parse(newer), seen: reply.seen });
  localStorage.removeItem(DRAFT + key);
  document.getElementById("done").textContent = document.getElementById("bar").value = reply.done;
  if (!section) return;
  section.dataset.state = reply.pending ? "pending" : "marked";
  section.querySelector("h2 small").textContent = reply.mark;
  const marked = document.querySelectorAll("section[data-state=marked]");
  document.getElementById("done-here").textContent = marked.length;
  say(section, reply.fault || "Saved.", Boolean(reply.fault));
}

function say(section, text, isFault = false) {
  const state = section?.querySelector(".state");
  if (!state) return;
  state.textContent = text;
  state.classList.toggle("fault", isFault);
}

function visit(field) {
  field.focus({ preventScroll: true });
  field.select();
  field.closest("section").scrollIntoView();
}

// Stay at an answer whose points were refused. Otherwise go on, to the next question at the end.
async function advance(section, position) {
  const points = fields[position];
  const value = Number(points.value.replace(",", "."));
  if (!(value >= 0 && value <= Number(points.dataset.most))) return visit(points);
  if (fields[position + 1]) return visit(fields[position + 1]);
  await sendDrafts();
  if (!localStorage.getItem(DRAFT + section.id)) document.getElementById("onward").click();
}

fields.forEach((points, position) => {
  const section = points.closest("section");
  const draft = JSON.parse(localStorage.getItem(DRAFT + section.id));
  if (draft) {
    points.value = draft.points;
    section.querySelector("textarea").value = draft.comment;
  }
  section.addEventListener("input", () => keep(section));
  section.querySelector(".entry").addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const scroll = { PageUp: -0.8, PageDown: 0.8 }[event.key];
    if (event.isComposing) return;
    if (event.key === "Enter" && !event.shiftKey) advance(section, position);
    else if (step && event.target === points) visit(fields[position + step] ?? points);
    else if (scroll) scrollBy(0, scroll * innerHeight);
    else return;
    event.preventDefault();
  });
});

for (const form of document.forms) {
  form.addEventListener("submit", async (event) => {
    if (form.dataset.ready) return;
    event.preventDefault();
    await sendDrafts();
    form.dataset.ready = "yes";
    setTimeout(() => form.requestSubmit(event.submitter));
  });
}

const linked = document.getElementById(location.hash.slice(1));
const start = (linked ?? document.querySelector("section[data-state=pending]"))?.querySelector("input");
if (fields.length) visit(start ?? fields[0]);
sendDrafts();
setInterval(sendDrafts, 2000);
