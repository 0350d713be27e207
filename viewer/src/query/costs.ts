// What functions, modules and calls cost, by the rules of `sonde report`: inlined functions count
// as functions of their own, and recursion counts once.

import { type CallTree, nodesOf } from "../data/call-tree";
import type { Metric } from "../data/document";
import { NONE } from "../data/forest";
import type { Profile } from "../data/profile";
import { type Weights, weigh } from "./samples";

/** Indexed by function. */
export interface Costs {
  self: Float64Array;
  total: Float64Array;
}

export function functionCosts(profile: Profile, metric: Metric, weights: Weights): Costs {
  const { calls, functions } = profile;
  const self = new Float64Array(functions.length);
  const total = new Float64Array(functions.length);
  const countedUntil = new Int32Array(functions.length);
  for (let node = 0; node < calls.size; node++) {
    const fn = calls.fn[node];
    self[fn] += weights.self[node];
    if (node < countedUntil[fn]) continue;
    total[fn] += weights.total[node];
    countedUntil[fn] = calls.end[node];
  }
  return { self, total: metric.countsCalls ? self : total };
}

/** The functions that cost anything, by falling self value and then total. */
export function hottestFirst({ self, total }: Costs): number[] {
  return [...self.keys()]
    .filter((fn) => self[fn] !== 0 || total[fn] !== 0)
    .sort((left, right) => self[right] - self[left] || total[right] - total[left]);
}

export function moduleCosts(profile: Profile, costs: Costs): Float64Array {
  const self = new Float64Array(profile.modules.length);
  for (const [fn, { module }] of profile.functions.entries()) self[module] += costs.self[fn];
  return self;
}

/** The modules that have code on some stack, by falling self value in the whole of a metric. */
export function rankModules(profile: Profile, metric: Metric): number[] {
  const { calls, functions } = profile;
  const { self } = weigh(profile, metric, {});
  const values = new Float64Array(profile.modules.length);
  const isUsed = new Uint8Array(values.length);
  for (let node = 0; node < calls.size; node++) {
    const { module } = functions[calls.fn[node]];
    values[module] += self[node];
    isUsed[module] = 1;
  }
  return [...values.keys()].filter((id) => isUsed[id]).sort((a, b) => values[b] - values[a]);
}

export type Relation = "callers" | "callees";

/** The nodes that are called, in the calls to or from a function, in depth-first order. */
function callsOf(calls: CallTree, fn: number, relation: Relation): Int32Array {
  const own = nodesOf(calls, fn);
  if (relation === "callers")
    return Int32Array.from(own.filter((node) => calls.parent[node] !== NONE));
  const children: number[] = [];
  for (const node of own) {
    for (let child = calls.firstChild[node]; child !== NONE; child = calls.nextSibling[child]) {
      children.push(child);
    }
  }
  return Int32Array.from(children).sort();
}

/** For a caller, the part of the function's total that it caused. For a callee, the part spent in it. */
export function neighbours(
  { calls }: Profile,
  metric: Metric,
  weights: Weights,
  fn: number,
  relation: Relation,
): Map<number, number> {
  const values = new Map<number, number>();
  const countedUntil = new Map<number, number>();
  for (const node of callsOf(calls, fn, relation)) {
    const other = calls.fn[relation === "callers" ? calls.parent[node] : node];
    const isOutermost = node >= (countedUntil.get(other) ?? 0);
    if (isOutermost) countedUntil.set(other, calls.end[node]);
    const total = isOutermost ? weights.total[node] : 0;
    const value = metric.countsCalls ? weights.self[node] : total;
    if (value !== 0) values.set(other, (values.get(other) ?? 0) + value);
  }
  return values;
}

/** For each stack, the innermost function of the nearest layer that it has. */
export function callersOfTracedCalls({ calls, functions }: Profile): Int32Array {
  const callers = new Int32Array(calls.size);
  for (let node = 0; node < calls.size; node++) {
    const own = calls.fn[node];
    const inherited = callers[calls.parent[node]] ?? own;
    callers[node] = functions[own].layer <= functions[inherited].layer ? own : inherited;
  }
  return calls.ofStack.map((node) => callers[node]);
}
