import { counted, HEALTHS, type Health, worstFirst } from "../../inspect/assessment.ts";
import type { Matrix, Row } from "../data.ts";
import { type Child, causeView, el, mark, paged } from "./dom.ts";
import type { View } from "./filter.ts";
import { createGrid, type Position } from "./grid.ts";

/** Up to this many rows, the grid is its own overview. */
const FEW_ROWS = 20;
const OVERVIEW = { width: 1200, height: 60 };

/** Every cluster at once, side by side. A bad cell is painted last, so it shows however small it is. */
function overview(matrix: Matrix, { rows, columns }: View, jump: (position: Position) => void): HTMLElement {
  const canvas = Object.assign(el("canvas", { "aria-hidden": "true", title: "Click to go to a cluster" }), OVERVIEW);
  const [width, height] = [OVERVIEW.width / rows.length, OVERVIEW.height / columns.length];
  const places = new Map(columns.map((bundle, column) => [bundle, column]));
  const paint = (): void => {
    const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
    for (const health of HEALTHS.toReversed()) {
      pen.fillStyle = getComputedStyle(document.documentElement).getPropertyValue(`--${health}-fill`);
      rows.forEach(({ cells }, row) => {
        for (const [bundle, outcome] of cells) {
          const column = places.get(bundle);
          if (column === undefined || matrix.outcomes[outcome]?.health !== health) continue;
          pen.fillRect(Math.floor(row * width), Math.floor(column * height), Math.ceil(width), Math.ceil(height));
        }
      });
    }
  };
  paint();
  canvas.addEventListener("repaint", paint);
  canvas.addEventListener("click", ({ offsetX, offsetY }) =>
    jump({
      row: Math.floor((offsetX / canvas.clientWidth) * rows.length),
      column: Math.floor((offsetY / canvas.clientHeight) * columns.length),
    }),
  );
  return canvas;
}

function clusterDetail(matrix: Matrix, row: Row, selectedBundle: number | undefined): Child[] {
  const causes = row.cells.flatMap(([bundle, index]) => {
    const outcome = matrix.outcomes[index];
    return outcome ? { ...outcome, subject: matrix.bundles[bundle] ?? "", selected: bundle === selectedBundle } : [];
  });
  const others = worstFirst(causes.filter(({ selected, health }) => !selected && health !== "ready"));
  const selected = causes.find((cause) => cause.selected);
  const counts = Object.entries(row.resources).filter(([name, count]) => count > 0 || name === "ready");
  return [
    el("h3", "line", mark(row.health), row.name, row.stale && el("span", "stale", "stored status disagrees")),
    row.note && el("p", "message", row.note),
    el("h4", "", "Resources"),
    el("dl", "", ...counts.map(([name, count]) => el("div", "", el("dt", "", name), el("dd", "", `${count}`)))),
    selectedBundle !== undefined && el("h4", "", "Selected bundle"),
    selected && causeView(selected),
    selectedBundle !== undefined && !selected && `${matrix.bundles[selectedBundle]} does not target this cluster.`,
    others.length > 0 && el("h4", "", "Also not ready here"),
    paged(others, 10, causeView),
  ];
}

function legend({ outcomes }: Matrix): HTMLElement {
  const statesOf = (health: Health): string =>
    [...new Set(outcomes.filter((outcome) => outcome.health === health).map(({ state }) => state))].join(", ");
  const keys = HEALTHS.filter(statesOf).map((health) => el("span", "", mark(health), statesOf(health)));
  return el("div", "legend", ...keys, el("span", "hint", "Click a cell, or use the arrow keys"));
}

export function heatMap(matrix: Matrix, view: View): HTMLElement {
  const { rows, columns } = view;
  const detail = el("aside", { "aria-live": "polite", "aria-label": "Selected cluster", tabindex: "0" });
  const grid = createGrid(matrix, view, ({ row, column }) => {
    detail.replaceChildren(el("div", "", ...clusterDetail(matrix, rows[row] as Row, columns[column])));
  });
  const cells = rows[0]?.cells.map(([bundle, index]) => ({
    bundle,
    health: matrix.outcomes[index]?.health ?? "ready",
  }));
  const worst = worstFirst(cells ?? []).find(({ bundle }) => columns.includes(bundle));
  // Selecting scrolls, which needs the grid to be laid out.
  queueMicrotask(() => grid.select({ row: 0, column: worst ? columns.indexOf(worst.bundle) : 0 }));
  return el(
    "div",
    "card heatmap",
    legend(matrix),
    rows.length > FEW_ROWS && overview(matrix, view, grid.select),
    el("div", "split", grid.element, detail),
  );
}

export function heatMapSize({ rows, columns }: View): string {
  return `${counted(rows.length, "cluster")} × ${counted(columns.length, "bundle")}`;
}
