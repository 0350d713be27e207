// Spends its time in fib, under outer. Prints its pid and its result.
function fib(n) {
  return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

function outer() {
  let sum = 0;
  for (let round = 0; round < 20; round++) sum += fib(32);
  return sum;
}

console.log(process.pid, outer());
