#include "collector/unloading.h"

#include <atomic>

#include "collector/brief_wait.h"

namespace sonde::collector {
namespace {

std::atomic<int> running_dlcloses;
std::atomic<int> library_holds;

}  // namespace

void begin_unloading() {
  ++running_dlcloses;
  // A signal handler may have jumped out of a traced call, whose hold then never ends.
  if (!wait_briefly_until([] { return library_holds <= 0; })) library_holds = 0;
}

void end_unloading() { --running_dlcloses; }

void forget_unloading() {
  running_dlcloses = 0;
  library_holds = 0;
}

bool LibraryHold::take() {
  if (is_taken_) return true;
  ++library_holds;
  is_taken_ = running_dlcloses <= 0;
  if (!is_taken_) release();
  return is_taken_;
}

// begin_unloading() may have given up on this hold.
void LibraryHold::release() {
  int holds = library_holds;
  while (holds > 0 && !library_holds.compare_exchange_weak(holds, holds - 1)) {
  }
}

}  // namespace sonde::collector
