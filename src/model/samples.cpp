#include "model/samples.h"

namespace sonde::model {

void SampleTable::add(const Sample& sample) {
  stack.push_back(sample.stack);
  thread.push_back(sample.thread);
  time_ns.push_back(sample.time_ns);
  value.push_back(sample.value);
  cpu.push_back(sample.cpu);
}

void SampleTable::clear() { *this = SampleTable{.metric = metric}; }

}  // namespace sonde::model
