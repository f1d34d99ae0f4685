// How a file is read: what a dry run understood, and the options that correct it.
import { h } from "../../lib/dom.js";
import { plural } from "../../lib/format.js";
import { field, select } from "../../ui/controls.js";
import { optionFields } from "../../ui/options.js";
import { notice } from "../../ui/states.js";

const ROLES = [
  ["text_field", "Text"],
  ["time_field", "Time"],
  ["id_field", "Id"],
];

/**
 * @param {object} openapi The daemon's own reference, which lists an upload's options.
 * @param {function(string): boolean} isWanted Given an option's name.
 * @returns {{fields: HTMLElement[], read: function(): object}}
 */
export function uploadOptions(openapi, isWanted) {
  const { parameters } = openapi.paths["/v1/corpora/{name}/documents"].post;
  return optionFields(
    parameters
      .map((entry) => (entry.$ref ? openapi.components.parameters[entry.$ref.split("/").pop()] : entry))
      .filter((entry) => entry.in === "query" && isWanted(entry.name))
      .map(({ name, description, schema }) => ({
        ...schema,
        name,
        help: description,
        type: schema.enum ? "choice" : schema.type,
        choices: schema.enum,
      })),
  );
}

/**
 * @param {object} report The reply to a dry run.
 * @param {function(string, string): void} onRole Given an option's name and the column chosen for it.
 * @returns {*}
 */
export function understood(report, onRole) {
  const columns = [
    ...new Set([...ROLES.map(([role]) => report[role]), ...report.fields.map(({ name }) => name)]),
  ].filter(Boolean);
  const roleField = ([role, label]) =>
    field(
      label,
      select([["none", "None"], ...columns], report[role] || "none", (column) => onRole(role, column)),
    );
  const skipped =
    report.skipped > 0 &&
    notice(`${plural(report.skipped, "record")} will be skipped. The first: ${report.errors[0].detail}`);
  return h(
    "div.stack",
    h(
      "p.found",
      h("strong", plural(report.received - report.skipped, "document")),
      ` read as ${report.input.toUpperCase()}`,
      report.sheet && [" from the sheet ", h("b", report.sheet)],
      report.records_field && [" from the list ", h("b", report.records_field)],
      report.files > 0 && ` in ${plural(report.files, "file")} of the archive`,
    ),
    skipped,
    report.warnings.map((warning) => notice(warning)),
    columns.length > 0 && h("div.fields", ROLES.map(roleField)),
    report.fields.length > 0 &&
      h(
        "div.field",
        h("span", "Other columns, kept as fields"),
        h(
          "ul.terms",
          report.fields.map(({ name, type }) => h("li", name, h("small", type))),
        ),
      ),
  );
}
