// Where a monitor sends its events.
import { path, send } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { dotted, moment, plural } from "../../lib/format.js";
import { command } from "../../ui/command.js";
import { button, checkbox, field, iconButton, select } from "../../ui/controls.js";
import { ask, openDialog } from "../../ui/dialog.js";
import { panel } from "../../ui/layout.js";
import { stateBadge } from "../../ui/marks.js";
import { changeMonitor } from "../../ui/monitor-form.js";
import { pageInto } from "../../ui/paging.js";
import { empty, notice, region, toast } from "../../ui/states.js";
import { TITLES } from "./events.js";

const FORMATS = { slack: "Slack", json: "Another service (JSON)" };
const URGENT = ["spike", "negative", "watch", "emerged"];
const TEST_SECONDS = 20;

function showSecret(secret) {
  const advice = "Your service can check with this secret that a message is from Kindred. It is not shown again.";
  const done = button("Done", () => dialog.close(), { kind: "primary" });
  const text = command(secret);
  const content = h("div.stack", h("p", advice), text, h("div.row.end", done));
  const dialog = openDialog("box", "Copy the secret now", content);
  text.focus();
}

function eventChoices(ticked) {
  const boxes = Object.entries(TITLES).map(([type, title]) => checkbox(title, ticked.includes(type), type));
  return {
    element: h("div.pair", { role: "group", "aria-label": "Events to send" }, boxes),
    read: () => boxes.filter(({ control }) => control.checked).map(({ control }) => control.value),
  };
}

function askForEvents(subject, { id, events }) {
  const choices = eventChoices(events.length ? events : URGENT);
  const change = (webhook) => (webhook.id === id ? { ...webhook, events: choices.read() } : webhook);
  const submit = () =>
    changeMonitor(subject.base, (now) => ({ webhooks: now.webhooks.map(change) })).then(subject.refresh);
  const hint = h("p.hint", "With none ticked, the webhook is turned off.");
  return ask({ title: "Events to send", verb: "Save", submit }, choices.element, hint);
}

async function askForWebhook(subject) {
  const format = select(Object.entries(FORMATS));
  const url = h("input", { type: "url", required: true, autocomplete: "off" });
  const choices = eventChoices(URGENT);
  let secret = "";
  const submit = async () => {
    const events = choices.read();
    if (!events.length) throw new Error("Choose at least one kind of event.");
    const webhook = { url: url.value, format: format.value, events };
    const saved = await changeMonitor(subject.base, (now) => ({ webhooks: [...now.webhooks, webhook] }));
    // Slack does not check signatures.
    if (format.value === "json") secret = saved.webhooks[saved.webhooks.length - 1].secret;
  };
  await ask(
    { title: "Send events", verb: "Add", submit },
    field("To", format),
    field("Address", url, "For Slack, the URL of an incoming webhook. Only its host is shown from now on."),
    choices.element,
  );
  if (secret) showSecret(secret);
  await subject.refresh();
}

function deliveryRow({ kind, events, state, created_at: time, attempts, failure, due_at: due }) {
  const retry = state === "pending" && due && ` The next try is at ${moment(due)}.`;
  const end = state === "failed" && kind !== "test" && " Kindred has given up on this message.";
  return h(
    "li",
    h(
      "div",
      h("strong", kind === "test" ? "Test" : plural(events.length, "event")),
      h("p.hint", dotted(moment(time), attempts > 1 && plural(attempts, "attempt"))),
      failure && h("p.hint", failure, retry, end),
    ),
    stateBadge(state),
  );
}

function openDeliveries(view, url) {
  const deliveries = region(async () => {
    const list = h("ul.entries");
    const more = await pageInto(view, `${url}/deliveries`, list, deliveryRow);
    return more ? [list, more] : empty("Nothing sent yet", "Send a test to see that it arrives.");
  });
  openDialog("sheet", "Deliveries", deliveries);
}

function webhookRow(subject, { id, url, format, events, pending, skipped, failure }) {
  const address = subject.base + path`/webhooks/${id}`;
  const test = async () => {
    const { state, failure: why } = await send("POST", `${address}/test?wait=${TEST_SECONDS}`);
    toast({ delivered: "The test arrived.", pending: "The test is on its way." }[state] || `The test failed. ${why}`);
    await subject.refresh();
  };
  const submit = async () => {
    await changeMonitor(subject.base, (now) => ({ webhooks: now.webhooks.filter((other) => other.id !== id) }));
    await subject.refresh();
  };
  const remove = () =>
    ask({ title: "Remove this webhook?", verb: "Remove", danger: true, submit }, h("p", `${url} is sent no more.`));
  const facts = dotted(
    FORMATS[format],
    events.map((type) => TITLES[type]).join(", ") || "Turned off",
    pending && `${plural(pending, "event")} waiting`,
    skipped && `${plural(skipped, "event")} too old to send`,
  );
  return h(
    "li",
    { "data-key": id },
    h("div", h("strong", url), h("p.hint", facts), failure && notice(`The last attempt failed. ${failure}`, "error")),
    h(
      "span.row",
      button("Send a test", test),
      button(events.length ? "Events" : "Turn on", () => askForEvents(subject, { id, events }), { kind: "quiet" }),
      button("Deliveries", () => openDeliveries(subject.view, address), { kind: "quiet" }),
      iconButton("trash", "Remove this webhook", remove),
    ),
  );
}

/**
 * @param {import("../model/subject.js").Subject} subject
 * @returns {import("./alerts.js").Section}
 */
export function webhooks(subject) {
  const list = h("ul.entries");
  const hint = "Each posts events to Slack or to your own service as they happen.";
  const add = button("Add a webhook", () => askForWebhook(subject), { symbol: "plus" });
  return {
    list,
    element: panel({ title: "Webhooks", hint, controls: add }, list),
    rows: () => subject.model.webhooks.map((webhook) => webhookRow(subject, webhook)),
    none: empty("Nobody is told", "Events show only on the overview until you add a webhook."),
  };
}
