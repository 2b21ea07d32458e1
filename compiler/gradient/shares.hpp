#pragma once

#include "compiler/gradient/adjoint_flow.hpp"
#include "compiler/gradient/layout.hpp"
#include "compiler/gradient/targets.hpp"

namespace kernelc::gradient {

/// Turns the adjoints of inputs into a sample's results, as `module/gradient.hpp` names them.
class Shares {
 public:
  /// Where an adjoint reaches an input.
  struct Reads {
    std::int64_t count = 0;
    bool are_in_loop = false;
  };
  using ReadsByInput = std::map<std::int64_t, Reads>;
  [[nodiscard]] static ReadsByInput reads_in(const AdjointFlow& adjoints);

  /// Declares those results.
  Shares(ir::Builder& build, ReadsByInput reads, const Targets& targets, Description& description);

  /// Before the sample's first `add`.
  void begin();
  void add(std::int64_t input, ir::Term position, ir::Term adjoint);
  void end(ir::Term is_undefined);

 private:
  /// A small input's share is added up by the sample.
  struct Dense {
    std::int64_t share;
    ir::BufferId sum;
  };
  /// A sample lists the elements that it reads of a large one. If it may read many, the runtime can give it
  /// room for all instead.
  struct Sparse {
    std::int64_t share;
    std::int64_t places;
    std::int64_t count;
    ir::BufferId entries;  ///< how many so far
    std::int64_t room;     ///< an extent, which is a named size if the reads are in a loop
  };

  void declare(std::int64_t input, std::int64_t reads, bool is_read_in_loop);
  [[nodiscard]] ir::Term room_of(const Sparse& sparse) const;
  [[nodiscard]] ir::Term is_listed(const Sparse& sparse) const;
  void add_sparse(const Sparse& sparse, ir::Term position, ir::Term adjoint);
  void write(std::int64_t result, ir::Value position, ir::Value value, ir::Value where = ir::Value::none);

  ir::Builder& build_;
  Description& description_;
  ir::Type real_;
  std::map<std::int64_t, Dense> dense_;
  std::map<std::int64_t, Sparse> sparse_;
};

}  // namespace kernelc::gradient
