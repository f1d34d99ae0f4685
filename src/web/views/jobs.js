import { path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { figure, fullMoment, sentence, wholePercent } from "../lib/format.js";
import { watch } from "../lib/live.js";
import { deleteButton } from "../ui/delete.js";
import { cancelButton, isActive } from "../ui/job.js";
import { csvButton, heading } from "../ui/layout.js";
import { stateBadge } from "../ui/marks.js";
import { PAGE, pagedTable } from "../ui/paging.js";
import { empty, notice, prose, region } from "../ui/states.js";
import { corpusLink, uploadLink } from "../ui/tables.js";

function outcomeOf(job) {
  if (job.state === "running") return `${sentence(job.stage || "starting")}, ${wholePercent(job.progress)}`;
  if (job.error) return prose(job.error.detail);
  return job.model && h("a", { href: path`#/models/${job.model}` }, `Model ${job.model}`);
}

function durationOf({ started_at: start, ended_at: end }) {
  return start && end && `${figure((Date.parse(end) - Date.parse(start)) / 1000)} s`;
}

/**
 * @param {import("../lib/view.js").View} view
 * @returns {*}
 */
export function render(view) {
  const actionOf = (job) =>
    isActive(job) ? cancelButton(job) : deleteButton("job", job.id, path`/v1/jobs/${job.id}`, table.reload);
  const table = region(() =>
    pagedTable(
      view,
      "/v1/jobs",
      [
        { title: "Job", cell: ({ id, kind }) => h("a", { href: path`#/jobs/${id}` }, `${id} · ${kind}`) },
        { title: "Corpus", cell: ({ corpus }) => corpusLink(corpus) },
        { title: "State", cell: ({ state }) => stateBadge(state) },
        { title: "Outcome", kind: "text", cell: outcomeOf },
        { title: "Took", kind: "number", cell: durationOf },
        { title: "Submitted", cell: (job) => fullMoment(job.created_at) },
        { title: "", kind: "actions", cell: actionOf },
      ],
      empty("No jobs yet", "Clustering runs as a job. Upload a file to start one.", uploadLink()),
    ),
  );
  const trouble = h("div.contents");
  // Someone who has paged on, or is tabbing through the table, keeps their place.
  const refresh = async () =>
    table.querySelectorAll("tbody tr").length > PAGE || table.querySelector(":focus-visible") || table.reload();
  watch(view, `/v1/jobs?limit=${PAGE}`, refresh, (error) => fill(trouble, error && notice(error.message, "error")));
  return [
    heading(view, {
      title: "Jobs",
      facts: "Work in progress and done, newest first.",
      actions: [csvButton("jobs", () => "/v1/jobs")],
    }),
    trouble,
    h("div.panel.steady", table),
  ];
}
