#include "model/samples.h"

namespace sonde::model {

void SampleTable::add(const Sample& sample) {
  stack.push_back(sample.stack);
  thread.push_back(sample.thread);
  time_ns.push_back(sample.time_ns);
  value.push_back(sample.value);
  cpu.push_back(sample.cpu);
  resource.push_back(sample.resource);
}

void SampleTable::set(std::size_t row, const Sample& sample) {
  stack[row] = sample.stack;
  thread[row] = sample.thread;
  time_ns[row] = sample.time_ns;
  value[row] = sample.value;
  cpu[row] = sample.cpu;
  resource[row] = sample.resource;
}

void SampleTable::resize(std::size_t rows) {
  stack.resize(rows);
  thread.resize(rows);
  time_ns.resize(rows);
  value.resize(rows);
  cpu.resize(rows);
  resource.resize(rows);
}

void SampleTable::clear() { *this = SampleTable{.metric = metric}; }

}  // namespace sonde::model
