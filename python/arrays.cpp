#include "python/arrays.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <bit>

namespace kernelc::python {
namespace {

namespace nb = nanobind;

struct TypeRow {
  std::int32_t type;
  nb::dlpack::dtype dtype;
  std::string_view numpy_name;
};

template <class T>
TypeRow row(const char* name) {
  return {type_of<T>, nb::dtype<T>(), name};
}

const std::vector<TypeRow>& types() {
  static const std::vector<TypeRow> table = {row<double>("float64"),
                                             row<float>("float32"),
                                             row<bool>("bool"),
                                             row<std::int64_t>("int64"),
                                             row<std::int32_t>("int32"),
                                             row<std::int16_t>("int16"),
                                             row<std::int8_t>("int8"),
                                             row<std::uint64_t>("uint64"),
                                             row<std::uint32_t>("uint32"),
                                             row<std::uint16_t>("uint16"),
                                             row<std::uint8_t>("uint8"),
                                             row<std::complex<float>>("complex64"),
                                             row<std::complex<double>>("complex128")};
  return table;
}

const TypeRow& row_of(std::int32_t type) { return *std::ranges::find(types(), type, &TypeRow::type); }

bool is_dense(const Input& input, std::int64_t element_bytes) {
  if (input.strides.empty() || std::ranges::count(input.shape, 0) > 0) return true;
  std::int64_t stride = element_bytes;
  for (std::size_t axis = input.shape.size(); axis-- > 0; stride *= input.shape[axis]) {
    if (input.shape[axis] > 1 && input.strides[axis] != stride) return false;
  }
  return true;
}

const TypeRow& known_type(const std::string& name, const auto& wanted, auto field) {
  const auto known = std::ranges::find(types(), wanted, field);
  if (known == types().end())
    throw Error('`' + name + "` has a type that kernelc cannot read; convert it first");
  return *known;
}

/// DLManagedTensorVersioned. Another major version may change all that follows the deleter.
struct VersionedTensor {
  std::uint32_t major;
  std::uint32_t minor;
  void* manager;
  void (*deleter)(VersionedTensor*);
  std::uint64_t flags;
  nb::dlpack::dltensor tensor;
};

GpuLayout layout_of(const std::string& name, const nb::dlpack::dltensor& tensor) {
  const TypeRow& type = known_type(name, tensor.dtype, &TypeRow::dtype);
  Shape strides;
  for (std::int32_t axis = 0; tensor.strides != nullptr && axis < tensor.ndim; ++axis)
    strides.push_back(tensor.strides[axis] * (tensor.dtype.bits / 8));
  return {std::bit_cast<std::uintptr_t>(tensor.data) + tensor.byte_offset, std::string(type.numpy_name),
          Shape(tensor.shape, tensor.shape + tensor.ndim), strides};
}

Input input_on_gpu(const std::string& name, const GpuLayout& layout) {
  const auto& [address, type, shape, strides] = layout;
  if (!strides.empty() && strides.size() != shape.size())
    throw Error('`' + name + "` needs a stride for each axis");
  Input input(kernelc_input{.name = name.c_str(),
                            .data = std::bit_cast<const void*>(address),
                            .type = known_type(name, type, &TypeRow::numpy_name).type,
                            .on_gpu = true});
  input.shape = shape;
  input.strides = strides;
  return input;
}

}  // namespace

std::pair<GpuLayout, std::uint64_t> read_capsule(const std::string& name, nb::handle capsule) {
  const auto content = [&](const char* kind) {
    return PyCapsule_IsValid(capsule.ptr(), kind) != 0 ? PyCapsule_GetPointer(capsule.ptr(), kind) : nullptr;
  };
  if (const auto* unversioned = static_cast<const nb::dlpack::dltensor*>(content("dltensor")))
    return {layout_of(name, *unversioned), 0};
  const auto* versioned = static_cast<const VersionedTensor*>(content("dltensor_versioned"));
  if (versioned == nullptr) throw Error('`' + name + "` cannot be read as an array");
  if (versioned->major > 1) {
    throw Error('`' + name + "` comes in version " + std::to_string(versioned->major) +
                " of DLPack, and kernelc reads version 1");
  }
  return {layout_of(name, versioned->tensor), versioned->flags};
}

Input as_input(const std::string& name, nb::handle array, std::vector<std::shared_ptr<void>>& owners) {
  if (nb::isinstance<nb::tuple>(array)) return input_on_gpu(name, nb::cast<GpuLayout>(array));
  const auto held = std::make_shared<nb::ndarray<nb::ro>>();
  if (!nb::try_cast(array, *held, /*convert=*/false))
    throw Error('`' + name + "` cannot be read as an array");
  owners.push_back(held);
  Input input(kernelc_input{.name = name.c_str(),
                            .data = held->data(),
                            .type = known_type(name, held->dtype(), &TypeRow::dtype).type});
  for (std::size_t axis = 0; axis < held->ndim(); ++axis) {
    input.shape.push_back(static_cast<std::int64_t>(held->shape(axis)));
    input.strides.push_back(held->stride(axis) * static_cast<std::int64_t>(held->itemsize()));
  }
  return input;
}

Output as_output(const std::string& name, nb::handle array, std::vector<std::shared_ptr<void>>& owners) {
  const Input room = as_input(name, array, owners);
  if (!is_dense(room, row_of(room.type).dtype.bits / 8))
    throw Error("the array for the result `" + name + "` must be contiguous, in C order");
  Output output(kernelc_result{.name = name.c_str(),
                               .data = const_cast<void*>(room.data),
                               .type = room.type,
                               .on_gpu = room.is_on_gpu});
  output.shape = room.shape;
  return output;
}

Input with_own_values(Input input) {
  const std::int64_t element_bytes = row_of(input.type).dtype.bits / 8;
  if (input.is_on_gpu || !is_dense(input, element_bytes))
    throw Error('`' + input.name + "` must be on the host, and contiguous in C order");
  const auto* first = static_cast<const std::byte*>(input.data);
  const auto copy = std::make_shared<std::vector<std::byte>>(
      first, first + detail::element_count(input.shape) * element_bytes);
  input.data = copy->data();
  input.owned = copy;
  return input;
}

nb::object as_numpy(const kernelc_result& result, nb::handle owner, bool is_read_only) {
  const std::vector<std::size_t> shape(result.shape, result.shape + result.rank);
  const nb::dlpack::dtype dtype = row_of(result.type == KERNELC_TEXT ? KERNELC_U32 : result.type).dtype;
  if (is_read_only)
    return nb::ndarray<nb::numpy, nb::ro>(result.data, shape.size(), shape.data(), owner, nullptr, dtype)
        .cast();
  return nb::ndarray<nb::numpy>(result.data, shape.size(), shape.data(), owner, nullptr, dtype).cast();
}

const char* numpy_name(std::int32_t type) { return row_of(type).numpy_name.data(); }

}  // namespace kernelc::python
