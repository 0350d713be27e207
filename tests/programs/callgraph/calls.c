// Every way that a C compiler makes a call. It includes no header, so that it builds for an ABI
// whose C library is not installed.

#define OPAQUE __attribute__((noinline, noclone))
#define LEAF(name, factor) \
  OPAQUE int name(int x) { return sink += x * (factor); }
#define LOCAL_LEAF(name, factor) static LEAF(name, factor)

int puts(const char* text);
long atol(const char* text);
void abort(void) __attribute__((noreturn));

volatile int sink;

LEAF(alpha, 3)
LEAF(beta, 5)
LEAF(gamma_ray, 7)
LEAF(delta, 9)
LOCAL_LEAF(local_one, 11)
LOCAL_LEAF(local_two, 13)
LEAF(only_by_pointer, 15)
LEAF(only_in_table, 17)
LEAF(never_called, 19)

int (*volatile hook)(int) = only_by_pointer;
int (*table[4])(int) = {only_in_table, only_by_pointer, only_in_table, only_in_table};

OPAQUE int tail_caller(int x) { return alpha(x + 1); }
OPAQUE int tail_to_import(const char* text) { return puts(text); }
OPAQUE int through_pointer(int x) { return hook(x) + 1; }
OPAQUE int tail_through_pointer(int x) { return hook(x); }
OPAQUE int tail_through_table(int x) { return table[x & 3](x); }
OPAQUE int recursive(int x) { return x < 2 ? beta(x) : recursive(x - 1) ^ recursive(x - 2); }

__attribute__((cold)) OPAQUE int complain(int x) { return puts("unlikely") + x; }

OPAQUE int with_cold_half(int x) {
  if (x == 12345) x = complain(x) + delta(x);
  if (x == 54321) abort();
  return beta(x) + 1;
}

// So many callees that their addresses, hoisted out of the loop, spill to the stack.
OPAQUE int loop(int count) {
  int sum = 0;
  for (int i = 0; i < count; ++i) {
    sum += alpha(i) + beta(sum) + gamma_ray(i) + delta(sum) + local_one(i) + local_two(sum);
    sum += tail_caller(i) + with_cold_half(i & 7) + through_pointer(sum) + recursive(i & 3);
    sum += alpha(sum) + local_one(sum) + local_two(i) + (int)atol("1");
  }
  return sum;
}

// The cases end alike, so that a compiler may merge their calls into one instruction.
OPAQUE int merged_cases(int x, int y) {
  switch (x) {
    case 0:
      y = alpha(y);
      break;
    case 1:
      y = beta(y);
      break;
    case 2:
      y = gamma_ray(y);
      break;
    case 3:
      y = delta(y);
      break;
    case 4:
      y = local_one(y);
      break;
    case 5:
      y = local_two(y);
      break;
    default:
      break;
  }
  return y * 3 + sink;
}

// It has no frame, so its computed jump looks much like a tail call.
OPAQUE int leaf_switch(int x) {
  switch (x) {
    case 0:
      return sink + 4;
    case 1:
      return sink * 7;
    case 2:
      return alpha(x);
    case 3:
      return sink << 2;
    case 4:
      return local_one(sink);
    case 5:
      return sink ^ 85;
    default:
      return 0;
  }
}

OPAQUE int two_switches(const char* code) {
  int value = 0;
  for (; *code; ++code) {
    switch (*code) {
      case 'a':
        value += local_one(value);
        break;
      case 'b':
        value -= local_two(value);  // fall through
      case 'c':
        value ^= local_one(value + 1);
        continue;
      case 'd':
        value = beta(value) * 2;
        break;
      case 'e':
        abort();
      case 'f':
        value |= local_two(3);
        break;
      default:
        break;
    }
    switch (value & 7) {
      case 0:
        value += gamma_ray(1);
        break;
      case 1:
        value += local_two(value) * 5;
        break;
      case 2:
        value -= 7;
        break;
      case 3:
        value *= local_one(9);
        break;
      case 4:
        value >>= 1;
        break;
      case 5:
        value ^= delta(value);
        break;
      default:
        break;
    }
  }
  return value;
}

OPAQUE int threaded(const unsigned char* code) {
  static const void* const labels[] = {&&add, &&twice, &&stop};
  int value = 0;
  goto* labels[*code++];
add:
  value += local_one(value);
  goto* labels[*code++];
twice:
  value += beta(value) * 2;
  goto* labels[*code++];
stop:
  return value;
}

OPAQUE int variable_frame(int count) {
  volatile char buffer[count + 1];
  buffer[0] = (char)alpha(count);
  for (int i = 0; i < count; ++i) buffer[i] = (char)(local_two(i) + gamma_ray(i));
  return beta(buffer[count / 2]) + 1;
}

// MIPS needs more than one instruction to reach into this frame.
OPAQUE int huge_frame(int count) {
  volatile char buffer[70000];
  for (int i = 0; i < count; ++i) {
    buffer[i] = (char)(local_one(i) + local_two(buffer[i]) + alpha(i) + beta(i) + delta(count));
    buffer[i + 1] = (char)(gamma_ray(i) + tail_caller(i) + leaf_switch(i) + recursive(i));
  }
  return buffer[count];
}

struct handler {
  int (*run)(int);
};

OPAQUE void replace(struct handler* handler) { handler->run = hook; }

// What is stored here is not what is called.
OPAQUE int replaced_pointer(int x) {
  struct handler handler = {never_called};
  replace(&handler);
  return handler.run(x) + 1;
}

int main(int argc, char** argv) {
  int sum = loop(argc > 1 ? (int)atol(argv[1]) : 1);
  sum += tail_through_pointer(argc) + tail_through_table(argc) + merged_cases(argc, sum);
  sum += leaf_switch(argc) + two_switches("abc") + threaded((const unsigned char*)"\0\1\2");
  sum += variable_frame(argc) + replaced_pointer(argc);
  if (argc > 5) sum += tail_to_import(argv[5]);
  sink = sum;
  return 0;
}
