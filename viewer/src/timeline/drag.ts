import { useState } from "preact/hooks";
import type { Range } from "../query/samples";

// A shorter drag is a click.
const SHORTEST_DRAG = 3;

type Pointing = PointerEvent & { currentTarget: HTMLElement };

/**
 * Lets the pointer pick a range on graphs that span `width` pixels from `left` in an element.
 * Returns the range that is being dragged, and the element's handlers.
 */
export function useRangeDrag(
  window: Range,
  left: number,
  width: number,
  onPick: (range: Range | undefined) => void,
) {
  const [drag, setDrag] = useState<{ from: number; to: number }>();
  const xOf = (event: Pointing) =>
    event.clientX - event.currentTarget.getBoundingClientRect().left - left;
  const sliceAt = (x: number) =>
    window.start + Math.min(Math.max(x / width, 0), 1) * (window.end - window.start);
  const rangeOf = (from: number, to: number): Range | undefined => {
    if (Math.abs(to - from) < SHORTEST_DRAG) return undefined;
    const start = Math.floor(sliceAt(Math.min(from, to)));
    const end = Math.ceil(sliceAt(Math.max(from, to)));
    return start < end ? { start, end } : undefined;
  };

  const handlers = {
    onPointerDown: (event: Pointing) => {
      const x = xOf(event);
      if (event.button !== 0 || x < 0 || x > width) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      setDrag({ from: x, to: x });
    },
    onPointerMove: (event: Pointing) => {
      if (drag) setDrag({ ...drag, to: xOf(event) });
    },
    onPointerUp: (event: Pointing) => {
      if (drag) onPick(rangeOf(drag.from, xOf(event)));
      setDrag(undefined);
    },
    onPointerCancel: () => setDrag(undefined),
  };
  return [drag && rangeOf(drag.from, drag.to), handlers] as const;
}
