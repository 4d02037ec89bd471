// The live or last run, kept up to date by the server's events.

import { events, get, post } from "../parts/api.js";
import { fill, h, set } from "../parts/dom.js";
import { stageGraph, timeline } from "../parts/stages.js";
import { action, card, empty, failure, heading } from "../parts/widgets.js";
import { count, duration, moment, number } from "../parts/words.js";

const RETRY_MS = 2000;
const COMMANDS = { running: ["Pause", "Stop"], paused: ["Resume", "Stop"] };
const MEANINGS = {
  degraded: "It finished, but some items failed.",
  no_data: "There was nothing to read.",
  interrupted: "The same command carries on from here.",
  stopped: "The same command carries on from here.",
};

export async function runs(_, { about, signal }) {
  const [status, controls, progress, problems] = [h("div"), h("div.controls"), h("div"), h("div")];
  const spoken = h("span.tag", { role: "status" });
  let [shownStatus, shownProblems] = [];

  // What one can click or select is redrawn only when it changes.
  function show(run) {
    if (!run) return fill(status, empty("Nothing has run here yet. A build appears as soon as it starts."));
    const { record } = run;
    fill(status, h("p.lead", spoken, summary(record)));
    fill(progress, card("Stages", stageGraph(record, innerWidth - 80)), card("Timeline", timeline(record)));
    if (record.status !== shownStatus) {
      fill(set(spoken, { class: `tag ${record.status}` }), record.status.replace("_", " "));
      fill(controls, about.edit && COMMANDS[record.status]?.map(command));
    }
    const now = [record.started, run.errors, run.skipped, record.warnings.length].join();
    if (now !== shownProblems) fill(problems, lists(run));
    [shownStatus, shownProblems] = [record.status, now];
  }

  show(await get("run"));
  follow(signal, show, (error) => fill(status, failure(error)));
  return [heading("Runs"), status, controls, progress, problems];
}

async function follow(signal, show, complain) {
  while (!signal.aborted) {
    try {
      for await (const run of events("events", signal)) show(run);
    } catch (error) {
      complain(error);
    }
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}

const command = (label) => action(label, () => post("steer", { command: label.toLowerCase() }));

function summary({ pipeline, started, seconds, status, reason }) {
  const when = started
    ? `The pipeline “${pipeline}” started ${moment(started)}, and has run for ${duration(seconds)}.`
    : "";
  return h(
    "span",
    [COMMANDS[status] ? when : when.replace("has run", "ran"), reason, MEANINGS[status]]
      .filter(Boolean)
      .join(" "),
  );
}

function lists({ record, errors, skipped }) {
  const row = (item, stage, cause) =>
    h("li.row", h("span", h("b", item), h("span.below", cause)), h("span.quiet", stage));
  const list = (title, rows, total) =>
    total > 0 &&
    card(
      title,
      h("ul.rows.problems", rows),
      total > rows.length &&
        h("p.quiet", `And ${number(total - rows.length)} more, which the workspace's stats.json lists.`),
    );
  return [
    list(
      count(errors, "failure"),
      record.errors.map((e) => row(e.item ?? "The whole stage", e.stage, e.error)),
      errors,
    ),
    list(
      `${number(skipped)} skipped`,
      record.skipped.map((s) => row(s.item, s.stage, s.reason)),
      skipped,
    ),
    list(
      "Warnings",
      record.warnings.map((warning) => h("li.row", warning)),
      record.warnings.length,
    ),
  ];
}
