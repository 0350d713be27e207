// Picks the samples that the filters leave, and sums them.

import type { Metric } from "../data/document";
import { NONE, totalsOf } from "../data/forest";
import { type Profile, type SampleTable, tablesOf } from "../data/profile";

/** In slices of time; `end` is past the last. */
export interface Range {
  start: number;
  end: number;
}

/** What is left out sets no condition. */
export interface Filter {
  range?: Range;
  threads?: readonly number[];
  resource?: number;
}

/** A metric's value for each stack, and for each node of the call tree. */
export interface Weights {
  whole: number;
  ofStack: Float64Array;
  self: Float64Array;
  total: Float64Array;
}

export function forEachSample(
  tables: SampleTable[],
  { range, threads, resource }: Filter,
  visit: (table: SampleTable, row: number) => void,
) {
  const first = range?.start ?? 0;
  const past = range?.end ?? Number.POSITIVE_INFINITY;
  for (const table of tables) {
    for (const thread of threads ?? table.rowsOfThread.keys()) {
      const { start, end } = table.rowsOfThread.get(thread) ?? { start: 0, end: 0 };
      for (let row = start; row < end; row++) {
        if (table.slice[row] < first || table.slice[row] >= past) continue;
        if (resource === undefined || table.resource[row] === resource) visit(table, row);
      }
    }
  }
}

/** Gives the mean of `recordings` recordings. */
export function weigh(profile: Profile, metric: Metric, filter: Filter, recordings = 1): Weights {
  const ofStack = new Float64Array(profile.stacks.size);
  forEachSample(tablesOf(profile, metric), filter, (table, row) => {
    ofStack[table.stack[row]] += table.value[row];
  });
  const self = new Float64Array(profile.calls.size);
  let whole = 0;
  for (let stack = 0; stack < ofStack.length; stack++) {
    ofStack[stack] /= recordings;
    self[profile.calls.ofStack[stack]] += ofStack[stack];
    whole += ofStack[stack];
  }
  return { whole, ofStack, self, total: totalsOf(profile.calls, self) };
}

export function sumOf(profile: Profile, metric: Metric, filter: Filter): number {
  let sum = 0;
  forEachSample(tablesOf(profile, metric), filter, (table, row) => {
    sum += table.value[row];
  });
  return sum;
}

export function sumByResource(profile: Profile, metric: Metric, filter: Filter): Float64Array {
  const sums = new Float64Array(profile.resources.length);
  forEachSample(tablesOf(profile, metric), filter, (table, row) => {
    if (table.resource[row] !== NONE) sums[table.resource[row]] += table.value[row];
  });
  return sums;
}
