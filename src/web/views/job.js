import { path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { fullMoment, sentence, wholePercent } from "../lib/format.js";
import { cancelButton, followJob } from "../ui/job.js";
import { heading } from "../ui/layout.js";
import { stateBadge } from "../ui/marks.js";
import { empty, failure, prose } from "../ui/states.js";
import { corpusLink } from "../ui/tables.js";

function outcome(job) {
  const back = h("a.button", { href: path`#/corpora/${job.corpus}` }, "Back to the corpus");
  if (job.state === "failed") return empty("The job failed", prose(job.error.detail), back);
  if (job.state === "cancelled")
    return empty("Cancelled", "Your documents are still there, so you can start again from the corpus.", back);
  const open = job.model && h("a.button.primary", { href: path`#/models/${job.model}` }, "See the clusters");
  return empty("Done", `It finished at ${fullMoment(job.ended_at)}.`, open || back);
}

/**
 * With `follow` in the address, moves on to the model once there is one.
 * @param {import("../lib/view.js").View} view
 * @returns {Promise<*>}
 */
export async function render(view) {
  const job = await view.get(path`/v1/jobs/${view.parts[1]}`);
  const badge = h("span", stateBadge(job.state));
  const stage = h("h3", { role: "status" });
  const bar = h("progress", { max: 1, "aria-label": "Progress" });
  const share = h("p");
  const body = h("div.panel", h("div.empty", stage, bar, share, cancelButton(job)));
  const onProgress = (latest) => {
    fill(badge, stateBadge(latest.state));
    stage.textContent = latest.state === "queued" ? "Waiting for a worker" : sentence(latest.stage || "starting");
    share.textContent = `${wholePercent(latest.progress)} done. It carries on if you leave this page.`;
    bar.value = latest.progress;
  };
  followJob(view, job, onProgress).then(
    (ended) => {
      fill(badge, stateBadge(ended.state));
      fill(body, outcome(ended));
      if (ended.model && view.query.has("follow") && !view.signal.aborted)
        location.replace(path`#/models/${ended.model}`);
    },
    (error) =>
      view.signal.aborted ||
      fill(
        body,
        failure(error, () => location.reload()),
      ),
  );
  return h(
    "div.narrow",
    heading(view, {
      title: `Job ${job.id}`,
      above: h("a", { href: "#/jobs" }, "Jobs"),
      badge,
      facts: [`${sentence(job.kind)} of `, corpusLink(job.corpus), ` · submitted ${fullMoment(job.created_at)}`],
    }),
    body,
  );
}
