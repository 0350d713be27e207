#include "import/gprofng/waits.h"

#include <map>

#include "import/gprofng/timed_call.h"
#include "model/lock_resource.h"

namespace sonde::import::gprofng {
namespace {

using model::ResourceKind;

// A packet does not say what its thread waited for, but its stack does.
ResourceKind kind_of_wait(std::string_view function) {
  if (function.find("cond_") != std::string_view::npos) return ResourceKind::kCondition;
  if (function.find("join") != std::string_view::npos) return ResourceKind::kJoin;
  if (function.find("sem_") != std::string_view::npos) return ResourceKind::kSemaphore;
  return ResourceKind::kMutex;
}

model::Resource describe_lock(const ProcessFolder& process, ResourceKind kind,
                              std::uint64_t address) {
  return model::lock_resource(kind, process.space().variable_at(address), address,
                              process.log().pid);
}

struct WaitSums {
  std::int64_t contention_ns = 0;
  std::int64_t idle_ns = 0;
  std::int64_t count = 0;
};

}  // namespace

void read_waits(ProcessFolder& process) {
  model::Builder& builder = process.builder();
  const DataKind& data = process.log().data.at("synctrace");
  const Field start = data.field("SRQST");
  const Field lock = data.field("SOBJ");
  std::map<std::pair<ResourceKind, std::uint64_t>, model::ResourceId> locks;
  Sums<WaitSums> all;
  process.for_each_event("synctrace", [&](const Event& event) {
    const CallStack& stack = process.stack_of(event);
    const ResourceKind kind = kind_of_wait(stack.traced_function);
    TracedCall call = timed_call(process, event, stack, start);
    call.kind = CallKind::kWait;
    call.address = lock.number_in(event.packet);
    model::ResourceId& resource = locks[{kind, call.address}];
    if (!resource) resource = builder.resource(describe_lock(process, kind, call.address));
    call.resource = resource;

    WaitSums& sums = all.of(event, call.stack, call.resource);
    const bool is_idle = kind == ResourceKind::kCondition || kind == ResourceKind::kJoin;
    add_checked(is_idle ? sums.idle_ns : sums.contention_ns, counted_wait_ns(call));
    ++sums.count;
    if (process.experiment().input.each_call) process.experiment().calls.push_back(call);
  });
  all.write(builder.samples(model::metric("lock-contention")), &WaitSums::contention_ns);
  all.write(builder.samples(model::metric("lock-idle")), &WaitSums::idle_ns);
  all.write(builder.samples(model::metric("lock-count")), &WaitSums::count);
}

}  // namespace sonde::import::gprofng
