#pragma once

#include "compiler/gradient/layout.hpp"
#include "compiler/gradient/reads.hpp"
#include "compiler/gradient/targets.hpp"

namespace kernelc::gradient {

/// Turns the adjoints of inputs into a sample's results, as `module/gradient.hpp` names them.
class Shares {
 public:
  /// Declares those results.
  Shares(ir::Builder& build, std::map<std::int64_t, Reads> reads, const Targets& targets,
         Description& description);

  /// Before the sample's first `add`.
  void begin();
  void add(ir::Value mark, std::int64_t input, ir::Term position, ir::Term adjoint);
  /// For an input of fixed size that is no array.
  void add_dense(std::int64_t input, ir::Term position, ir::Term adjoint);
  void end(ir::Term is_undefined);

 private:
  /// A small input's share is added up by the sample.
  struct Dense {
    std::int64_t share;
    ir::BufferId sum;
  };
  /// A sample lists the elements that it reads of a large one. Outside loops, each read has its own entry,
  /// and each run of them one place.
  struct Slotted {
    std::int64_t share;
    std::int64_t places;
    Reads reads;
    std::set<std::int64_t> filled;  ///< the slots that have been added so far
  };
  /// In a loop it may read any number. If those are many, the runtime can give it room for all instead.
  struct Sparse {
    std::int64_t share;
    std::int64_t places;
    std::int64_t count;
    ir::BufferId entries;  ///< how many so far
    std::size_t room;      ///< a named size
  };

  void declare(std::int64_t input, const Reads& reads);
  void add_slotted(Slotted& slotted, std::int64_t slot, ir::Term position, ir::Term adjoint);
  /// Gives 0 to each slot that has not been filled.
  void clear_rest(Slotted slotted);
  [[nodiscard]] ir::Term room_of(const Sparse& sparse) const;
  [[nodiscard]] ir::Term is_listed(const Sparse& sparse) const;
  void add_sparse(const Sparse& sparse, ir::Term position, ir::Term adjoint);
  void write(std::int64_t result, ir::Value position, ir::Value value, ir::Value where = ir::Value::none);

  ir::Builder& build_;
  Description& description_;
  ir::Type real_;
  std::map<std::int64_t, Dense> dense_;
  std::map<std::int64_t, Slotted> slotted_;
  std::map<std::int64_t, Sparse> sparse_;
};

}  // namespace kernelc::gradient
