// Builds programs and runs sonde on them, in a folder that goes when the tests end.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

// npm runs its scripts in viewer/.
const ROOT = resolve("..");
const BUILD = process.env.SONDE_BUILD ?? join(ROOT, "build");
export const PROGRAMS = join(ROOT, "tests/programs");

export const folder = mkdtempSync(join(tmpdir(), "sonde viewer é-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export function run(command: string, ...words: string[]): string {
  return execFileSync(command, words, {
    cwd: folder,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 28,
  });
}

export const sonde = (...words: string[]) => run(join(BUILD, "bin/sonde"), ...words);

export function write(name: string, content: string | Buffer): string {
  writeFileSync(join(folder, name), content);
  return name;
}

export function compile(source: string, binary: string, ...flags: string[]): string {
  run("gcc", "-O2", "-g", "-pthread", source, ...flags, "-o", binary);
  return `./${binary}`;
}

export function record(name: string, ...command: string[]): string {
  sonde("record", "-o", name, ...command);
  return name;
}

/** A recording that is the same each time, with a sample about every millisecond. */
export function madeUp(name: string, samples: number, stacks: number, threads: number): string {
  run(join(BUILD, "tests/make_recording"), name, ...[samples, stacks, threads].map(String));
  return name;
}

let pages = 0;

/** Returns the page's path. */
export function html(...words: string[]): string {
  const path = join(folder, `page${++pages}.html`);
  sonde("html", "-o", path, ...words);
  return path;
}

export interface ReportRow {
  function: string;
  self: number;
  total: number;
  [key: string]: string | number | boolean | null;
}

export function report(...words: string[]): ReportRow[] {
  return JSON.parse(sonde("report", "--format", "json", ...words)).rows;
}
