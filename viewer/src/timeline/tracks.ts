// The rows of the timeline, and the heights of their bars.

import type { Metric, Time } from "../data/document";
import { type Heap, type Profile, tablesOf } from "../data/profile";
import { type Filter, forEachSample, type Range } from "../query/samples";

export interface Track {
  kind: "process" | "thread" | "heap";
  name: string;
  /** A process or thread id. */
  id: string;
  threads: number[];
  heap?: Heap;
}

/** Each process that has samples, then its heap, and its threads if it has several. */
export function tracksOf(profile: Profile): Track[] {
  const sampled = new Set(profile.tables.flatMap((table) => [...table.rowsOfThread.keys()]));
  const threadsOf = profile.processes.map((): number[] => []);
  for (const [thread, { process }] of profile.threads.entries()) {
    if (sampled.has(thread)) threadsOf[process].push(thread);
  }
  const heapOf = new Map(profile.heaps.map((heap) => [heap.process, heap]));
  return profile.processes.flatMap(({ name, pid, rank }, process) => {
    const threads = threadsOf[process];
    if (threads.length === 0) return [];
    const id = rank === null ? `${pid}` : `rank ${rank}`;
    const tracks: Track[] = [{ kind: "process", name, id, threads }];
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

export interface Bars {
  all: Float64Array;
  /** The part whose stacks are marked. */
  marked: Float64Array;
}

export function sampleBars(
  profile: Profile,
  metric: Metric,
  filter: Filter,
  scale: Scale,
  markedStacks: Uint8Array | null,
): Bars {
  const all = new Float64Array(scale.bars);
  const marked = new Float64Array(scale.bars);
  forEachSample(tablesOf(profile, metric), { ...filter, range: scale }, (table, row) => {
    const bar = Math.floor((table.slice[row] - scale.start) / scale.slicesPerBar);
    all[bar] += table.value[row];
    if (markedStacks?.[table.stack[row]]) marked[bar] += table.value[row];
  });
  return { all, marked };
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
