import type { Metric } from "../data/document";
import { NONE } from "../data/forest";
import type { Profile } from "../data/profile";
import type { Weights } from "./samples";

/** Flags the functions whose names hold the text, in any letter case. Null for an empty text. */
export function search(profile: Profile, text: string): Uint8Array | null {
  const wanted = text.trim().toLowerCase();
  if (!wanted) return null;
  return Uint8Array.from(profile.functions, ({ name }) => +name.toLowerCase().includes(wanted));
}

/** Flags the nodes of the call tree that have a wanted function on their path. */
export function nodesWithin({ calls }: Profile, wanted: Uint8Array): Uint8Array {
  const within = new Uint8Array(calls.size);
  for (let node = 0; node < calls.size; node++) {
    const parent = calls.parent[node];
    within[node] = wanted[calls.fn[node]] | (parent === NONE ? 0 : within[parent]);
  }
  return within;
}

/** The total of the wanted functions together, in which each stack counts once. */
export function totalOf(profile: Profile, metric: Metric, weights: Weights, wanted: Uint8Array) {
  const { calls } = profile;
  const within = nodesWithin(profile, wanted);
  let total = 0;
  for (let node = 0; node < calls.size; node++) {
    if (metric.countsCalls ? wanted[calls.fn[node]] : within[node]) total += weights.self[node];
  }
  return total;
}
