#pragma once

#include <map>
#include <vector>

#include "compiler/ir/function.hpp"
#include "module/description.hpp"

namespace kernelc::print {

/// Finds accesses to neighbouring elements that SIMD code can make together, with wide loads or stores and a
/// transposition. Such elements are a row.
class JointAccess {
 public:
  struct Member {
    ir::Value first;  ///< of its row's accesses, in the order that they run
    ir::Value last;
    std::int64_t place;  ///< in the row
    std::int64_t size;   ///< of the row
  };

  /// Gathered rows that lie at the same distances from each other on all lanes, as a spline's taps do.
  struct Stencil {
    ir::Values rows;  ///< the access to the first element of each
    std::int64_t longest = 0;
  };

  JointAccess(const ir::Function& function, const ir::ValueMap<bool>& varying)
      : function_(function), varying_(varying) {}

  /// Looks in a region, and in those within it, for gathers of two or four neighbouring reals.
  void find_gathers(const ir::Region& region);
  /// Likewise for the elements of small inputs, and of results. That pays where lanes hold consecutive
  /// samples.
  void find_samples_rows(const ir::Region& start, const Description& description);
  /// After `find_gathers`. It leaves loops alone, whose gathers mostly find their rows in the cache.
  void find_stencils(const ir::Region& region);

  /// Null for an access that is made alone.
  [[nodiscard]] const Member* member(ir::Value access) const;
  /// Null unless this is a stencil's first access. All that its addresses need is known by then.
  [[nodiscard]] const Stencil* stencil_from(ir::Value access) const;

 private:
  /// The accesses to some elements, by the element's number.
  using Accesses = std::map<std::int64_t, ir::Value>;

  [[nodiscard]] bool is_gather(ir::Value value) const;
  void join(const Accesses& row, const std::map<ir::Value, std::size_t>& order);
  void join_neighbours(const Accesses& accesses, const std::map<ir::Value, std::size_t>& order);

  const ir::Function& function_;
  const ir::ValueMap<bool>& varying_;
  std::map<ir::Value, Member> members_;
  std::map<ir::Value, Stencil> stencils_;
};

}  // namespace kernelc::print
