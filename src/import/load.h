#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/merge.h"
#include "model/profile.h"

namespace sonde::import {

// One profile on disk.
struct Input {
  std::string path;
  std::string program;  // the executable that was named with it, for a gmon.out; else empty
  // For a gprofng experiment: whether to fill Profile::calls for the heap and for locks, and
  // whether stacks keep the frames of gprofng's own libraries, such as its `malloc`.
  bool each_call = false;
  bool keeps_tracer_frames = false;
};

// Sorts a command's operands into inputs. An executable is no input itself: it serves the gmon.out
// files after it, and the first one also serves those before it. An experiment group stands for its
// members. Without operands, the input is the newest recording or experiment in the current folder.
std::vector<Input> find_inputs(const std::vector<std::string>& operands);
bool is_group(const std::string& operand);

struct LoadOptions {
  // Sees each input alone, validated and symbolized, before it joins the sum. It may drop or
  // combine samples.
  std::function<void(model::Profile&)> each_input;
  // Applies only if there are several inputs.
  model::MergeSamples samples = model::MergeSamples::kKeepEach;
};

// Reads inputs of any format, recognised by content, one at a time, and sums them. The profile is
// validated, has a run for each input, and each of its locations has a frame. Throws an Error that
// names the input at fault.
model::Profile load_inputs(std::span<const Input> inputs, const LoadOptions& options = {});

inline model::Profile load(const std::vector<std::string>& operands,
                           const LoadOptions& options = {}) {
  return load_inputs(find_inputs(operands), options);
}

}  // namespace sonde::import
