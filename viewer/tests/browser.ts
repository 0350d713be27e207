// Starts the system's Chromium, for the tests and the benchmark.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const path =
    process.env.CHROMIUM ?? folders.map((folder) => join(folder, "chromium")).find(existsSync);
  if (!path) throw new Error("chromium is not on PATH; install it, or set CHROMIUM to its path");
  return path;
}

export function launch(): Promise<Browser> {
  return chromium.launch({ executablePath: findChromium(), args: ["--disable-quic"] });
}
