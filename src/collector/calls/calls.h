#pragma once

// Counts the calls of code that was built with -pg. The usual case, an arc that the thread has seen
// before, is all in the folder of the instruction set. Unless the recorder asked for counts, each
// call goes on to libc.

#include "wire/stream.h"

namespace sonde::collector::calls {

// Once, at the start, whether or not there is a recorder.
void find_libc_counters();
// Once, if there is a recorder.
void begin();

// Whether we count in place of libc's profiler.
bool replaces_libc();

// Any address may now mean other code.
void note_unload();

// Between these, the calling thread's counters are its own. Whoever else writes to the stream
// meanwhile must block signals.
void begin_thread(wire::Stream& stream);
void end_thread();
// In the child of a fork, whose counters are still its parent's.
void forget_parent();

}  // namespace sonde::collector::calls
