// Functions that gprof credits to their neighbours, C++ names, and a call back that is never made.

#include <cstdlib>

static volatile unsigned sink;

namespace shapes {

__attribute__((noipa)) void area(int rounds) {
  for (int i = 0; i < rounds; ++i) sink = sink + i;
}

template <typename Inner>
struct Box {};

template <typename Shape>
__attribute__((noipa)) int draw(const Shape& /*shape*/) {
  return 1;
}

}  // namespace shapes

extern "C" {

// Named as the compiler names the part that it splits off a function.
__attribute__((noipa)) static void split_off(int rounds) asm("whole.part.0");
static void split_off(int rounds) {
  for (int i = 0; i < rounds; ++i) sink = sink + i;
}

void outer(int rounds);

__attribute__((noipa)) void inner(int rounds) {
  if (rounds < 0) outer(0);
  split_off(rounds);
  shapes::area(rounds);
  sink = std::abs(rounds);
}

__attribute__((noipa)) void outer(int rounds) {
  inner(rounds);
  sink = 0;
}
}

int main() {
  for (int round = 0; round < 7; ++round) outer(1000);
  return shapes::draw(shapes::Box<shapes::Box<int>>()) - 1;
}
