// Judges changes as `sonde diff` does.

import type { Change, Comparison, FunctionChange, Metric } from "../data/document";

type Verdict = "slower" | "faster" | "more" | "less" | "same" | "noise" | "unknown";

const differenceOf = ({ before, after }: Change) => after - before;

/** How far a change exceeds its noise. */
function clarityOf(change: Change): number {
  return Math.max(Math.abs(differenceOf(change)) - (change.noise ?? 0), 0);
}

export function verdictOn(change: Change, metric: Metric): Verdict {
  if (differenceOf(change) === 0) return "same";
  if (change.noise === null) return "unknown";
  if (clarityOf(change) === 0) return "noise";
  const grew = differenceOf(change) > 0;
  if (metric.unit === "nanoseconds") return grew ? "slower" : "faster";
  return grew ? "more" : "less";
}

export function clearestFirst(comparison: Comparison, value: "self" | "total"): FunctionChange[] {
  const size = (change: FunctionChange) => Math.abs(differenceOf(change[value]));
  return comparison.functions
    .filter((change) => change[value].before !== 0 || change[value].after !== 0)
    .sort((a, b) => clarityOf(b[value]) - clarityOf(a[value]) || size(b) - size(a));
}
