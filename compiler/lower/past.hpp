#pragma once

#include <map>

#include "compiler/ir/term.hpp"
#include "dsl/program.hpp"
#include "module/status.hpp"

namespace kernelc::lower {

/// What a `delayed` knows of a model's past, which `solve::History` keeps.
///
/// The past is divided into **epochs**, within each of which it is smooth, and these meet at **breakpoints**.
/// Epoch 0 is all that lies before `t0`. Each real part of an element that is remembered is a **channel**.
class Past {
 public:
  /// A time, and where it lies.
  struct Moment {
    ir::Term time;
    ir::Term epoch;
    ir::Term segment;
    ir::Builder::Position scope;
  };

  enum class Mark {
    t0,
    oldest,    ///< what lies between `t0` and this has been overwritten
    is_guess,  ///< 1 while the state at `t0` is sought, and so is its own past
    brief,     ///< a delay up to this is measured back from the state at hand
  };

  /// The status of a fault that has read what was overwritten. No sample ends with it.
  static constexpr auto lost = static_cast<Status>(status_names.size());

  /// In place of a `segment`: the step under way, as it is foreseen.
  static constexpr std::int64_t forecast = -1;

  /// It holds the last `capacity` steps, which is a power of 2.
  Past(ir::Builder& build, ir::Type real, const dsl::Model& model, std::int64_t capacity);

  [[nodiscard]] static std::int64_t channels_of(const dsl::Model& model);

  [[nodiscard]] std::int64_t capacity() const { return capacity_; }
  [[nodiscard]] std::int64_t channels() const { return channels_; }
  [[nodiscard]] std::int64_t first_channel(const dsl::Variable& variable) const {
    return first_channels_.at(&variable);
  }

  /// Numbers a place in the code that looks back.
  std::int64_t add_site() { return sites_++; }

  [[nodiscard]] ir::Term operator[](Mark mark) const;
  void set(Mark mark, ir::Value time) const;
  [[nodiscard]] ir::Term is_guess() const;
  [[nodiscard]] ir::Term newest_epoch() const;
  /// The time at which an epoch begins.
  [[nodiscard]] ir::Term breakpoint(ir::Value epoch) const;
  void begin_epoch(ir::Value epoch, ir::Value time) const;

  ir::BufferId marks;
  ir::BufferId newest;
  ir::BufferId breakpoints;

 private:
  ir::Builder& build_;
  std::int64_t capacity_;
  bool starts_from_guess_;
  std::int64_t channels_ = 0;
  std::int64_t sites_ = 0;
  std::map<const dsl::Variable*, std::int64_t> first_channels_;
};

}  // namespace kernelc::lower
