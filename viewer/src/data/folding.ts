// Hides frames as `--frames` and `--mine` do. What a hidden frame costs goes to its caller.
// Functions, locations and the rows of samples keep their numbers.

import { callTreeOf } from "./call-tree";
import type { FrameChoice, FunctionInfo } from "./document";
import { forestOf, NONE } from "./forest";
import type { Profile, Recorded } from "./profile";
import type { Frames } from "./stacks";

export interface Folding {
  frames: FrameChoice;
  mine: boolean;
}

const LANGUAGE_ROLE = 1;
const RUNTIME_ROLE = 2;

export const OTHER_CODE = "[other code]";

type AddStack = (parent: number, location: number) => number;

/** `copy` makes the stack that stands for an old one. It gets callers before their callees. */
function withStacks(old: Recorded, copy: (stack: number, add: AddStack) => number): Recorded {
  const parents: number[] = [];
  const locations: number[] = [];
  const add: AddStack = (parent, location) => {
    locations.push(location);
    return parents.push(parent) - 1;
  };
  const copies = old.stacks.parent.map((_, stack) => copy(stack, add));
  return {
    ...old,
    stacks: { ...forestOf(Int32Array.from(parents)), location: Int32Array.from(locations) },
    tables: old.tables.map((table) => ({ ...table, stack: table.stack.map((id) => copies[id]) })),
  };
}

/** Roots stay, and so do the stacks that hold no frame of the language. */
function withoutRole(old: Recorded, hidden: number): Recorded {
  const { parent, location, size } = old.stacks;
  const folded = new Int32Array(size);
  const whole = new Int32Array(size).fill(NONE);
  return withStacks(old, (stack, add) => {
    const caller = parent[stack];
    const role = old.frameRoles[location[stack]];
    if (caller === NONE) {
      folded[stack] = add(NONE, location[stack]);
      if (role !== LANGUAGE_ROLE) whole[stack] = folded[stack];
      return folded[stack];
    }
    folded[stack] = role === hidden ? folded[caller] : add(folded[caller], location[stack]);
    if (role === LANGUAGE_ROLE || whole[caller] === NONE) return folded[stack];
    const isAlike = role !== hidden && whole[caller] === folded[caller];
    whole[stack] = isAlike ? folded[stack] : add(whole[caller], location[stack]);
    return whole[stack];
  });
}

/** Adds a last location, which has one frame of the function `last`. */
function ownFrames({ frames, functions }: Recorded, last: number): Frames {
  const kept: number[] = [];
  const first = new Int32Array(frames.first.length + 1);
  for (let location = 0; location + 1 < frames.first.length; location++) {
    for (let frame = frames.first[location]; frame < frames.first[location + 1]; frame++) {
      if (functions[frames.fn[frame]].kept) kept.push(frame);
    }
    first[location + 1] = kept.length;
  }
  first[frames.first.length] = kept.length + 1;
  const column = (old: Int32Array, value: number) =>
    Int32Array.from([...kept.map((frame) => old[frame]), value]);
  return {
    first,
    fn: column(frames.fn, last),
    file: column(frames.file, NONE),
    line: column(frames.line, 0),
  };
}

function withOwnCode(old: Recorded): Recorded {
  const markers = old.functions.find(({ marker }) => marker)?.module;
  const otherCode: FunctionInfo = {
    name: OTHER_CODE,
    signature: "",
    module: markers ?? old.modules.length,
    file: NONE,
    line: 0,
    inlined: false,
    own: false,
    kept: true,
    python: false,
    layer: 0,
    marker: "It stands for the stacks that hold none of your code.",
  };
  const frames = ownFrames(old, old.functions.length);
  const { parent, location, size } = old.stacks;
  const folded = new Int32Array(size);
  let other: number | undefined;
  const made = withStacks(old, (stack, add) => {
    const caller = parent[stack] === NONE ? NONE : folded[parent[stack]];
    const isShown = frames.first[location[stack] + 1] > frames.first[location[stack]];
    folded[stack] = isShown ? add(caller, location[stack]) : caller;
    if (folded[stack] !== NONE) return folded[stack];
    other ??= add(NONE, frames.first.length - 2);
    return other;
  });
  return {
    ...made,
    frames,
    functions: [...old.functions, otherCode],
    modules: [...old.modules, "[sonde]"],
  };
}

function fold(recorded: Recorded, { frames, mine }: Folding): Profile {
  let made = recorded;
  if (frames !== "all" && recorded.frameRoles.length > 0)
    made = withoutRole(made, frames === "mixed" ? RUNTIME_ROLE : LANGUAGE_ROLE);
  if (mine) made = withOwnCode(made);
  const calls = callTreeOf(made.stacks, made.frames);
  return { ...made, calls, everyNode: new Uint8Array(calls.size).fill(1) };
}

/** Gives the profile in each folding, and makes it only once. */
export class Foldings {
  /** Whether `mine` makes a difference. The verdicts of a comparison cannot follow it. */
  readonly offersOwnCode: boolean;
  readonly offersFrames: boolean;
  private readonly made = new Map<string, Profile>();

  constructor(readonly recorded: Recorded) {
    const { functions, frameRoles, difference } = recorded;
    this.offersOwnCode =
      !difference &&
      functions.some(({ own }) => own) &&
      functions.some(({ own, marker }) => !own && !marker);
    this.offersFrames = frameRoles.length > 0;
  }

  get(folding: Folding): Profile {
    const key = `${folding.frames} ${folding.mine}`;
    const profile = this.made.get(key) ?? fold(this.recorded, folding);
    this.made.set(key, profile);
    return profile;
  }
}
