// C++ with inlining and overloads. It needs no runtime, so clang can build it as Microsoft's
// compiler would.

namespace geometry {

volatile unsigned sink;

[[gnu::always_inline]] inline void stir(unsigned value) {
  sink = sink * 3 + value;  // the line of stir
}

struct Circle {
  unsigned radius;

  [[gnu::always_inline]] void trace() const {
    for (unsigned i = 0; i < radius; ++i) stir(i);  // the line of trace
  }
};

[[gnu::noinline]] void draw(const Circle& circle) {
  circle.trace();  // the line of draw
  sink = 0;
}

[[gnu::noinline]] void draw(unsigned radius) {
  draw(Circle{radius});
  sink = 1;
}

}  // namespace geometry

[[gnu::noinline]] static void paint(unsigned radius) {
  geometry::draw(radius);
  geometry::sink = 2;
}

extern "C" int start() {
  for (unsigned i = 0; i < 200; ++i) paint(1000000 + i);
  return 0;
}
