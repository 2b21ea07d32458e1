#include "python/xla_call.hpp"

#include <map>
#include <mutex>

namespace kernelc::python {
namespace {

std::int32_t type_in_c(xla::Element element, const std::string& name) {
  switch (element) {
    case xla::Element::boolean: return KERNELC_BOOL;
    case xla::Element::i8: return KERNELC_I8;
    case xla::Element::i16: return KERNELC_I16;
    case xla::Element::i32: return KERNELC_I32;
    case xla::Element::i64: return KERNELC_I64;
    case xla::Element::u8: return KERNELC_U8;
    case xla::Element::u16: return KERNELC_U16;
    case xla::Element::u32: return KERNELC_U32;
    case xla::Element::u64: return KERNELC_U64;
    case xla::Element::f32: return KERNELC_F32;
    case xla::Element::f64: return KERNELC_F64;
    case xla::Element::c64: return KERNELC_C64;
    case xla::Element::c128: return KERNELC_C128;
  }
  throw Error('`' + name + "` has a type that kernelc cannot read; convert it first");
}

template <class CArray>
CArray from_buffer(const std::string& name, const xla::Buffer& buffer, bool is_on_gpu) {
  if (buffer.rank > KERNELC_MAX_RANK) throw Error('`' + name + "` has too many axes");
  CArray array{.name = name.c_str(),
               .data = buffer.data,
               .type = type_in_c(buffer.element, name),
               .rank = static_cast<std::int32_t>(buffer.rank),
               .on_gpu = is_on_gpu};
  std::copy_n(buffer.shape, buffer.rank, array.shape);
  return array;
}

struct PublishedCalls {
  std::mutex mutex;
  std::map<std::string, std::weak_ptr<XlaCall>, std::less<>> by_key;
};

// Never freed, since XLA's threads may outlast the destructors of statics.
PublishedCalls& published_calls() {
  static auto* const calls = new PublishedCalls;
  return *calls;
}

}  // namespace

void XlaCall::execute(const xla::Buffers& operands, const xla::Buffers& results, bool is_on_gpu,
                      void* stream) const {
  if (operands.count != std::ssize(names.inputs) + std::ssize(names.cotangents) ||
      results.count != std::ssize(names.outputs))
    throw Error("XLA gave another number of arrays than the model was wrapped for");
  Request whole = request;
  whole.stream = stream;
  std::vector<Input> cotangents;
  const xla::Buffer* const* operand = operands.items;
  for (const std::string& name : names.inputs)
    whole.inputs.emplace_back(from_buffer<kernelc_input>(name, **operand++, is_on_gpu));
  for (const std::string& name : names.cotangents)
    cotangents.emplace_back(from_buffer<kernelc_input>(name, **operand++, is_on_gpu));
  const xla::Buffer* const* result = results.items;
  for (const std::string& name : names.outputs)
    whole.outputs.emplace_back(from_buffer<kernelc_result>(name, **result++, is_on_gpu));
  std::ignore = cotangents.empty() ? model.run(whole) : model.vjp(whole, cotangents);
}

std::shared_ptr<XlaCall> publish(const std::string& key, XlaCall call) {
  auto& [mutex, by_key] = published_calls();
  const std::scoped_lock lock(mutex);
  std::erase_if(by_key, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<XlaCall> shared = by_key[key].lock();
  if (!shared) by_key[key] = shared = std::make_shared<XlaCall>(std::move(call));
  return shared;
}

std::shared_ptr<XlaCall> find_call(std::string_view key) {
  auto& [mutex, by_key] = published_calls();
  const std::scoped_lock lock(mutex);
  const auto found = by_key.find(key);
  return found != by_key.end() ? found->second.lock() : nullptr;
}

}  // namespace kernelc::python
