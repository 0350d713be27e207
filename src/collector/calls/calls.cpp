#include "collector/calls/calls.h"

#include <atomic>
#include <utility>

#include "collector/calls/mcount.h"
#include "collector/futex_lock.h"
#include "collector/kernel.h"
#include "collector/libc/symbols.h"
#include "collector/own_memory.h"
#include "collector/session.h"
#include "collector/thread.h"
#include "collector/wine/process.h"
#include "collector/wine/wine.h"
#include "unwind/trace.h"
#include "wire/counters.h"

constinit std::atomic<bool> sonde_counts_calls;
constinit std::atomic<std::uint32_t> sonde_code_generation;
constinit void* sonde_next_mcount;
constinit void* sonde_next_fentry;
[[gnu::tls_model(
    "initial-exec")]] constinit thread_local sonde::collector::calls::Table* sonde_arcs;

namespace sonde::collector::calls {
namespace {

wire::Counters* counters;
[[gnu::tls_model("initial-exec")]] constinit thread_local wire::Stream* own_stream;

template <typename Process>
bool find_frame(std::uintptr_t address, wire::Stream& stream, unwind::Frame& frame) {
  Process process(stream, {}, 0);
  unwind::Code code;
  frame = process.find_code(address, code)
              ? unwind::Frame::in_module(code.module, address - code.start)
              : unwind::Frame::outside_modules(address);
  return !process.found_arena_full();
}

// The call that returns to an address. False if the arena stays full.
bool find_call(std::uintptr_t return_address, wire::Stream& stream, unwind::Frame& frame) {
  auto* find = find_frame<OwnProcess>;
  if constexpr (wine::kIsPossible) {
    if (wine::presence == wine::Presence::kSupported) find = find_frame<wine::WindowsProcess>;
  }
  for (int attempt = 0; !find(return_address - 1, stream, frame); ++attempt) {
    if (!wait_briefly_for_room(attempt)) return false;
  }
  return true;
}

// False if none is left.
bool take_counter(Table& table, std::uint32_t& index) {
  using wire::Counters;
  if (table.next_counter == table.end_counter) {
    if (counters->taken >= Counters::kLimit) return false;
    const std::uint32_t first = counters->taken.fetch_add(Counters::kBatch);
    if (first > Counters::kLimit - Counters::kBatch) return false;
    table.next_counter = first;
    table.end_counter = first + Counters::kBatch;
  }
  index = table.next_counter++;
  return true;
}

// Gives the arc a counter, unless it has one for the code that is at its addresses now.
bool identify(Arc& arc, Table& table, wire::Stream& stream) {
  unwind::Frame caller;
  unwind::Frame callee;
  if (!find_call(arc.caller, stream, caller) || !find_call(arc.callee, stream, callee))
    return false;
  const auto identity = static_cast<std::uint32_t>(
      unwind::extend_hash(unwind::extend_hash(1, caller.bits()), callee.bits()));
  if (arc.counter && arc.identity == identity) return true;

  wire::CallCounter record = {.caller = caller.bits(), .callee = callee.bits()};
  if (!take_counter(table, record.index) || !announce(stream, record)) return false;
  arc.counter = &counters->counts[record.index];
  arc.identity = identity;
  return true;
}

// Signals must be blocked, here and below.
void count(std::uintptr_t caller, std::uintptr_t callee, Table*& table, wire::Stream& stream) {
  if (!table || table->is_crowded()) {
    Table* larger = Table::grow(table);
    if (!larger) {
      ++counters->uncounted;
      return;
    }
    table = larger;
  }
  Arc& arc = table->find(caller, callee);
  table->used += arc.callee == 0;
  arc.caller = caller;
  arc.callee = callee;
  arc.generation = sonde_code_generation;
  if (!identify(arc, *table, stream)) {
    arc.counter = &counters->uncounted;
    arc.identity = 0;
  }
  ++*arc.counter;
}

// For the threads that are not sampled: a signal handler may run before that begins, or after it
// ends.
class Strays {
 public:
  void count(std::uintptr_t caller, std::uintptr_t callee) {
    const FutexLock::Held held(lock_);
    if (!has_stream_) {
      stream_.open(session.arena);
      has_stream_ = announce(stream_, wire::SideStream{.image = session.image});
    }
    if (has_stream_) {
      calls::count(caller, callee, table_, stream_);
    } else {
      ++counters->uncounted;
    }
  }

  // Another thread may have been in the middle of changing the table.
  void forget_after_fork() {
    lock_.reset_after_fork();
    has_stream_ = false;
    table_ = nullptr;
  }

 private:
  FutexLock lock_;
  bool has_stream_ = false;
  wire::Stream stream_;
  Table* table_ = nullptr;
};

constinit Strays strays;

}  // namespace

void find_libc_counters() {
  sonde_next_mcount = libc::find_next_definition("_mcount");
  sonde_next_fentry = libc::find_next_definition("__fentry__");
}

void begin() {
  if (!session.settings.counts_calls) return;
  counters = static_cast<wire::Counters*>(
      attach_memory(session.settings.counters_id, sizeof(wire::Counters)));
  sonde_counts_calls = counters != nullptr;
}

bool replaces_libc() { return counters != nullptr; }

void note_unload() {
  if (counters) ++sonde_code_generation;
}

void begin_thread(wire::Stream& stream) { own_stream = &stream; }

void end_thread() {
  own_stream = nullptr;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  Table* table = std::exchange(sonde_arcs, nullptr);
  if (!session.is_withdrawn) Table::free(table);
}

void forget_parent() {
  end_thread();
  strays.forget_after_fork();
}

}  // namespace sonde::collector::calls

void sonde_count_new_arc(std::uintptr_t caller, std::uintptr_t callee) {
  using namespace sonde::collector;
  if (!is_recording()) {
    sonde_counts_calls = false;
    return;
  }
  const SignalsBlocked blocked;
  if (calls::own_stream) {
    current_thread->work_stack.run(
        [&] { calls::count(caller, callee, sonde_arcs, *calls::own_stream); });
  } else {
    calls::strays.count(caller, callee);
  }
}
