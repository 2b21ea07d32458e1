#include "study/inputs/given_input.hpp"

#include "study/sample_axis.hpp"

namespace kernelc::study {
namespace {

bool stays_stored(const InputInfo& input, const Shape& shape) {
  return input.kind != InputInfo::Kind::array && !shape.empty() &&
         (input.has_rows() || without_sample_axis(shape) == input.shape);
}

}  // namespace

InputValues values_for(const InputInfo& input, StoredArray stored) {
  if (stays_stored(input, stored.shape)) return stored;
  return stored.load();
}

InputValues values_for(const InputInfo& input, NpyReader file) {
  if (stays_stored(input, file.shape())) return std::move(file).store_as(input.type, input.name);
  return std::move(file).read_as(input.type, input.name);
}

}  // namespace kernelc::study
