#include "study/plot/planned_panel.hpp"

namespace kernelc::study {

void PlannedPanel::take(const Batch& batch, std::size_t status_column) {
  panel->take(batch);
  std::vector<double> values;
  for (std::int64_t row = 0; blank && row < batch.rows; ++row) {
    values.clear();
    blank->read(batch, row, values);
    if (std::ranges::any_of(values, [](double value) { return !std::isnan(value); })) blank.reset();
  }
  const std::span codes = batch.arrays[status_column]->elements<std::uint8_t>();
  for (const auto& remark : remarks) {
    for (std::int64_t row = 0; row < batch.rows; ++row) {
      if (!is_failure(Status{codes[row]})) remark->take(batch, row);
    }
  }
}

std::string PlannedPanel::caption(const Summary& summary) const {
  std::string all = panel->caption(summary);
  for (const auto& remark : remarks) {
    if (const std::string text = remark->text(); !text.empty()) all += (all.empty() ? "" : "; ") + text;
  }
  return all;
}

}  // namespace kernelc::study
