#pragma once

namespace sonde::collector {

// Installs the handler of wire::kSampleSignal. Whatever handler it finds there is glibc's, and
// goes on getting the cancellation requests.
void claim_sample_signal();

}  // namespace sonde::collector
