#include "runtime/view.hpp"

#include <array>
#include <utility>

namespace kernelc {
namespace {

struct ElementInfo {
  std::string_view name;
  std::size_t bytes;
};

const ElementInfo& info(Element type) {
  static constexpr auto table = std::to_array<ElementInfo>({{"bool", 1},
                                                            {"uint8", 1},
                                                            {"int64", 8},
                                                            {"float32", 4},
                                                            {"float64", 8},
                                                            {"complex64", 8},
                                                            {"complex128", 16},
                                                            {"int8", 1},
                                                            {"int16", 2},
                                                            {"int32", 4},
                                                            {"uint16", 2},
                                                            {"uint32", 4},
                                                            {"uint64", 8}});
  return table.at(static_cast<std::size_t>(type));
}

}  // namespace

std::size_t size_of(Element type) { return info(type).bytes; }
std::string_view name_of(Element type) { return info(type).name; }

View::View(const void* first, Element element, Shape extents, Shape steps, bool is_on_device)
    : data(static_cast<const std::byte*>(first)),
      type(element),
      shape(std::move(extents)),
      strides(std::move(steps)),
      on_device(is_on_device) {
  if (!strides.empty()) return;
  strides.resize(shape.size());
  auto stride = static_cast<std::int64_t>(size_of(type));
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) strides[axis] = stride;
}

bool View::is_dense(std::size_t first_axis) const {
  auto stride = static_cast<std::int64_t>(size_of(type));
  for (std::size_t axis = shape.size(); axis-- > first_axis; stride *= shape[axis]) {
    if (shape[axis] > 1 && strides[axis] != stride) return false;
  }
  return true;
}

std::span<const std::byte> View::extent() const {
  if (size() == 0) return {};
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    (strides[axis] < 0 ? lowest : highest) += strides[axis] * (shape[axis] - 1);
  return {data + lowest, data + highest + size_of(type)};
}

bool View::may_overlap(const View& other) const {
  const std::span mine = extent();
  const std::span theirs = other.extent();
  const std::less before;
  return before(mine.data(), theirs.data() + theirs.size()) &&
         before(theirs.data(), mine.data() + mine.size());
}

}  // namespace kernelc
