// The rows of the timeline, and the heights of their bars.

import type { Metric, Phase, Time } from "../data/document";
import type { Heap, Profile } from "../data/profile";
import { type Filter, passes, type Range, runsOf } from "../query/samples";

export interface Track {
  kind: "process" | "thread" | "heap" | "phases";
  name: string;
  /** A process or thread id. */
  id: string;
  threads: number[];
  heap?: Heap;
  phases?: Phase[];
}

/** Each process that has samples, then its phases and heap, and its threads if it has several. */
export function tracksOf(profile: Profile): Track[] {
  const sampled = new Set(profile.tables.flatMap((table) => [...table.rowsOfThread.keys()]));
  const threadsOf = profile.processes.map((): number[] => []);
  for (const [thread, { process }] of profile.threads.entries()) {
    if (sampled.has(thread)) threadsOf[process].push(thread);
  }
  const phasesOf = profile.processes.map((): Phase[] => []);
  for (const phase of profile.phases) phasesOf[phase.process].push(phase);
  const heapOf = new Map(profile.heaps.map((heap) => [heap.process, heap]));
  return profile.processes.flatMap(({ name, pid, rank }, process) => {
    const threads = threadsOf[process];
    if (threads.length === 0) return [];
    const id = rank === null ? `${pid}` : `rank ${rank}`;
    const tracks: Track[] = [{ kind: "process", name, id, threads }];
    const phases = phasesOf[process];
    if (phases.length > 0) tracks.push({ kind: "phases", name: "phases", id: "", threads, phases });
    const heap = heapOf.get(process);
    if (heap) tracks.push({ kind: "heap", name: "heap in use", id: "", threads, heap });
    for (const thread of threads.length > 1 ? threads : []) {
      const { name, tid } = profile.threads[thread];
      tracks.push({ kind: "thread", name: name || "thread", id: `${tid}`, threads: [thread] });
    }
    return tracks;
  });
}

/** The time in sight, divided into bars of a whole number of slices. */
export interface Scale extends Range {
  slicesPerBar: number;
  bars: number;
}

const NARROWEST_BAR = 2;

export function scaleOf(window: Range, time: Time, width: number): Scale {
  const slices = window.end - window.start;
  const slicesPerBar = Math.ceil(
    Math.max((slices * NARROWEST_BAR) / Math.max(width, 1), time.shortestBarNs / time.sliceNs, 1),
  );
  return { ...window, slicesPerBar, bars: Math.ceil(slices / slicesPerBar) };
}

/** With `stacks`, only the samples of the stacks that it flags count. */
export function sampleBars(
  profile: Profile,
  metric: Metric,
  filter: Filter,
  scale: Scale,
  stacks?: Uint8Array,
): Float64Array {
  const bars = new Float64Array(scale.bars);
  const { start: first, slicesPerBar } = scale;
  const { resource } = filter;
  for (const { table, start, end } of runsOf(profile, metric, filter)) {
    const { stack, slice, value } = table;
    for (let row = start; row < end; row++) {
      if (stacks?.[stack[row]] === 0 || !passes(table, row, scale, resource)) continue;
      bars[Math.floor((slice[row] - first) / slicesPerBar)] += value[row];
    }
  }
  return bars;
}

/** The most that the process held during each bar. */
export function heapBars({ slice, bytes }: Heap, scale: Scale): Float64Array {
  const levels = new Float64Array(scale.bars);
  let point = 0;
  let level = 0;
  for (; point < slice.length && slice[point] < scale.start; point++) level = bytes[point];
  for (let bar = 0; bar < scale.bars && point < slice.length; bar++) {
    const end = scale.start + (bar + 1) * scale.slicesPerBar;
    levels[bar] = level;
    for (; point < slice.length && slice[point] < end; point++) {
      level = bytes[point];
      levels[bar] = Math.max(levels[bar], level);
    }
  }
  return levels;
}

export const peakOf = (values: Float64Array) => values.reduce((a, b) => Math.max(a, b), 0);

/** From 0 at the start of a range to 1 at its end. */
export function positionIn({ start, end }: Range, slice: number): number {
  return Math.min(Math.max((slice - start) / (end - start), 0), 1);
}
