// usage: node scenes.js SCENE
// Each scene prints `NAME SECONDS` lines, by its thread's CPU clock.
const { Worker, isMainThread } = require('node:worker_threads');
const vm = require('node:vm');
const zlib = require('node:zlib');

function hash(count) {
  let x = 1;
  for (let i = 0; i < count; i++) x = (x * 31 + i) | 0;
  return x;
}

function fib(n) { // the line of fib
  return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

function litter(count) {
  const kept = [];
  for (let i = 0; i < count; i++) kept[i % 20000] = { i, get: () => i };
  return kept;
}

// The thread's own clock, since V8 compiles and collects in other threads.
function now() {
  const fields = require('node:fs').readFileSync('/proc/thread-self/schedstat', 'latin1');
  return Number.parseInt(fields) / 1e9;
}

function turn(work, size, seconds, name = work.name) {
  const start = now();
  while (now() - start < seconds) {
    // Reading the clock is slow, and slower after some work than after other.
    for (let call = 0; call < 8; call++) work(size);
  }
  console.log(name, now() - start);
}

function refine(x) {
  const y = x;
  return 1 / (y + 1 / (y + 1 / (y + 1 / (y + 1 / (y + 1 / (y + 1 / (y + 1 / (y + 1 / (y + 1 / (y + 1 / (y + 1 / (y + 1 / (y + 1 / y))))))))))))); // the hot line
}

function solve(count) {
  let x = 0.5;
  for (let i = 0; i < count; i++) {
    x = refine(x); // the calling line
  }
  return x;
}

function squeeze(data) {
  return zlib.deflateSync(data, { level: 9 });
}

class Shape {
  área𝓏(size) {
    return fib(size) + 1;
  }
}
const table = {};
table.assigned = function (size) {
  return fib(size) + 2;
};

// Two functions of one shape, so that each takes the other's addresses once that is collected.
function plug(letter, round) {
  const source = `(function plug${letter}(n) { let x = ${round};
      for (let i = 0; i < n; i++) x = (x * 31 + i) | 0; return x; })`;
  return new vm.Script(source, { filename: 'plug.js' }).runInThisContext();
}
function runA(round) { return plug('A', round)(1e6) + 1; }
function runB(round) { return plug('B', round)(1e6) + 1; }

// (func (export "spin") (param i32) (loop (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1))))))
const SPIN = '0061736d0100000001050160017f0003020100070801047370696e00000a10010e000340200041016b22000d000b0b';

const scenes = {
  shares() {
    turn(hash, 2e6, 0.2);
    turn(fib, 27, 0.3);
    turn(litter, 1e5, 0.4);
  },
  line() {
    turn(solve, 1e5, 0.6);
  },
  names() {
    turn(new Shape().área𝓏, 27, 0.1);
    turn(table.assigned, 27, 0.1, 'table.assigned');
    turn((size) => fib(size) + 3, 27, 0.1, 'arrow'); // the line of the arrow
  },
  native() {
    turn(squeeze, Buffer.from(Array.from({ length: 1 << 15 }, () => Math.random() * 6)), 0.3);
    const { spin } = new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(SPIN, 'hex'))).exports;
    turn(spin, 1e7, 0.2, '[WebAssembly]');
  },
  worker() {
    if (isMainThread) new Worker(__filename, { argv: ['worker'] });
    else scenes.shares();
  },
  switches() {
    const cases = Array.from({ length: 200 }, (_, i) => `case ${i}: x += ${i}; break;`).join('');
    const source = `(function choose(n) { let x = 0; switch (n) { ${cases} } return x + fib(n); })`;
    turn(eval(source), 25, 0.2);
  },
  collected() {
    for (let round = 0; round < 20; round++) {
      runA(round);
      gc();
      runB(round);
      gc();
    }
  },
  service() {
    for (let round = 0; round < 5; round++) [hash(2e6), fib(27), litter(1e5)];
    console.log('ready');
    process.stdin.once('data', scenes.shares);
  },
  quiet() {
    const dive = (depth) => dive(depth + 1) + 1;
    let overflows = 0;
    for (let round = 0; round < 50; round++) {
      try {
        dive(0);
      } catch {
        overflows++;
      }
      litter(2e4);
    }
    console.log(overflows, process.execArgv, Object.keys(process.env));
  },
};

scenes[process.argv[2]]();
