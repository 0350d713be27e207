import type { Phase } from "../data/document";
import type { Range } from "../query/samples";
import { useSession } from "../state/session";
import { positionIn } from "./tracks";

// Shorter phases appear when the reader zooms in.
const NARROWEST_PHASE = 3;

/** The phases that a program has named. A click on one picks its range. */
export function Phases({
  phases,
  window,
  width,
}: {
  phases: Phase[];
  window: Range;
  width: number;
}) {
  const { update } = useSession();
  const xOf = (slice: number) => width * positionIn(window, slice);
  return (
    <div class="phases" style={{ width }}>
      {phases
        .filter(({ start, end }) => xOf(end) - xOf(start) >= NARROWEST_PHASE)
        .map(({ name, start, end }) => (
          <button
            type="button"
            key={start}
            title={name}
            style={{ left: xOf(start), width: xOf(end) - xOf(start) - 1 }}
            onPointerDown={(event) => event.stopPropagation()}
            onClick={() => update({ range: { start, end } })}
          >
            {name}
          </button>
        ))}
    </div>
  );
}
