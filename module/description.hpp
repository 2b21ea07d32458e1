#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/shape.hpp"

namespace kernelc {

enum class Precision { f64, f32 };

constexpr std::string_view name_of(Precision precision) {
  return precision == Precision::f32 ? "f32" : "f64";
}

/// How an element lies in memory. `boolean` is one byte, 0 or 1; `u8` holds a `Status`.
enum class DType { boolean, u8, i64, f32, f64, c64, c128 };

[[nodiscard]] std::size_t size_of(DType type);
constexpr bool is_complex(DType type) { return type == DType::c64 || type == DType::c128; }
/// Generated code sees a complex number as two reals.
constexpr int parts_of(DType type) { return is_complex(type) ? 2 : 1; }
constexpr DType part_type(DType type) {
  if (!is_complex(type)) return type;
  return type == DType::c64 ? DType::f32 : DType::f64;
}

/// In a shape, an extent that the data decide is negative, and names one of the sizes.
constexpr std::int64_t named_extent(std::size_t size) { return -1 - static_cast<std::int64_t>(size); }
constexpr std::size_t size_named_by(std::int64_t extent) { return static_cast<std::size_t>(-1 - extent); }

struct InputInfo {
  enum class Kind {
    param,
    initial_value,
    solve_key,
    array,
    /// No user gives a table or a spline, and they have no name. A table is filled by the module, and a
    /// spline by the runtime; of their shapes only the rank is known here.
    table,
    spline,
    length,  ///< how many rows a sample has of size number `source`, which no `array` names
    /// Where a sample's rows of that size start, among those of all the samples. The runtime works it out,
    /// and adds where the last one's end.
    start,
    sum,  ///< of the shares of a gradient, by input `source`. Only tasks have it
  };

  std::string name;   ///< `k`, `r`, `solve.t1`
  std::string alias;  ///< `t1` for `solve.t1` where the model has no such name; else empty
  Kind kind = Kind::param;
  DType type = DType::f64;
  Shape shape;  ///< for one sample
  bool required = false;
  /// A spline holds the periodic B-spline coefficients of the earlier array or table `source`. Each axis is
  /// longer than the source's by `order`, and goes on into the next period.
  int source = 0;
  int order = 0;
  bool is_unread = false;  ///< a spline that need not be fitted, since a gradient uses only its shape
  /// Whether a fit starts from it, and whether it can draw other starts from its default.
  enum class Start { none, given, drawn };
  Start start_of_fit = Start::none;

  [[nodiscard]] bool is_fitted() const { return kind == Kind::table || kind == Kind::spline; }
  [[nodiscard]] bool is_for_users() const { return !is_fitted() && kind < Kind::start; }
  /// Whether it is a param whose first extent is a named size.
  [[nodiscard]] bool has_rows() const { return kind == Kind::param && !shape.empty() && shape[0] < 0; }
};

/// What results call an input. An initial value must not be taken for the state's value at the end.
inline std::string fitted_name(const InputInfo& input) {
  return input.kind == InputInfo::Kind::initial_value ? "initial." + input.name : input.name;
}
/// Likewise the value that it is given, where a fit may find another.
inline std::string result_name(const InputInfo& input) {
  return input.start_of_fit != InputInfo::Start::none ? "start." + input.name : fitted_name(input);
}

struct ResultInfo {
  enum class Kind {
    always,       ///< a state, an output, `t`, `accepted`, `rejected` or `status`
    drawn_param,  ///< a result unless an input replaces the draw
    other_param,  ///< a result only when asked for by name, as is what a built variant keeps besides
    looks_stiff,  ///< for the runtime alone: whether a sample spent `max_steps` at an explicit method's limit
                  ///< of stability
    times,        ///< those of an output that is saved at several; only when asked for by name
    scratch,      ///< memory that a sample writes and reads back, which every run must provide
    cotangent,    ///< laid out as the result that it is for, but only read
  };

  std::string name;
  Kind kind = Kind::always;
  DType type = DType::f64;
  Shape shape;  ///< for one sample; the first extent may be named

  [[nodiscard]] bool is_for_users() const { return kind != Kind::looks_stiff && kind != Kind::scratch; }
};

/// The name of the result that holds the times of a saved output.
inline std::string times_of(const std::string& output) { return output + ".times"; }

/// Roughly how many operations one sample takes, for the cost model.
struct Work {
  double per_step = 0;
  double start_and_finish = 0;
};

using NamePositions = std::map<std::string, std::size_t, std::less<>>;

/// Of those that users give, by name and by alias.
[[nodiscard]] NamePositions positions_of(const std::vector<InputInfo>& inputs);
[[nodiscard]] NamePositions positions_of(const std::vector<ResultInfo>& results);

/// What a module takes and gives. Built modules hold it as JSON, with each enum as its number.
/// Its code finds inputs and results by their positions here.
struct Description {
  std::string name;
  Precision precision = Precision::f64;
  std::vector<InputInfo> inputs;
  std::vector<ResultInfo> results;
  Work work;
  std::vector<std::string> maths_imports;  ///< SLEEF's names for the slots of `kernelc_maths`
  bool is_kernel = false;
  /// Some iterations wait, retrace a step or only run actions, so only `accepted` and `rejected` count the
  /// attempts.
  bool has_side_steps = false;
  std::vector<std::string> sizes;     ///< the names in the shapes of arrays and params
  std::vector<std::string> refusals;  ///< why shared inputs may be unfit for a run
  /// Under `method = auto`: a sample may end as `turned_stiff`, for the model's stiff program to run.
  bool may_turn_stiff = false;
  bool has_stiff_method = false;
  /// A sample may end as `outgrew_history`, for a program with a longer history to run.
  bool may_outgrow_history = false;
  /// What a variant can keep beside the states and vars: the top-level `let`s, and a kernel's `var`s.
  std::vector<std::string> lets;
  /// How many samples the CPU's program with lanes within a sample runs in the time that the other takes for
  /// one register of them, in hundredths. 0 if the model has no such program.
  int within_sample_percent = 0;
  /// A network may have tens of thousands of names.
  NamePositions input_positions = positions_of(inputs);
  NamePositions result_positions = positions_of(results);

  /// After a change to the inputs or the results.
  void index_names();
  /// By name or alias; null if there is none.
  [[nodiscard]] const InputInfo* find_input(std::string_view input_name) const;
  [[nodiscard]] const ResultInfo* find_result(std::string_view result_name) const;
  /// The `length` or the `start` of the size that a shape begins with; null if there is none.
  [[nodiscard]] const InputInfo* input_of_size(InputInfo::Kind kind, const Shape& shape) const;
  /// Whether the first extent may differ between samples. The rows of such a result lie end to end.
  [[nodiscard]] bool is_ragged(const Shape& shape) const {
    return input_of_size(InputInfo::Kind::length, shape) != nullptr;
  }
};

[[nodiscard]] std::string to_json(const Description& description);
[[nodiscard]] Description parse_description(std::string_view json);

}  // namespace kernelc
