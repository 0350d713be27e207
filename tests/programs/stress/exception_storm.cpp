// Two threads throw and catch C++ exceptions through frames with destructors, non-stop.
// expect: worker;catch_loop
#include "stress.h"

#include <stdexcept>

struct Guard {
  long& count;
  ~Guard() { ++count; }
};
FRAME void thrower(int depth, long& destroyed) {
  Guard guard{destroyed};
  if (depth == 0) throw std::runtime_error("storm");
  if (depth > 0) thrower(depth - 1, destroyed);
}
FRAME void catch_loop() {
  long thrown = 0, caught = 0, destroyed = 0;
  for (int64_t end = cpu_us() + 350000; cpu_us() < end;)
    for (int i = 0; i < 50; i++, thrown++) try {
        thrower(4, destroyed);
      } catch (const std::runtime_error& e) {
        caught += strcmp(e.what(), "storm") == 0;
      }
  CHECK(caught == thrown && destroyed == 5 * thrown);
}
FRAME void* worker(void* arg) {
  catch_loop();
  NO_TAIL();
  return arg;
}

int main() {
  pthread_t a = start_thread(worker, nullptr), b = start_thread(worker, nullptr);
  join_thread(a);
  join_thread(b);
  DONE();
  return 0;
}
