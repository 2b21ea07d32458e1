#pragma once

#include <map>

#include "compiler/lower/interface.hpp"
#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// The outputs that are taken `when` a condition turns true. Each row goes straight to the results, so a step
/// pays nothing for their length; a sample keeps a copy only of those that later outputs read.
class Records {
 public:
  Records(Workspace& work, lower::Interface& interface);

  /// Counts a firing, and writes its row if there is room. The equations must have been told the vars and the
  /// switches.
  void take(const dsl::Record& record, Term t, const Tensor& y);
  /// Writes the counts, and marks the rows that were not reached as missing.
  void finish(std::unordered_map<const dsl::Variable*, Tensor>& observed);

 private:
  struct Carried {
    Cell count;
    std::optional<Place> copy;
  };

  Workspace& work_;
  lower::Interface& interface_;
  std::map<const dsl::Record*, Carried> carried_;
};

}  // namespace kernelc::solve
