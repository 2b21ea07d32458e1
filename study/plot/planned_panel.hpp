#pragma once

#include "study/plot/panel.hpp"
#include "study/plot/remarks.hpp"

namespace kernelc::study {

/// A panel, and what is learnt on the way about whether to draw it and what to say of it.
struct PlannedPanel {
  void take(const Batch& batch, std::size_t status_column);
  [[nodiscard]] std::string caption(const Summary& summary) const;

  std::unique_ptr<Panel> panel;
  /// What it draws, for as long as that has been NaN throughout. Without it, the panel is worth its room.
  std::optional<Series> blank;
  std::vector<std::unique_ptr<Remark>> remarks;
};

}  // namespace kernelc::study
