#pragma once

#include <map>

#include "compiler/replay/cause.hpp"
#include "compiler/replay/table_sources.hpp"

namespace kernelc::replay {

/// Interprets the annotated form, in which each NaN, infinity and fault then carries its cause. One that is
/// dropped, as by a branch or a rejected attempt, takes its cause with it.
class CauseTracker : public Stepwise {
 public:
  explicit CauseTracker(const Sample& sample);

  /// Restores it. What is still not finite, or is the same fault, keeps its cause.
  void move_to(const Checkpoint& checkpoint);
  /// The first cause that has reached that result.
  [[nodiscard]] const CausePointer& cause_of_result(std::size_t result) const { return of_results_[result]; }

 protected:
  void execute(ir::Value value) override;
  void assign(const ir::Values& to, const ir::Values& from) override;

  ir::ValueMap<CausePointer> causes_;
  std::optional<Moment> moment_;

 private:
  [[nodiscard]] bool is_spoiled(ir::Value value) const;
  [[nodiscard]] const lower::Site* site_of(ir::Value value) const;
  [[nodiscard]] CausePointer passed_on_by(const ir::Node& node) const;
  CausePointer of_real(ir::Value value);
  CausePointer of_int(ir::Value value);
  /// Keeps `inherited`, unless the value's own operation is to blame.
  CausePointer settle(ir::Value value, CausePointer inherited);
  CausePointer blame(ir::Value value, Cause cause);
  void date(CausePointer& cause) const;

  std::vector<std::vector<CausePointer>> in_buffers_;
  std::map<std::pair<std::int64_t, std::int64_t>, CausePointer> in_scratch_;  ///< by result and element
  std::vector<CausePointer> of_results_;
  std::map<std::int64_t, std::optional<SpoiledInput>> of_tables_;
  std::vector<CausePointer> handed_causes_;
  CausePointer as_written_;
  std::int64_t serial_ = 0;
};

}  // namespace kernelc::replay
