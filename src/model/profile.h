#pragma once

#include <deque>
#include <span>
#include <string_view>
#include <vector>

#include "model/code.h"
#include "model/run.h"
#include "model/samples.h"

namespace sonde::model {

// What every input becomes, and all that a report or an export reads.
struct Profile {
  Table<Run> runs;
  Table<Process> processes;
  Table<Thread> threads;

  Table<Module> modules;
  Table<SourceFile> files;
  Table<Function> functions;
  std::vector<Frame> frames;
  Table<Location> locations;
  Table<Stack> stacks;

  Table<Resource> resources;
  Table<LabelSet> label_sets;
  Table<CallClass> call_classes;
  Table<HeapLevel> heap_levels;
  Table<HeapLevel> resident_levels;
  Table<Mark> marks;
  Table<Snapshot> snapshots;

  std::deque<SampleTable> samples;  // a deque, so that references outlive the adding of a metric

  // Innermost first.
  std::span<const Frame> frames_of(LocationId id) const {
    return std::span(frames).subspan(locations[id].first_frame, locations[id].frame_count);
  }
  bool is_marker(LocationId id, Marker marker) const;

  // Those of the sample's thread and of its run, in the order of their keys.
  std::vector<Label> labels_of(const Sample& sample) const;
  // The tables that make up a metric: its own, and those of its parts. Empty if not recorded.
  std::vector<const SampleTable*> tables_of(std::string_view metric) const;
};

// Throws an Error unless every id names a row, callers precede callees and columns are equal in
// length. Code that is handed a validated profile need check none of these.
void validate(const Profile& profile);
// For a valid profile that has gained samples.
void validate_samples(const Profile& profile);

}  // namespace sonde::model
