#pragma once

#include "study/inputs/table.hpp"

namespace kernelc::study {

/// `--by`: makes a sample of each value in that column, in the order of first appearance through all the
/// tables. Each then has a row for each sample, but for the params with rows, which come with their lengths.
/// A table with only that column is put first.
///
/// With no `by`, a table that gives such params a row at a time is one sample.
void group_rows(std::vector<Table>& tables, const std::optional<std::string>& by, const Description& model);

}  // namespace kernelc::study
