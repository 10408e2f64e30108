// The panel beside the heat map: one cluster, and one of its cells.
import { worstFirst } from "../../../core/health.ts";
import type { Standing } from "../../../core/verdict.ts";
import { counted, inWords } from "../../../core/words.ts";
import type { Matrix, Row } from "../data.ts";
import { causeList, causeView, facts, messageView } from "./causes.ts";
import { badge, type Child, el, mark, paged } from "./dom.ts";
import { extrasOf } from "./extras.ts";
import type { Scene } from "./scene.ts";

/** The cell, or why it is unknown whether there should be one. Undefined where the column does not target the row. */
export function standingAt({ columns }: Matrix, row: Row, column: number): Standing | undefined {
  const cell = row.cells.find((other) => other.column === column);
  const message = row.isUnread ? row.standing.message : columns[column]?.problem;
  return cell ?? (message === undefined ? undefined : { health: "unknown", state: "Unknown", message });
}

export function readyCells({ cells }: Row): number {
  return cells.filter(({ health }) => health === "ready").length;
}

function countLabel(name: string): string {
  return name === "desiredReady" ? "desired" : inWords(name);
}

/** Resources can all be ready under a delivery that is not, since they are counted as they were last applied. */
function resourcesView(row: Row, noun: string): Child[] {
  const sums = new Map<string, number>();
  for (const [name, count] of row.cells.flatMap(({ resources }) => resources)) {
    sums.set(name, (sums.get(name) ?? 0) + count);
  }
  if (sums.size === 0 || row.isUnread) return [];
  const unseen = row.cells.filter(
    ({ health, resources }) => health !== "ready" && resources.every(([name]) => /^(desiredReady|ready)$/.test(name)),
  );
  const states = [...new Set(unseen.map(({ state }) => state))].join(", ");
  return [
    el("h4", "", "Resources, as last applied"),
    el(
      "dl",
      "",
      ...[...sums].map(([name, count]) => el("div", "", el("dt", "", countLabel(name)), el("dd", "", `${count}`))),
    ),
    states &&
      el(
        "p",
        "hint",
        `These counts do not show the trouble of ${counted(unseen.length, noun)} (${states}): they cover only what the agent has applied before.`,
      ),
  ];
}

export function clusterView(
  matrix: Matrix,
  row: Row,
  column: number | undefined,
  columnName: (column: number) => string,
  scene: Scene,
): Child[] {
  const { id, standing, labels, cells, isUnread } = row;
  const name = scene.clusterNames.get(id) ?? id;
  const picked = column === undefined ? undefined : standingAt(matrix, row, column);
  const others = cells.filter((cell) => cell.column !== column && cell.health !== "ready");
  return [
    el("h3", "line", mark(standing.health), el("b", "whole", name), badge(standing), ...facts(standing, scene)),
    el(
      "p",
      "hint",
      name !== id && el("span", "whole", id),
      !isUnread && `${name === id ? "" : " · "}${readyCells(row)} of ${counted(cells.length, matrix.noun)} ready`,
    ),
    messageView(standing.message),
    causeList(standing.causes ?? [], scene),
    column !== undefined && el("h4", "", `Selected ${matrix.noun}`),
    column !== undefined &&
      (picked
        ? causeView({ ...picked, subject: columnName(column) }, scene)
        : `${columnName(column)} does not target this cluster.`),
    others.length > 0 && el("h4", "", "Also not ready here"),
    causeList(worstFirst(others.map((cell) => ({ ...cell, subject: columnName(cell.column) }))), scene),
    ...resourcesView(row, matrix.noun),
    labels.length > 0 && el("h4", "", "Labels"),
    paged(labels, 6, (label) => el("span", "chip", label), "chips"),
    el("div", "extras", ...extrasOf(row, scene)),
  ];
}
