import { HEALTHS, type Health, worstFirst } from "../../../core/health.ts";
import type { Row } from "../data.ts";
import { clusterView, readyCells, standingAt } from "./cluster.ts";
import { el, mark } from "./dom.ts";
import { createGrid, type Position, type Sheet } from "./grid.ts";
import { overview } from "./overview.ts";
import type { Scene } from "./scene.ts";
import type { NarrowedMatrix } from "./search.ts";
import { recordView, UNPICKED, type View } from "./view.ts";
import { shortener } from "./words.ts";

/** Up to this many rows, the grid is its own overview. */
const FEW_ROWS = 20;

function legend(rows: readonly Row[]): HTMLElement {
  const standings = [...new Set(rows.flatMap(({ standing, cells }) => [standing, ...cells]))];
  const statesOf = (health: Health): string =>
    [...new Set(standings.flatMap((one) => (one.health === health ? one.state : [])))].join(", ");
  const keys = HEALTHS.filter(statesOf).map((health) => el("span", "", mark(health), statesOf(health)));
  return el("div", "legend", ...keys, el("span", "hint", "Pick a cell, or use the arrow keys"));
}

/** The count, unless it would look well beside a cluster that is not. */
function noteOf(row: Row): string {
  const { standing, cells, isUnread } = row;
  const ready = readyCells(row);
  return isUnread || (standing.health !== "ready" && ready === cells.length)
    ? standing.state
    : `${ready}/${cells.length}`;
}

export function heatMap(matrix: NarrowedMatrix, scene: Scene, view: View): HTMLElement {
  const { rows, columns, shown } = matrix;
  const rowAt = (index: number): Row => rows[index] as Row;
  const shorten = shortener(columns.map(({ id }) => id));
  const columnName = (column: number): string => shorten(columns[column]?.id ?? "");
  const sheet: Sheet = {
    rows: rows.length,
    headings: shown.map(columnName),
    label(index) {
      const row = rowAt(index);
      return { health: row.standing.health, name: scene.clusterNames.get(row.id) ?? row.id, note: noteOf(row) };
    },
    standing: ({ row, column }) => standingAt(matrix, rowAt(row), shown[column] ?? -1),
  };
  const panel = el("aside", { "aria-live": "polite", "aria-label": `Selected among ${matrix.title}`, tabindex: "0" });
  const show = ({ row, column }: Position): void => {
    grid.select({ row, column });
    panel.replaceChildren(el("div", "", ...clusterView(matrix, rowAt(row), shown[column], columnName, scene)));
  };
  const pick = (position: Position, by: "pointer" | "keys"): void => {
    show(position);
    const column = columns[shown[position.column] ?? -1]?.id ?? "";
    recordView({ ...UNPICKED, cluster: rowAt(position.row).id, column }, by === "keys" ? by : undefined);
    if (by === "pointer") panel.scrollIntoView({ block: "nearest" });
  };
  const positions = new Map(shown.map((column, at) => [column, at]));
  const worstIn = (row: number): Position => {
    const [worst] = worstFirst(rowAt(row).cells.filter(({ column }) => positions.has(column)));
    return { row, column: positions.get(worst?.column ?? -1) ?? 0 };
  };
  const grid = createGrid(sheet, pick, worstIn);

  const row = rows.findIndex(({ id }) => id === view.cluster);
  const column = shown.findIndex((index) => columns[index]?.id === view.column);
  // Selecting scrolls the grid, which needs it to be laid out.
  queueMicrotask(() => {
    show(row >= 0 && column >= 0 ? { row, column } : worstIn(Math.max(0, row)));
    // Another cluster's details would pass for those that the link was to.
    if (view.cluster && !scene.clusterNames.has(view.cluster)) {
      panel.replaceChildren(el("p", "hint", `${view.cluster} is not here. Pick another cluster.`));
    }
  });
  return el(
    "div",
    row >= 0 ? "card heatmap picked" : "card heatmap",
    legend(rows),
    rows.length > FEW_ROWS && overview(rows, (index) => pick(worstIn(index), "pointer")),
    el("div", "split", grid.element, panel),
  );
}
