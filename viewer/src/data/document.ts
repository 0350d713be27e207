// What `sonde html` embeds in a page; src/html writes it. A number that names a row of another
// list is -1 if there is none. Sonde and its viewer always come in one file, so nothing is versioned.

/** A list of integers among the page's packed bytes; see src/html/columns.h. */
export interface Column {
  offset: number;
  length: number;
  width: number;
  base: number;
}

export type Unit = "nanoseconds" | "bytes" | "count";

export interface Metric {
  name: string;
  unit: Unit;
  partOf: string;
  /** The metrics that are recorded together; src/model/metrics.h names them. */
  family: string;
  sampled: boolean;
  /** Its stacks are only a caller and a callee, and a function's figure is its self value. */
  countsCalls: boolean;
}

export interface Summary {
  command: string;
  description: string;
  facts: [label: string, value: string][];
  samples: Record<string, number>;
  kernelCpuNs: number | null;
  tooShortToJudge: boolean;
  explainedPercent: number | null;
  wholeStacksPercent: number | null;
  recoveredStacksPercent?: number;
  lostSamples: number;
  missedProcesses: number;
  warnings: { cause: string; remedy: string }[];
}

export interface Time {
  sliceNs: number;
  slices: number;
  /** A narrower bar would show gaps between the samples of a busy thread. */
  shortestBarNs: number;
  /** Whether the size of the profile made the slices longer than usual. */
  thinned: boolean;
}

export interface FunctionInfo {
  name: string;
  /** Empty if the name says it all. */
  signature: string;
  module: number;
  file: number;
  line: number;
  /** Whether the profile saw it only as inlined code. */
  inlined: boolean;
  /** Whether `--mine` takes it for the user's. */
  own: boolean;
  /** Whether `--mine` shows it, as it does most markers too. */
  kept: boolean;
  python: boolean;
  /** 0 in the program, 1 in a runtime such as Python, 2 in the library of C, C++ or Rust. */
  layer: number;
  /** Says what a frame such as `[unplaced]` stands for. Empty for code. */
  marker: string;
}

export interface Process {
  name: string;
  command: string;
  pid: number;
  rank: number | null;
  startNs: number;
  endNs: number;
}

/** As `--frames` names them. */
export const FRAME_CHOICES = ["mixed", "native", "all"] as const;
export type FrameChoice = (typeof FRAME_CHOICES)[number];

/** The families of metrics whose samples are about resources. */
export type Family = "heap" | "locks" | "io";

/** A class of sizes, a lock or a file. */
export interface Resource {
  name: string;
  kind: string;
  family: Family;
  /** The largest of a class of sizes. */
  size: number;
}

/** Rows are sorted by thread, and then by stack. */
export interface SampleColumns {
  metric: string;
  partOf: string;
  threads: Column;
  /** For each of `threads`. */
  rowCounts: Column;
  /** From the stack of the thread's previous row, or from 0. */
  stackStep: Column;
  slice: Column;
  resource: Column;
  /** Among `phaseNames`. */
  phase: Column;
  /** Among `labelSets`. */
  labels: Column;
  value: Column;
}

export interface CurveColumns {
  process: number;
  slice: Column;
  bytes: Column;
}

/** A stretch of time that the program has named, in slices and parts of them. */
export interface Phase {
  process: number;
  /** Among `phaseNames`. */
  name: number;
  start: number;
  end: number;
}

export interface Change {
  before: number;
  after: number;
  noise: number | null;
  verdict: "slower" | "faster" | "more" | "less" | "same" | "noise" | "unknown";
}

export interface FunctionChange {
  /** That of a function in the profile, where namesakes are one. */
  name: string;
  label: string;
  module: string;
  inlinedIn: string;
  self: Change;
  total: Change;
}

export interface Comparison {
  recordings: [before: number, after: number];
  whole: Change;
  functions: FunctionChange[];
  /** Indices of `functions`, in the order of `sonde diff`. */
  clearestFirst: { self: number[]; total: number[] };
}

export interface ProfileDocument {
  /** One, or in a comparison the earlier and the later side. */
  summaries: Summary[];
  /** Sentences on what stands out in the CPU time. */
  findings: string[];
  /** Whether the user has said where their own code is. */
  foldersWereNamed: boolean;
  filter: string;
  notices: string[];
  metrics: Metric[];
  firstMetric: string;
  firstFrames: FrameChoice;
  hasCode: boolean;
  time: Time | null;
  difference: { threadsBefore: number; byMetric: Record<string, Comparison> } | null;

  processes: Process[];
  threads: { name: string; tid: number; process: number }[];
  modules: string[];
  files: string[];
  functions: FunctionInfo[];
  resources: Resource[];
  phaseNames: string[];
  phases: Phase[];
  /** Each as `key=value`. */
  labels: string[];
  labelSets: number[][];

  /** Those of each location in turn, the innermost inlined function first. */
  frames: { function: Column; file: Column; line: Column };
  /** For each location. */
  frameCounts: Column;
  /** For each location; see src/query/frames.h. Empty if all code is native. */
  frameRoles: Column;
  /** The distance is 0 at a root. */
  stacks: { distanceToCaller: Column; location: Column };
  tables: SampleColumns[];
  /** The bytes that a process holds from each slice on. */
  heaps: CurveColumns[];
  /** Likewise those that it has in RAM. */
  residentSizes: CurveColumns[];
}

export type InstructionRow = [
  addressStep: number,
  text: string,
  target: string,
  /** Its own line, and then each line at which that was inlined. */
  places: [path: number, line: number][],
  locations: number[],
];

export interface Body {
  name: string;
  /** In hex, since it may exceed a number's 53 bits. */
  address: string;
  instructions: InstructionRow[];
}

export interface CodeDocument {
  /** By file. */
  excerpts: Partial<Record<number, { lines: Partial<Record<number, string>>; problem: string }>>;
  /** The lines worth showing, by function and file. */
  passages: Partial<Record<number, Partial<Record<number, number[]>>>>;
  bodies: Body[];
  paths: string[];
  /** Why a module has no instructions. */
  moduleProblems: Partial<Record<number, string>>;
  /** Why it has no line numbers. */
  lineProblems: Partial<Record<number, string>>;
}
