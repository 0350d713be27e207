#include "collector/python/stacks.h"

#include <atomic>

#include "collector/function_sender.h"
#include "collector/own_memory.h"
#include "collector/python/code_watch.h"
#include "collector/session.h"
#include "runtime/python/thread_name.h"

namespace sonde::collector::python {
namespace {

void send_thread_name(const Found& python, std::uint64_t thread_root, wire::Stream& stream) {
  OwnMemory memory;
  char buffer[runtime::python::kLongestThreadName];
  const std::string_view name =
      runtime::python::read_thread_name(python.interpreter, memory, thread_root, buffer);
  if (name.empty()) return;
  stream.write(wire::ThreadName{.header = {.time_ns = now()}}, name.data(), name.size());
}

std::atomic<std::uint32_t> image_told_of_build;

}  // namespace

void tell_of_unknown_build(const Found& python, wire::Stream& stream) {
  const wire::UnknownPython record = {{.time_ns = now()}, python.interpreter.version};
  if (image_told_of_build != session.image && stream.write(record))
    image_told_of_build = session.image;
}

Stacks* Stacks::make() { return static_cast<Stacks*>(map_memory(sizeof(Stacks))); }

void Stacks::destroy(Stacks* stacks) {
  if (stacks) unmap_memory(stacks, sizeof(Stacks));
}

bool Stacks::read(const Found& python, const unwind::Trace& native, const Caller& caller,
                  wire::Stream& stream) {
  namespace reader = runtime::python;
  const reader::Interpreter& interpreter = python.interpreter;
  const runtime::AddressRange& loop = interpreter.eval_loop;
  evals_.set_code(unwind::Frame::in_module(python.code.module, loop.start - python.code.start),
                  loop.end - loop.start);
  const auto& [stack, stack_pointer, state, most_frames, is_traced_call] = caller;
  const reader::ThreadView thread = {
      .identity = {.pthread = {stack.pthread, std::uint64_t{stack.pthread} + 1}},
      .stack = {stack_pointer, stack.holds_word(stack_pointer) ? stack.high : 0},
      .has_permanent_runtime = python.code.is_permanent,
      .certain_state = reinterpret_cast<std::uintptr_t>(state),
      .is_read_often = is_traced_call,
      .code_generation = is_traced_call ? code_watch.generation() : 0,
      .expected_runs = evals_.expected_runs(native),
      .most_frames = most_frames != 0 ? most_frames : SIZE_MAX};
  OwnMemory memory;
  FunctionSender<wire::PythonFunction> functions(stream);
  const reader::Chain chain =
      read_chain({interpreter, memory, functions}, thread, states_, codes_, chain_);
  code_watch.learn_type(codes_.code_type());
  if (chain.end == reader::Chain::End::kRefused) return false;
  if (chain.thread_root != 0 && reader::is_time_to_read_name(++named_stacks_)) {
    send_thread_name(python, chain.thread_root, stream);
  }
  return true;
}

const unwind::Trace& Stacks::mix(const Found& python, const unwind::Trace& native) {
  return runtime::mix(runtime::python::Walker(python.interpreter, chain_, evals_), native,
                      &stack_pointers_, mixed_);
}

}  // namespace sonde::collector::python
