import type { Time } from "../data/document";
import type { Range } from "../query/samples";
import { SECOND_NS } from "../state/address";

const LEAST_TICK_DISTANCE = 80;
const MILLISECOND_NS = 1e6;

/** Rounds up to 1, 2 or 5 times a power of ten. */
function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

export function Axis({ window, time, width }: { window: Range; time: Time; width: number }) {
  const [from, to] = [window.start * time.sliceNs, window.end * time.sliceNs];
  const step = roundStep(Math.max(((to - from) * LEAST_TICK_DISTANCE) / Math.max(width, 1), 1));
  const [divisor, unit] = to >= SECOND_NS ? [SECOND_NS, "s"] : [MILLISECOND_NS, "ms"];
  const ticks: number[] = [];
  for (let tick = Math.ceil(from / step) * step; tick < to; tick += step) ticks.push(tick);
  return (
    <div class="axis" style={{ width }}>
      {ticks.map((tick) => (
        <span key={tick} style={{ left: (width * (tick - from)) / (to - from) }}>
          {tick / divisor} {unit}
        </span>
      ))}
    </div>
  );
}
