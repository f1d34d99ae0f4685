// The shell: shows the view that the address names.
import { h } from "./lib/dom.js";
import { View } from "./lib/view.js";
import { failure } from "./ui/states.js";
import { toolbar } from "./ui/toolbar.js";
import { hideTooltip } from "./ui/tooltip.js";
import { render as corpora } from "./views/corpora.js";
import { render as corpus } from "./views/corpus.js";
import { render as job } from "./views/job.js";
import { render as jobs } from "./views/jobs.js";
import { render as model } from "./views/model.js";
import { render as models } from "./views/models.js";
import { render as monitor } from "./views/monitor.js";
import { render as monitors } from "./views/monitors.js";
import { render as start } from "./views/start.js";
import { render as upload } from "./views/upload.js";

// By a path's first part: the view of the collection, then the view of one member.
const ROUTES = new Map([
  ["", [start]],
  ["upload", [upload]],
  ["corpora", [corpora, corpus]],
  ["models", [models, model]],
  ["monitors", [monitors, monitor]],
  ["jobs", [jobs, job]],
]);

const main = document.querySelector("main");
let current = null;

async function build(view) {
  const render = (ROUTES.get(view.parts[0]) || [])[view.parts[1] ? 1 : 0];
  if (!render) throw Object.assign(new Error("There is no such page."), { status: 404 });
  return render(view);
}

function markSection(section) {
  const href = section === "upload" ? "#/" : `#/${section}`;
  for (const link of document.querySelector(".top nav").querySelectorAll("a"))
    link.setAttribute("aria-current", String(link.hash === href));
}

// The old view stays until the new one is ready, so that nothing blinks.
async function show() {
  const first = !current;
  if (current) current.close();
  const view = new View(location.hash);
  current = view;
  main.setAttribute("aria-busy", "true");
  const content = await build(view).catch((error) => failure(error, show));
  if (view !== current) return;
  const fromTab = Boolean(document.activeElement.closest(".tabs"));
  hideTooltip();
  main.replaceChildren(h("div.page", content));
  main.setAttribute("aria-busy", "false");
  markSection(view.parts[0]);
  document.title = view.title ? `${view.title} · Kindred` : "Kindred";
  /** @type {?HTMLElement} */
  const tab = main.querySelector(".tabs [aria-current=true]");
  if (tab) tab.parentElement.scrollLeft = tab.offsetLeft - 64;
  if (!fromTab) scrollTo(0, 0);
  if (!first) ((fromTab && tab) || main).focus({ preventScroll: true });
}

document.getElementById("tools").append(...toolbar(() => current, show));
addEventListener("hashchange", show);
show();
