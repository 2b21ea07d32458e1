#pragma once

#include <span>
#include <string>
#include <vector>

#include "module/abi.hpp"
#include "runtime/request.hpp"

namespace kernelc {

/// Learns the named sizes from the shapes of the arrays that a request gives.
class ArraySizes {
 public:
  ArraySizes(const std::vector<std::string>& names, std::span<abi::Count> values)
      : names_(names), values_(values), bound_by_(names.size()) {}

  /// The shape that the module sees the input in. Throws `Error` if that is not the declared one, or if an
  /// earlier array gave one of its sizes another value. The input must outlive this.
  [[nodiscard]] Shape bind(const Input& input, const InputInfo& info);

  // These are for a param with rows, and throw `Error` too.
  /// It may be a scalar, and may have a sample axis.
  void require_rows(const Input& input, const InputInfo& info) const;
  void bind_size(std::size_t size, std::int64_t extent, const Input& input, const InputInfo& info);
  [[nodiscard]] abi::Count require_bound(std::size_t size, const Input& input, const InputInfo& info) const;

 private:
  [[noreturn]] void refuse_scalar(const Input& input, const InputInfo& info) const;
  [[nodiscard]] std::string mismatch(const Input& input, const InputInfo& info) const;

  const std::vector<std::string>& names_;
  std::span<abi::Count> values_;
  std::vector<const Input*> bound_by_;
};

/// A result's shape for one sample, with the sizes that the arrays have bound in place of their names.
[[nodiscard]] Shape bound_shape(const ResultInfo& result, const abi::Shared& shared);

}  // namespace kernelc
