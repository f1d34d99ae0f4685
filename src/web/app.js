// The shell: shows the view that the address names. A view's code is fetched when first needed.
import { h } from "./lib/dom.js";
import { View } from "./lib/view.js";
import { failure } from "./ui/states.js";
import { toolbar } from "./ui/toolbar.js";
import { hideTooltip } from "./ui/tooltip.js";

// By a path's first part: the view of the collection, then the view of one member.
const ROUTES = new Map([
  ["", ["start"]],
  ["upload", ["upload"]],
  ["corpora", ["corpora", "corpus"]],
  ["models", ["models", "model"]],
  ["monitors", ["start", "monitor"]],
  ["jobs", ["jobs", "job"]],
]);

const main = document.querySelector("main");
let current = null;

async function build(view) {
  const name = (ROUTES.get(view.parts[0]) || [])[view.parts[1] ? 1 : 0];
  if (!name) throw Object.assign(new Error("There is no such page."), { status: 404 });
  return (await import(`./views/${name}.js`)).render(view);
}

function markSection(section) {
  const href = ["corpora", "models", "jobs"].includes(section) ? `#/${section}` : "#/";
  for (const link of document.querySelectorAll(".top nav a")) link.setAttribute("aria-current", link.hash === href);
}

// The old view stays until the new one is ready, so that nothing blinks.
async function show() {
  const first = !current;
  if (current) current.close();
  const view = new View(location.hash);
  current = view;
  main.setAttribute("aria-busy", true);
  const content = await build(view).catch((error) => failure(error, show));
  if (view !== current) return;
  const fromTab = Boolean(document.activeElement.closest(".tabs"));
  hideTooltip();
  main.replaceChildren(h("div.page", content));
  main.setAttribute("aria-busy", false);
  markSection(view.parts[0]);
  document.title = view.title ? `${view.title} · Kindred` : "Kindred";
  const tab = main.querySelector(".tabs [aria-current=true]");
  if (tab) tab.parentNode.scrollLeft = tab.offsetLeft - 64;
  if (!fromTab) scrollTo(0, 0);
  if (!first) ((fromTab && tab) || main).focus({ preventScroll: true });
}

document.getElementById("tools").append(...toolbar(() => current, show));
addEventListener("hashchange", show);
show();
