// Every cluster at once, as one square each. It only repeats what is counted beside it, so screen readers skip it.
import type { Health } from "../../../core/health.ts";
import type { Row } from "../data.ts";
import { el } from "./dom.ts";

/** Twice the size at which it is usually shown, so that it stays sharp. */
const STRIP = { width: 2800, height: 132 };
const LARGEST_PX = 140;

interface Squares {
  readonly canvas: HTMLCanvasElement;
  /** Of the square under the pointer. */
  indexAt(event: MouseEvent): number;
}

/** They fill the columns from the left. A strip keeps its width, however few they are. */
export function squares(healths: readonly Health[], { width, height }: typeof STRIP, isStrip = false): Squares {
  const lines = Math.max(isStrip ? 3 : 1, Math.round(Math.sqrt((healths.length * height) / width)));
  const columns = Math.ceil(healths.length / lines);
  const size = Math.min(height / lines, width / columns, LARGEST_PX);
  const canvas = Object.assign(el("canvas", { "aria-hidden": "true" }), {
    width: isStrip ? width : Math.ceil(columns * size),
    height: Math.ceil(lines * size),
  });
  const paint = (): void => {
    const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
    const theme = getComputedStyle(canvas);
    pen.clearRect(0, 0, width, height);
    healths.forEach((health, index) => {
      if (health !== healths[index - 1]) pen.fillStyle = theme.getPropertyValue(`--${health}-fill`);
      pen.fillRect(Math.floor(index / lines) * size, (index % lines) * size, size * 0.82, size * 0.82);
    });
  };
  // Its colours are those of its place in the page.
  queueMicrotask(paint);
  canvas.addEventListener("repaint", paint);
  return {
    canvas,
    indexAt({ offsetX, offsetY }) {
      const squaresPerPixel = width / canvas.clientWidth / size;
      return Math.floor(offsetX * squaresPerPixel) * lines + Math.min(lines - 1, Math.floor(offsetY * squaresPerPixel));
    },
  };
}

export function overview(rows: readonly Row[], jump: (row: number) => void): HTMLElement {
  const { canvas, indexAt } = squares(
    rows.map(({ standing }) => standing.health),
    STRIP,
    true,
  );
  canvas.addEventListener("click", (event) => rows[indexAt(event)] && jump(indexAt(event)));
  canvas.addEventListener("mousemove", (event) => {
    const row = rows[indexAt(event)];
    canvas.title = row ? `${row.displayName ?? row.id}: ${row.standing.health}` : "";
  });
  return canvas;
}
