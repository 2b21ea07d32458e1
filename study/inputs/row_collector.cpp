#include "study/inputs/row_collector.hpp"

#include "study/sample_axis.hpp"
#include "study/text/numbers.hpp"

namespace kernelc::study {

RowCollector::RowCollector(DType type, const Shape& row_shape)
    : row_(type, row_shape), rows_{type, with_sample_axis(0, row_shape)} {}

void RowCollector::set(std::int64_t position, Part part, std::string_view text) {
  parse_element(text, row_, position, part);
}

void RowCollector::end_row() {
  rows_.bytes.append(row_.bytes());
  ++rows_.shape[0];
}

}  // namespace kernelc::study
