// Where the user's own code spends a metric, as in the `summary` view of `sonde report`.

import type { Metric } from "../data/document";
import { NONE } from "../data/forest";
import type { Profile } from "../data/profile";
import { withoutTemplateArguments } from "./names";
import type { Weights } from "./samples";

export interface HotFunction {
  /** NONE for the stacks that hold no own code. Its calls are then modules. */
  fn: number;
  /** With all the library code that it calls. */
  value: number;
  calls: [name: string, value: number][];
  hottestLine: { file: number; line: number } | undefined;
}

/** Whether the summary is of the user's code. If that hardly runs, it would be one row of other code. */
export function isOfOwnCode(profile: Profile, ofStack: Float64Array, metric: Metric): boolean {
  const LEAST_CPU_SHARE = 0.05;
  const { stacks, frames, functions, foldersWereNamed } = profile;
  if (!functions.some(({ own }) => own)) return false;
  if (metric.name !== "cpu" || foldersWereNamed) return true;
  const holdsOwn = new Uint8Array(stacks.size);
  let [within, whole] = [0, 0];
  for (let stack = 0; stack < stacks.size; stack++) {
    const location = stacks.location[stack];
    holdsOwn[stack] = holdsOwn[stacks.parent[stack]] ?? 0;
    let isTracing = false;
    for (let frame = frames.first[location]; frame < frames.first[location + 1]; frame++) {
      const { own, marker, name } = functions[frames.fn[frame]];
      if (own) holdsOwn[stack] = 1;
      isTracing = Boolean(marker) && name === "[tracing]";
    }
    if (!isTracing) within += holdsOwn[stack] * ofStack[stack];
    whole += ofStack[stack];
  }
  return within >= LEAST_CPU_SHARE * whole;
}

/** For each stack: its innermost own frame or marker, and the function that this calls. */
function ownEnds({ stacks, frames, functions }: Profile, ofOwnCode: boolean) {
  const isEnd = Uint8Array.from(functions, ({ kept, marker }) => +(kept || !(ofOwnCode || marker)));
  // The function that a Python decorator makes says less than the one that it stands for.
  const wraps = (caller: number, callee: number) =>
    functions[callee].python && functions[caller].name.includes(".<locals>.");
  const frameOf = new Int32Array(stacks.size);
  const callOf = new Int32Array(stacks.size);
  for (let stack = 0; stack < stacks.size; stack++) {
    const [caller, location] = [stacks.parent[stack], stacks.location[stack]];
    frameOf[stack] = caller === NONE ? NONE : frameOf[caller];
    callOf[stack] = caller === NONE ? NONE : callOf[caller];
    for (let frame = frames.first[location + 1] - 1; frame >= frames.first[location]; frame--) {
      if (isEnd[frames.fn[frame]]) {
        frameOf[stack] = frame;
        callOf[stack] = NONE;
      } else if (callOf[stack] === NONE || wraps(callOf[stack], frames.fn[frame])) {
        callOf[stack] = frames.fn[frame];
      }
    }
  }
  return { frameOf, callOf };
}

function addTo<Key>(sums: Map<Key, number>, key: Key, value: number) {
  sums.set(key, (sums.get(key) ?? 0) + value);
}

const largestFirst = <Key>(sums: Map<Key, number>) => [...sums].sort((a, b) => b[1] - a[1]);

/** The profile must still have its library code. Without `ofOwnCode`, all functions count. */
export function hotFunctions(
  profile: Profile,
  ofStack: Float64Array,
  ofOwnCode: boolean,
  most: number,
): HotFunction[] {
  const { stacks, frames, functions, modules } = profile;
  const { frameOf, callOf } = ownEnds(profile, ofOwnCode);
  const functionOf = (stack: number) => frames.fn[frameOf[stack]] ?? NONE;
  const values = new Map<number, number>();
  for (let stack = 0; stack < stacks.size; stack++) {
    if (ofStack[stack] > 0) addTo(values, functionOf(stack), ofStack[stack]);
  }

  const describe = ([fn, value]: [number, number]): HotFunction => {
    const byCallee = new Map<number, number>();
    const byFrame = new Map<number, number>();
    for (let stack = 0; stack < stacks.size; stack++) {
      if (ofStack[stack] <= 0 || functionOf(stack) !== fn) continue;
      const callee = fn === NONE ? frames.fn[frames.first[stacks.location[stack]]] : callOf[stack];
      if (callee !== NONE) addTo(byCallee, callee, ofStack[stack]);
      if (frames.line[frameOf[stack]] > 0) addTo(byFrame, frameOf[stack], ofStack[stack]);
    }
    const calls = new Map<string, number>();
    for (const [callee, part] of byCallee) {
      const { name, module } = functions[callee];
      const shown = fn === NONE ? modules[module] : withoutTemplateArguments(name);
      if (shown) addTo(calls, shown.replace(/@plt$/, ""), part);
    }
    const lines = new Map<string, number>();
    for (const [frame, part] of byFrame)
      addTo(lines, `${frames.file[frame]} ${frames.line[frame]}`, part);
    const withLines = [...lines.values()].reduce((sum, part) => sum + part, 0);
    const [file, line] = largestFirst(lines)[0]?.[0].split(" ").map(Number) ?? [];
    return {
      fn,
      value,
      calls: largestFirst(calls),
      // The hottest of a small part would mislead.
      hottestLine: line && 2 * withLines >= value ? { file, line } : undefined,
    };
  };
  return largestFirst(values).slice(0, most).map(describe);
}

/** The path of calls in which the most is spent. Markers and direct recursion are no steps. */
export function heaviestPath({ calls, functions }: Profile, { self }: Weights) {
  // For each node, the one that stands for its path.
  const stepOf = new Int32Array(calls.size);
  const steps = new Map<number, number>();
  const values = new Float64Array(calls.size);
  let heaviest = NONE;
  for (let node = 0; node < calls.size; node++) {
    const [caller, fn] = [stepOf[calls.parent[node]] ?? NONE, calls.fn[node]];
    let step = node;
    if (functions[fn].marker || fn === calls.fn[caller]) {
      step = caller;
    } else {
      const key = caller * functions.length + fn;
      step = steps.get(key) ?? node;
      steps.set(key, step);
    }
    stepOf[node] = step;
    if (step === NONE) continue;
    values[step] += self[node];
    if (values[step] > (values[heaviest] ?? 0)) heaviest = step;
  }
  const path: number[] = [];
  for (let step = heaviest; step !== NONE; step = stepOf[calls.parent[step]] ?? NONE) {
    path.push(calls.fn[step]);
  }
  return { path: path.reverse(), value: values[heaviest] ?? 0 };
}
