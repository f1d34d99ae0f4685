// From a file to a job: a dry run shows what was understood, and one button uploads and clusters.
import { path, request, withQuery } from "../lib/api.js";
import { curlOf } from "../lib/curl.js";
import { fill, h } from "../lib/dom.js";
import { command } from "../ui/command.js";
import { button, field } from "../ui/controls.js";
import { dropZone, takeFile } from "../ui/drop.js";
import { loadEncoders } from "../ui/encoders.js";
import { startJob } from "../ui/job.js";
import { heading, panel } from "../ui/layout.js";
import { modelForm } from "../ui/model-form.js";
import { attempt, notice, region, toast } from "../ui/states.js";
import { changesOf, outcome } from "./upload/outcome.js";
import { understood, uploadOptions } from "./upload/reading.js";

function freshName(file, taken) {
  const stem =
    file.name
      .split(".")[0]
      .replace(/[^\w-]+/g, "-")
      .replace(/^-|-$/g, "")
      .slice(0, 100) || "corpus";
  let name = stem;
  for (let number = 2; taken.has(name); number++) name = `${stem}-${number}`;
  return name;
}

class Upload {
  constructor(view, file, { corpora, catalogue, encoders, openapi }) {
    this.view = view;
    this.file = file;
    this.type = /\.[ct]sv(\.(gz|zst|xz))?$/i.test(file.name) ? "text/csv" : null;
    this.taken = new Set(corpora.items.map(({ name }) => name));
    // Only what the user chose: a guessed id loses no rows, but one that is named may.
    this.roles = {};
    this.reading = uploadOptions(openapi, (name) => !["dry_run", "mode"].includes(name));
    this.mode = uploadOptions(openapi, (name) => name === "mode");
    this.result = h("div.contents");
    this.model = modelForm(catalogue, encoders);
    this.name = h("input", { value: view.query.get("corpus") || freshName(file, this.taken), required: true });
    this.commands = command();
    this.report = region((isLatest) => this.dryRun(isLatest));
  }

  corpusUrl(rest) {
    return path`/v1/corpora/${this.name.value}/` + rest;
  }

  documentsUrl() {
    return withQuery(this.corpusUrl("documents"), { ...this.reading.read(), ...this.mode.read(), ...this.roles });
  }

  post(url, headers) {
    const type = this.type || "application/octet-stream";
    return request(url, {
      method: "POST",
      body: this.file,
      signal: this.view.signal,
      headers: { "Content-Type": type, ...headers },
    });
  }

  showCommands() {
    const calls = [
      { method: "POST", url: this.documentsUrl(), file: this.file.name, type: this.type },
      { method: "POST", url: this.corpusUrl("models"), body: this.model.read() },
    ];
    this.view.calls = new Map(calls.entries());
    this.commands.textContent = calls.map(curlOf).join("\n");
  }

  async dryRun(isLatest) {
    // If the model is refused and the button pressed again, the documents are not stored twice.
    this.idempotencyKey = crypto.getRandomValues(new Uint32Array(4)).join("-");
    this.showCommands();
    fill(this.result);
    const effect = this.mode.read().mode === "update" ? "update documents of" : "be added to";
    const onRole = (role, column) => {
      this.roles[role] = column;
      this.report.reload();
    };
    try {
      const report = await (await this.post(withQuery(this.documentsUrl(), { dry_run: true }))).json();
      const adding =
        this.taken.has(this.name.value) &&
        notice(`These will ${effect} the corpus \`${this.name.value}\`, which exists.`);
      return h("div.stack", understood(report, onRole), adding);
    } catch (error) {
      if (isLatest()) this.roles = {};
      const advice =
        error.code === "corpus_not_found"
          ? "Name the corpus to update, below."
          : "Mend the file, or change how it is read, below.";
      return h("div.stack", notice(error.message, "error"), h("p.hint", `Nothing was stored. ${advice}`));
    }
  }

  async store() {
    const reply = await this.post(this.documentsUrl(), { "Idempotency-Key": this.idempotencyKey });
    this.taken.add(this.name.value);
    return reply.json();
  }

  async storeOnly() {
    const report = await this.store();
    if (changesOf(report)) fill(this.result, outcome(report));
    else location.hash = path`#/corpora/${this.name.value}`;
  }

  async storeAndCluster() {
    const changes = changesOf(await this.store());
    await startJob(this.view, this.corpusUrl("models"), this.model.read());
    if (changes) toast(`Documents: ${changes}`);
  }

  async updateInstead() {
    this.mode.fields[0].querySelector("select").value = "update";
    await this.report.reload();
    await this.storeOnly();
  }

  refuse(error) {
    if (error.name === "AbortError") return;
    const wayOut = button("Update only what the file gives", () => this.updateInstead(), { kind: "primary" });
    fill(this.result, notice(error.message, "error"), error.code === "would_erase" && h("div.row", wayOut));
  }

  form(onDiscard) {
    const refuse = (error) => this.refuse(error);
    const onsubmit = attempt(() => this.storeAndCluster().catch(refuse));
    const storeOnly = () => this.storeOnly().catch(refuse);
    const onchange = this.report.reload;
    const steps = h(
      "div.stack",
      this.report,
      h("div.fields", { onchange }, field("Corpus name", this.name), this.mode.fields),
      h(
        "div",
        h("details", h("summary", "How the file is read"), h("div.fields", { onchange }, this.reading.fields)),
        this.model.element,
      ),
      this.result,
      h(
        "div.row",
        h("button.button.primary.large", "Find clusters"),
        button("Upload only", storeOnly, { kind: "quiet" }),
      ),
    );
    return h(
      "form.stack",
      { onsubmit, onchange: () => this.showCommands() },
      panel({ title: this.file.name, controls: button("Choose another file", onDiscard, { kind: "quiet" }) }, steps),
      h("p.hint", "The same from a terminal:"),
      this.commands,
    );
  }
}

/**
 * @param {import("../lib/view.js").View} view
 * @returns {Promise<*>}
 */
export async function render(view) {
  const [corpora, catalogue, encoders, openapi] = await Promise.all([
    view.get("/v1/corpora", { limit: 10000 }),
    view.get("/v1/algorithms"),
    loadEncoders(view),
    view.get("/openapi.json"),
  ]);
  const body = h("div");
  const show = () => {
    const file = takeFile();
    fill(body, file ? new Upload(view, file, { corpora, catalogue, encoders, openapi }).form(show) : zone);
  };
  const zone = dropZone(view, show);
  show();
  return h(
    "div.narrow",
    heading(view, {
      title: "Upload",
      above: h("a", { href: "#/" }, "Start"),
      facts: "Nothing is stored until you have seen how the file is read.",
    }),
    body,
  );
}
