// Functions that a compiler inlines, copies and splits.

#include <cstdio>
#include <cstdlib>
#include <string>

volatile int sink;

namespace geometry {

struct Shape {
  int side;
  __attribute__((noinline)) int area(int scale) const;
  __attribute__((noinline)) int area(double scale) const;
  __attribute__((noinline)) std::string label() const;
};

// Both inlined and called, and without a symbol in GCC's debug data.
static inline __attribute__((always_inline)) int square(int x) { return sink = x * x; }
int (*volatile square_pointer)(int) = square;

namespace {
inline __attribute__((always_inline)) int hidden(int x) { return sink = square(x) + 3; }
}  // namespace

int Shape::area(int scale) const { return hidden(side) * scale; }
int Shape::area(double scale) const { return static_cast<int>(square(side) * scale); }
std::string Shape::label() const { return side > 3 ? "large" : "small"; }

template <typename Number>
__attribute__((noinline)) Number twice(Number x) {
  return x * 2 + sink;
}

}  // namespace geometry

__attribute__((cold, noinline)) void complain(int x) { std::printf("%d\n", x); }

__attribute__((noinline)) int splits(int x) {
  if (x == 12345) {
    complain(x);
    std::abort();
  }
  return sink = x;
}

static __attribute__((noinline)) int copied(const int* x, int factor) { return sink = *x * factor; }

// The linker drops it with --gc-sections, and leaves its debug data at address 0.
void unused() {
  __asm__ volatile(".fill 20000, 1, 0x90");
  sink = 2;
}

int main(int argc, char** /*argv*/) {
  const geometry::Shape shape{argc};
  std::puts(shape.label().c_str());
  return shape.area(argc) + shape.area(0.5 * argc) + geometry::twice(argc) + splits(argc) +
         copied(&argc, 7);
}
