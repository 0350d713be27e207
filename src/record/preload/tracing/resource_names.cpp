#include "record/preload/tracing/resource_names.h"

#include "model/lock_resource.h"
#include "record/preload/tracing/descriptor_name.h"

namespace sonde::record {
namespace {

using model::ResourceKind;

ResourceKind kind_of(wire::Activity activity) {
  switch (activity) {
    case wire::Activity::kReadWriteLock:
      return ResourceKind::kReadWriteLock;
    case wire::Activity::kSemaphore:
      return ResourceKind::kSemaphore;
    case wire::Activity::kBarrier:
      return ResourceKind::kBarrier;
    case wire::Activity::kCondition:
      return ResourceKind::kCondition;
    case wire::Activity::kJoin:
      return ResourceKind::kJoin;
    default:
      return ResourceKind::kMutex;
  }
}

model::Resource describe_lock(const Image& image, ResourceKind kind, unwind::Frame lock) {
  return model::lock_resource(kind, image.frames.find(lock), lock.address(), image.pid);
}

}  // namespace

model::ResourceId ResourceNames::lock(const Image& image, const wire::CallStart& record) {
  auto& locks = known_[image.process].locks;
  const std::pair key(record.activity, record.lock);
  if (const auto found = locks.find(key); found != locks.end()) return found->second;
  const ResourceKind kind = kind_of(record.activity);
  if (record.activity == wire::Activity::kGil) return locks[key] = code_.resource({kind, "GIL"});
  if (record.activity == wire::Activity::kJavaMonitor)
    return code_.resource({kind, "synchronized"});
  if (record.activity == wire::Activity::kOpenMpCritical)
    return locks[key] = code_.resource({kind, "omp critical"});
  if (is_full()) return others(kind);
  return locks[key] = code_.resource(describe_lock(image, kind, unwind::Frame(record.lock)));
}

void ResourceNames::name_descriptor(const Image& image, const wire::DescriptorName& record,
                                    std::string_view tail) {
  known_[image.process].channels[record.descriptor] = find_channel(record, tail, image.pid);
  if (!names_files_) return;
  const model::Resource resource = describe_descriptor(record, tail);
  known_[image.process].descriptors[record.descriptor] =
      is_full() ? others(resource.kind) : code_.resource(resource);
}

LocalChannel ResourceNames::channel(model::ProcessId process, std::int32_t descriptor) {
  return known_[process].channels[descriptor];
}

model::ResourceId ResourceNames::descriptor(model::ProcessId process, std::int32_t descriptor) {
  model::ResourceId& id = known_[process].descriptors[descriptor];
  if (!id) id = code_.resource({ResourceKind::kFile, "[not opened]"});
  return id;
}

}  // namespace sonde::record
