// Exception handlers, virtual calls and templates. It includes no header, so that it builds for an
// ABI whose C++ library is not installed.

#define OPAQUE __attribute__((noinline))

volatile int sink;

namespace shapes {

struct Shape {
  virtual int area() const = 0;
};

struct Guard {
  OPAQUE ~Guard() { sink = 1; }
};

OPAQUE int check(int x) {
  if (x < 0) throw x;
  return sink + x;
}

OPAQUE int recover(int x) { return sink = x; }

template <typename Number>
OPAQUE Number twice(Number x) {
  return x * 2 + sink;
}

OPAQUE int measure(const Shape& shape) { return shape.area() + 1; }

OPAQUE int guarded(int x) {
  const Guard guard;
  try {
    for (int i = 0; i < x; ++i) x -= check(i);
    return twice(x) + static_cast<int>(twice(1.5 * x));
  } catch (int thrown) {
    return recover(thrown) + 1;
  }
}

}  // namespace shapes
