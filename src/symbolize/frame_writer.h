#pragma once

#include <span>
#include <string>
#include <unordered_map>

#include "binary/function.h"
#include "model/builder.h"

namespace sonde::symbolize {

// Turns the frames of one module into rows of a profile.
class FrameWriter {
 public:
  FrameWriter(model::Builder& builder, model::ModuleId module)
      : builder_(builder), module_(module) {}

  void write(model::LocationId location, std::span<const binary::Frame> frames);
  // For a location that is known by nothing but a name.
  void write(model::LocationId location, const std::string& name);

 private:
  model::SourceFileId add(const binary::SourceFile* file);
  model::FunctionId add(const binary::SourceFunction& function);

  model::Builder& builder_;
  model::ModuleId module_;
  std::unordered_map<const binary::SourceFile*, model::SourceFileId> files_;
  std::unordered_map<const binary::SourceFunction*, model::FunctionId> functions_;
};

}  // namespace sonde::symbolize
