#include "record/frame_decoder.h"

namespace sonde::record {

model::StackId FrameDecoder::extend(model::Builder& builder, model::StackId caller,
                                    unwind::Frame frame) {
  if (frame.is_outside_modules()) {
    if (!generated_) {
      generated_ = builder.module({.kind = model::ModuleKind::kGenerated, .path = "[generated]"});
    }
    return builder.stack(caller, builder.location(generated_, frame.address()));
  }
  const auto found = modules_.find(frame.module());
  if (found == modules_.end()) {
    const bool is_gap = frame == unwind::Frame::omitted();
    return builder.stack(
        caller, builder.marker(is_gap ? model::Marker::kOmittedFrames : model::Marker::kCutStack));
  }
  const Known& known = found->second;
  if (!known.module) return caller;
  return builder.stack(caller, builder.location(known.module, known.link_address + frame.offset()));
}

std::optional<model::Location> FrameDecoder::find(unwind::Frame frame) const {
  const auto found = frame.is_outside_modules() ? modules_.end() : modules_.find(frame.module());
  if (found == modules_.end() || !found->second.module) return std::nullopt;
  return model::Location{found->second.module, found->second.link_address + frame.offset()};
}

}  // namespace sonde::record
