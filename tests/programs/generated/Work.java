// Spends its time in fib, under outer. Prints its pid and its result.
public class Work {
  static long fib(int n) {
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
  }

  static long outer() {
    long sum = 0;
    for (int round = 0; round < 60; round++) sum += fib(32);
    return sum;
  }

  public static void main(String[] arguments) {
    System.out.println(ProcessHandle.current().pid() + " " + outer());
  }
}
