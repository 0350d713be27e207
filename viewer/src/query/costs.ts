// What functions, modules and calls cost, by the rules of `sonde report`: inlined functions count
// as functions of their own, and recursion counts once.

import type { Metric } from "../data/document";
import { NONE, walk } from "../data/forest";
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
  const timesOnStack = new Int32Array(functions.length);
  walk(
    calls,
    (node) => {
      const fn = calls.fn[node];
      self[fn] += weights.self[node];
      if (timesOnStack[fn]++ === 0) total[fn] += weights.total[node];
    },
    (node) => timesOnStack[calls.fn[node]]--,
  );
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
  for (let node = 0; node < calls.size; node++)
    values[functions[calls.fn[node]].module] += self[node];
  return [...new Set(functions.map(({ module }) => module))].sort((a, b) => values[b] - values[a]);
}

export type Relation = "callers" | "callees";

/** For a caller, the part of the function's total that it caused. For a callee, the part spent in it. */
export function neighbours(
  { calls }: Profile,
  metric: Metric,
  weights: Weights,
  fn: number,
  relation: Relation,
): Map<number, number> {
  const values = new Map<number, number>();
  const timesOnStack = new Map<number, number>();
  const neighbourAt = (node: number) => {
    const parent = calls.parent[node];
    if (parent === NONE) return NONE;
    if (relation === "callers") return calls.fn[node] === fn ? calls.fn[parent] : NONE;
    return calls.fn[parent] === fn ? calls.fn[node] : NONE;
  };
  const enter = (node: number) => {
    const other = neighbourAt(node);
    if (other === NONE) return;
    const times = timesOnStack.get(other) ?? 0;
    timesOnStack.set(other, times + 1);
    const total = times === 0 ? weights.total[node] : 0;
    const value = metric.countsCalls ? weights.self[node] : total;
    if (value !== 0) values.set(other, (values.get(other) ?? 0) + value);
  };
  const leave = (node: number) => {
    const other = neighbourAt(node);
    if (other !== NONE) timesOnStack.set(other, (timesOnStack.get(other) ?? 0) - 1);
  };
  walk(calls, enter, leave);
  return values;
}
