#include "python/arrays.hpp"

#include <nanobind/ndarray.h>

namespace kernelc::python {
namespace {

namespace nb = nanobind;

struct TypeRow {
  std::int32_t type;
  nb::dlpack::dtype dtype;
  const char* numpy_name;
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
  if (std::ranges::count(input.shape, 0) > 0) return true;
  std::int64_t stride = element_bytes;
  for (std::size_t axis = input.shape.size(); axis-- > 0; stride *= input.shape[axis]) {
    if (input.shape[axis] > 1 && input.strides[axis] != stride) return false;
  }
  return true;
}

}  // namespace

Input as_input(const std::string& name, nb::handle array, std::vector<std::shared_ptr<void>>& owners) {
  const auto held = std::make_shared<nb::ndarray<nb::ro>>();
  if (!nb::try_cast(array, *held, /*convert=*/false))
    throw Error('`' + name + "` cannot be read as an array");
  owners.push_back(held);
  const auto known = std::ranges::find(types(), held->dtype(), &TypeRow::dtype);
  if (known == types().end())
    throw Error('`' + name + "` has a type that kernelc cannot read; convert it first");

  const int device = held->device_type();
  Input input(kernelc_input{
      .name = name.c_str(),
      .data = held->data(),
      .type = known->type,
      .on_gpu = device == nb::device::cuda::value || device == nb::device::cuda_managed::value});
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

nb::object as_numpy(const kernelc_result& result, nb::handle owner, bool is_read_only) {
  const std::vector<std::size_t> shape(result.shape, result.shape + result.rank);
  const nb::dlpack::dtype dtype = row_of(result.type == KERNELC_TEXT ? KERNELC_U32 : result.type).dtype;
  if (is_read_only)
    return nb::ndarray<nb::numpy, nb::ro>(result.data, shape.size(), shape.data(), owner, nullptr, dtype)
        .cast();
  return nb::ndarray<nb::numpy>(result.data, shape.size(), shape.data(), owner, nullptr, dtype).cast();
}

const char* numpy_name(std::int32_t type) { return row_of(type).numpy_name; }

}  // namespace kernelc::python
