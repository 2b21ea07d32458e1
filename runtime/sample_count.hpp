#pragma once

#include <fmt/format.h>

#include "runtime/request.hpp"
#include "support/error.hpp"

namespace kernelc {

/// The number of samples, which the request and every per-sample array must agree on.
struct SampleCount {
  void take_from(const NamedView& array) {
    const std::int64_t rows = array.values.shape[0];
    if (!count) {
      count = rows;
      counted_by = &array;
    } else if (*count != rows) {
      const std::string other = counted_by != nullptr ? counted_by->mention() + " has" : "the run asks for";
      throw Error(
          array.complaint(fmt::format("`{}` has {} samples, but {} {}", array.name, rows, other, *count)));
    }
  }

  std::optional<std::int64_t> count;
  const NamedView* counted_by = nullptr;
};

}  // namespace kernelc
