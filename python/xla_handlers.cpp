#include "python/xla_handlers.hpp"

#include <mutex>

#include "python/xla_call.hpp"

namespace kernelc::python {
namespace {

using HeldCall = std::shared_ptr<XlaCall>;

xla::Failure failure(const xla::CallFrame& frame, xla::Code code, const char* message) {
  xla::MakeFailure arguments{.message = message, .code = code};
  return frame.api->make_failure(&arguments);
}

std::string_view key_in(const xla::Attributes& attributes) {
  if (attributes.count != 1 || attributes.kinds[0] != xla::text_attribute) return {};
  const auto* text = static_cast<const xla::Text*>(attributes.values[0]);
  return {text->data, text->size};
}

// Python may drop a program that is still running, so only XLA knows when its model can go.
// Each platform has its own copy of XLA, which numbers its own types.
template <bool is_on_gpu>
xla::Failure give_to_program(const xla::CallFrame& frame, const HeldCall& call) {
  static constexpr xla::StateType type{.destroy = [](void* held) { delete static_cast<HeldCall*>(held); }};
  static std::mutex mutex;
  static xla::TypeId id = 0;
  const std::scoped_lock lock(mutex);
  if (id == 0) {
    const std::string name = is_on_gpu ? "kernelc.cuda_call" : "kernelc.cpu_call";
    xla::RegisterType registration{.name = {name.data(), name.size()}, .id = &id, .type = &type};
    if (const xla::Failure refusal = frame.api->register_type(&registration)) return refusal;
  }
  xla::SetState state{
      .context = frame.context, .stage = frame.stage, .type = &id, .state = new HeldCall(call)};
  return frame.api->set_state(&state);
}

template <bool is_on_gpu>
xla::Failure serve(const xla::CallFrame& frame) {
  const HeldCall call = find_call(key_in(frame.attributes));
  if (!call) {
    return failure(frame, xla::Code::not_found,
                   "this program uses a kernelc model that is not in this process; wrap that model, and "
                   "lower the function again");
  }
  if (frame.stage == xla::Stage::instantiate) return give_to_program<is_on_gpu>(frame, call);
  xla::GetStream query{.context = frame.context};
  if (const xla::Failure refusal = is_on_gpu ? frame.api->get_stream(&query) : nullptr) return refusal;
  call->execute(frame.operands, frame.results, is_on_gpu, query.stream);
  return nullptr;
}

template <bool is_on_gpu>
xla::Failure handle(xla::CallFrame* frame) noexcept {
  if (xla::Extension* asked = frame->header.extension;
      asked != nullptr && asked->kind == xla::metadata_extension) {
    // No traits: a run blocks, so it cannot be captured in a CUDA graph.
    xla::Metadata& answer = *reinterpret_cast<xla::MetadataQuery*>(asked)->answer;
    answer.version = {.major = xla::major_version, .minor = xla::minor_version};
    answer.traits = 0;
    answer.state_type = 0;
    return nullptr;
  }
  try {
    return serve<is_on_gpu>(*frame);
  } catch (const Error& error) {
    return failure(*frame, xla::Code::invalid_argument, error.what());
  } catch (const std::exception& error) {
    return failure(*frame, xla::Code::internal, error.what());
  }
}

}  // namespace

xla::Handler* xla_handler(bool is_on_gpu) { return is_on_gpu ? handle<true> : handle<false>; }

}  // namespace kernelc::python
