// What the source lines and the instructions of one function cost.

import type { Body, CodeDocument } from "../data/document";
import { NONE, totalsOf, walk } from "../data/forest";
import type { Profile } from "../data/profile";
import type { Weights } from "./samples";

export interface Cost {
  self: number;
  total: number;
}

/** `keysAt` gives a location's keys. The first gets the self value, unless it is undefined. */
function tally<Key>(
  { stacks }: Profile,
  weights: Weights,
  keysAt: Map<number, (Key | undefined)[]>,
): Map<Key, Cost> {
  const totals = totalsOf(stacks, weights.ofStack);
  const costs = new Map<Key, Cost & { timesOnStack: number }>();
  const visit = (step: 1 | -1) => (stack: number) => {
    const keys = totals[stack] === 0 ? undefined : keysAt.get(stacks.location[stack]);
    for (const [index, key] of keys?.entries() ?? []) {
      if (key === undefined) continue;
      const cost = costs.get(key) ?? { self: 0, total: 0, timesOnStack: 0 };
      costs.set(key, cost);
      if (step === 1 && index === 0) cost.self += weights.ofStack[stack];
      if (step === 1 && cost.timesOnStack === 0) cost.total += totals[stack];
      cost.timesOnStack += step;
    }
  };
  walk(stacks, visit(1), visit(-1));
  return costs;
}

/** The frames of each location that has code of the function, innermost first. */
function locationsOf({ frames }: Profile, fn: number): Map<number, number[]> {
  const locations = new Map<number, number[]>();
  for (let location = 0; location + 1 < frames.first.length; location++) {
    const [start, end] = [frames.first[location], frames.first[location + 1]];
    if (!frames.fn.subarray(start, end).includes(fn)) continue;
    locations.set(
      location,
      Array.from({ length: end - start }, (_, index) => start + index),
    );
  }
  return locations;
}

export interface SourceLine extends Cost {
  file: number;
  /** 0 for code that the compiler gave no line. */
  line: number;
  text: string | undefined;
  /** Whether lines are left out before it. */
  followsGap: boolean;
}

/** Inlined code counts as total at its call, and as self on its own line. */
export function sourceLines(profile: Profile, code: CodeDocument, weights: Weights, fn: number) {
  const { frames } = profile;
  const lines = new Map<string, SourceLine>();
  const lineAt = (file: number, line: number) => {
    const text = code.excerpts[file]?.lines[line];
    const key = `${file}:${line}`;
    const found = lines.get(key) ?? { file, line, text, self: 0, total: 0, followsGap: false };
    lines.set(key, found);
    return found;
  };
  for (const [file, numbers] of Object.entries(code.passages[fn] ?? {})) {
    for (const line of numbers ?? []) lineAt(Number(file), line);
  }
  const keysAt = new Map<number, (SourceLine | undefined)[]>();
  for (const [location, ids] of locationsOf(profile, fn)) {
    const isOwn = (id: number) => frames.fn[id] === fn && frames.file[id] !== NONE;
    keysAt.set(
      location,
      ids.map((id) => (isOwn(id) ? lineAt(frames.file[id], frames.line[id]) : undefined)),
    );
  }
  for (const [line, { self, total }] of tally(profile, weights, keysAt)) {
    Object.assign(line, { self, total });
  }

  const home = profile.functions[fn].file;
  const rank = ({ file }: SourceLine) => (file === home ? NONE : file);
  const sorted = [...lines.values()].sort((a, b) => rank(a) - rank(b) || a.line - b.line);
  for (const [index, line] of sorted.entries()) {
    const previous = sorted[index - 1];
    line.followsGap = index > 0 && (previous.file !== line.file || previous.line + 1 !== line.line);
  }
  return sorted;
}

export interface Instruction extends Cost {
  body: Body;
  address: string;
  text: string;
  target: string;
  places: { path: string; line: number }[];
  followsGap: boolean;
}

/** All the code of each symbol that holds some of the function: its own, or one it is inlined in. */
export function instructions(profile: Profile, code: CodeDocument, weights: Weights, fn: number) {
  const own = locationsOf(profile, fn);
  const bodies = code.bodies.filter((body) =>
    body.instructions.some(([, , , , locations]) => locations.some((id) => own.has(id))),
  );
  const rows: Instruction[] = [];
  const keysAt = new Map<number, Instruction[]>();
  for (const body of bodies) {
    let address = BigInt(body.address);
    for (const [index, [step, text, target, places, locations]] of body.instructions.entries()) {
      address += BigInt(step);
      const row = {
        body,
        address: address.toString(16),
        text,
        target,
        places: places.map(([path, line]) => ({ path: code.paths[path], line })),
        followsGap: index === 0 && rows.length > 0,
        self: 0,
        total: 0,
      };
      rows.push(row);
      // Where it is inlined, the host's other instructions are context and show no cost.
      for (const id of locations) if (own.has(id)) keysAt.set(id, [row]);
    }
  }
  for (const [row, { self, total }] of tally(profile, weights, keysAt)) {
    Object.assign(row, { self, total });
  }
  return rows;
}
