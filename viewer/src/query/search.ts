import type { Metric } from "../data/document";
import type { Profile } from "../data/profile";
import type { Weights } from "./samples";

/** Flags the functions whose names hold the text, in any letter case. Null for an empty text. */
export function search(profile: Profile, text: string): Uint8Array | null {
  const wanted = text.trim().toLowerCase();
  if (!wanted) return null;
  return Uint8Array.from(profile.functions, ({ name }) => +name.toLowerCase().includes(wanted));
}

/** The total of the wanted functions together, in which each stack counts once. */
export function totalOf({ calls }: Profile, metric: Metric, weights: Weights, wanted: Uint8Array) {
  let total = 0;
  for (let node = 0; node < calls.size; node++) {
    if (!wanted[calls.fn[node]]) continue;
    total += metric.countsCalls ? weights.self[node] : weights.total[node];
    if (!metric.countsCalls) node = calls.end[node] - 1;
  }
  return total;
}
