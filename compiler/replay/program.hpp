#pragma once

#include <memory>

#include "compiler/compilation.hpp"
#include "compiler/ir/evaluate.hpp"
#include "compiler/lower/source_map.hpp"
#include "module/description.hpp"

/// Runs one sample again in the interpreter. `exact` takes the run's own path, to the bit, but the passes
/// have made it hard to tell what its nodes stand for. So the last steps are taken once more in `annotated`,
/// each from where `exact` stood.
namespace kernelc::replay {

using lower::Note;

/// What a sample carries from one step to the next: the parameters of `steps`, and then the elements of some
/// buffers. An element is unset if it has not been written.
using Checkpoint = std::vector<std::optional<ir::Scalar>>;

/// One form of a program, with the places of a `Checkpoint`'s values in it.
struct Form {
  struct Buffer {
    std::optional<ir::BufferId> id;
    std::int64_t size = 0;
  };

  ir::Function function;
  ir::Value steps = ir::Value::none;
  ir::Values parameters;  ///< `Value::none` for one that this form does without
  std::vector<Buffer> buffers;
};

struct Program {
  /// `source` has the variant `is_for_replay`.
  explicit Program(std::shared_ptr<Compilation> source);

  std::shared_ptr<Compilation> compilation;
  Description description;
  std::shared_ptr<const lower::SourceMap> map;
  ir::MathsFamily family;
  Form exact;      ///< rounds as the CPU's module does, and has only the notes of a trace
  Form annotated;  ///< has the source's operations and branches, their origins, and all notes
};

}  // namespace kernelc::replay
