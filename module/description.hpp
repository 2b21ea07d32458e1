#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/shape.hpp"

namespace kernelc {

enum class Precision { f64, f32 };

/// How an element lies in memory. `boolean` is one byte, 0 or 1; `u8` holds a `Status`.
enum class DType { boolean, u8, i64, f32, f64 };

[[nodiscard]] std::size_t size_of(DType type);

struct InputInfo {
  enum class Kind { param, initial_value, solve_key };

  std::string name;   ///< `k`, `r`, `solve.t1`
  std::string alias;  ///< `t1` for `solve.t1` where the model has no such name; else empty
  Kind kind = Kind::param;
  DType type = DType::f64;
  Shape shape;  ///< for one sample
  bool required = false;
};

struct ResultInfo {
  enum class Kind {
    always,       ///< a state, an output, `t`, `accepted`, `rejected` or `status`
    drawn_param,  ///< a result unless an input replaces the draw
    other_param,  ///< a result only when asked for by name
  };

  std::string name;
  Kind kind = Kind::always;
  DType type = DType::f64;
  Shape shape;  ///< for one sample
};

/// Roughly how many operations one sample takes, for the cost model.
struct Work {
  double per_step = 0;
  double start_and_finish = 0;
};

/// What a module takes and gives. Its code finds inputs and results by their positions here.
struct Description {
  std::string name;
  Precision precision = Precision::f64;
  std::vector<InputInfo> inputs;
  std::vector<ResultInfo> results;
  Work work;
  std::vector<std::string> maths_imports;  ///< SLEEF's names for the slots of `kernelc_maths`

  /// By name or alias; null if there is none.
  [[nodiscard]] const InputInfo* find_input(std::string_view input_name) const;
};

[[nodiscard]] std::string to_json(const Description& description);
[[nodiscard]] Description parse_description(std::string_view json);

}  // namespace kernelc
