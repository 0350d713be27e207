#include "html/trim.h"

#include <unordered_map>
#include <utility>

#include "binary/names.h"

namespace sonde::html {
namespace {

// Empties a table, and moves back each row that is asked for.
template <typename Row>
class Keeper {
 public:
  explicit Keeper(Table<Row>& table)
      : table_(table), old_(std::exchange(table, {})), new_ids_(old_.size()) {}

  // Returns the row's new id.
  Id<Row> keep(Id<Row> id) {
    if (!id) return id;
    if (!new_ids_[id]) new_ids_[id] = table_.add(std::move(old_[id]));
    return new_ids_[id];
  }

 private:
  Table<Row>& table_;
  Table<Row> old_;
  Table<Id<Row>, Id<Row>> new_ids_;
};

void drop_unused_stacks(model::Profile& profile) {
  std::vector<bool> used(profile.stacks.size());
  for (const model::SampleTable& table : profile.samples) {
    for (model::StackId id : table.stack) {
      for (; id && !used[id.index()]; id = profile.stacks[id].caller) used[id.index()] = true;
    }
  }
  // Keeping them in their old order leaves callers before callees.
  Keeper stacks(profile.stacks);
  for (std::size_t index = 0; index < used.size(); ++index) {
    if (used[index]) stacks.keep(model::StackId(index));
  }
  for (model::Stack& stack : profile.stacks) stack.caller = stacks.keep(stack.caller);
  for (model::SampleTable& table : profile.samples) {
    for (model::StackId& id : table.stack) id = stacks.keep(id);
  }
}

void drop_unused_resources(model::Profile& profile) {
  Keeper resources(profile.resources);
  for (model::SampleTable& table : profile.samples) {
    for (model::ResourceId& id : table.resource) id = resources.keep(id);
  }
}

}  // namespace

void drop_unused_rows(model::Profile& profile) {
  drop_unused_resources(profile);
  drop_unused_stacks(profile);
  Keeper locations(profile.locations);
  for (model::Stack& stack : profile.stacks) stack.location = locations.keep(stack.location);

  Keeper functions(profile.functions);
  Keeper files(profile.files);
  std::vector<model::Frame> frames;
  for (const model::LocationId id : profile.locations.ids()) {
    const std::size_t first = frames.size();
    for (const model::Frame& frame : profile.frames_of(id)) {
      frames.push_back({functions.keep(frame.function), files.keep(frame.file), frame.line});
    }
    profile.locations[id].first_frame = first;
  }
  profile.frames = std::move(frames);
  for (model::Function& function : profile.functions) function.file = files.keep(function.file);
}

void join_namesakes(model::Profile& profile) {
  std::unordered_map<std::string, model::FunctionId> latest;
  for (const model::FunctionId id : profile.functions.ids()) {
    model::Function& function = profile.functions[id];
    function.name = std::string(binary::without_clone_suffixes(function.name));
    latest[function.name] = id;
  }
  for (model::Frame& frame : profile.frames) {
    frame.function = latest.at(profile.functions[frame.function].name);
  }
}

}  // namespace sonde::html
