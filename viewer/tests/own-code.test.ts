// The summary and the switch for own code agree with `sonde report`.

import assert from "node:assert/strict";
import { join } from "node:path";
import { html, PROGRAMS, record, report, run, write } from "./sonde";
import { inBrowser } from "./viewer";

run(
  "g++",
  "-O2",
  "-g",
  "-std=c++20",
  "-pthread",
  join(PROGRAMS, "../../examples/word_count.cpp"),
  "-o",
  "count",
);
const recording = record("count.sonde", "./count");
const page = html(recording);

inBrowser("own code", {
  async "the summary has the functions, library calls and path of the report's"(viewer) {
    await viewer.open(page);
    const expected = report("--view", "summary", recording);
    const part = (name: string) => expected.filter((row) => row.part === name);
    const [hottest, call] = await viewer.rows("Summary");
    assert.deepEqual(
      [hottest.values[0], call.values[0]],
      [part("function")[0].value, part("library-call")[0].value],
    );
    assert.equal(call.name.replaceAll("<…>", ""), part("library-call")[0].name);
    assert.equal(hottest.cells[3], `word_count.cpp:${part("line")[0].line}`);
    const path = await viewer.page
      .locator(".path .name")
      .evaluateAll((all) => all.map((name) => name.getAttribute("title")));
    assert.deepEqual(
      path,
      part("path").map((row) => row.function),
    );
  },

  async "the summary looks past a decorator, and past own code that hardly runs"(viewer) {
    const scripts = {
      "decorated.py":
        "import contextlib, statistics\ncontextlib.contextmanager(lambda: (yield))()(statistics.mean)(range(3 * 10**6))\n",
      "idle.py": "import threading\nthreading.Thread(target=sum, args=[range(10**8)]).start()\n",
    };
    for (const [name, text] of Object.entries(scripts)) {
      const python = record(`${name}.sonde`, "/usr/bin/python3", write(name, text));
      await viewer.open(html(python));
      const expected = report("--view", "summary", python);
      const [hottest, next] = await viewer.rows("Summary");
      assert.equal(hottest.name, expected.find((row) => row.part === "function")?.function);
      if (name === "decorated.py") assert.equal(next.name, "mean");
    }
  },

  async "the switch has the figures of --mine, down to the lines"(viewer) {
    await viewer.open(page, "#view=functions");
    await viewer.press("My code");
    await viewer.reopen();
    const rows = await viewer.rows("Functions");
    const expected = report("--mine", recording);
    assert.deepEqual(
      rows.map(({ values }) => `${values}`).sort(),
      expected.map(({ self, total }) => `${self},${total}`).sort(),
    );
    await viewer.type("ArrowDown", "Enter");
    const lines = report(
      "--mine",
      "--view",
      "lines",
      "--function",
      expected[0].function,
      recording,
    );
    const selfValues = (await viewer.rows("Source")).map(({ values }) => values[1]);
    assert.equal(Math.max(...selfValues), lines[0].self);
  },

  async "the switch for frames has the figures of --frames, alone and with --mine"(viewer) {
    const script = "def key(n):\n  return sum(range(n))\nsorted(range(4000), key=key)\n";
    const python = record("python.sonde", "/usr/bin/python3", write("sort.py", script));
    await viewer.open(html(python), "#view=functions");
    const assertLike = async (...options: string[]) => {
      const figures = (rows: unknown[]) => rows.map(String).slice(0, 20);
      assert.deepEqual(
        figures((await viewer.rows("Functions")).map(({ values }) => values)),
        figures(report(...options, python).map(({ self, total }) => [self, total])),
      );
    };
    await assertLike();
    await viewer.press("Native");
    await assertLike("--frames", "native");
    await viewer.press("All frames");
    await assertLike("--frames", "all");
    await viewer.press("My code");
    await assertLike("--frames", "all", "--mine");
  },

  async "a library function that the switch hides says so"(viewer) {
    await viewer.open(page, "#view=functions");
    await viewer
      .row("Functions", "_start")
      .or(viewer.page.locator("tr[aria-rowindex]", { hasText: "libc.so.6" }))
      .first()
      .click();
    await viewer.type("m");
    assert.match(await viewer.text(".absence"), /not your code/);
  },

  async "source is read by keys alone, and the picked row is in the address"(viewer) {
    await viewer.open(page, "#code=mine");
    await viewer.type("5");
    await viewer.table("Source").and(viewer.page.locator(":focus")).waitFor();
    const picked = (label: string) =>
      viewer.table(label).locator("[aria-selected=true]").innerText();
    await viewer.type("ArrowDown", "ArrowDown");
    const line = await picked("Source");
    await viewer.reopen();
    assert.equal(await picked("Source"), line);
    await viewer.type("ArrowUp", "ArrowRight", "ArrowDown");
    const instruction = await picked("Disassembly");
    await viewer.reopen();
    assert.equal(await picked("Disassembly"), instruction);
  },
});
