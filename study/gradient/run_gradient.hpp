#pragma once

#include "study/files/file_uses.hpp"
#include "study/inputs/setting.hpp"
#include "study/study.hpp"

namespace kernelc::study {

/// `Model::vjp` on a study's inputs, all at once. An input that differs between samples has a row for each.
[[nodiscard]] RunResult run_gradient(Study study, std::span<const Setting> cotangents,
                                     const std::vector<std::string>& wrt, FileUses& files,
                                     const Listener& listener);

/// Throws `Error` if failed samples have left a gradient NaN, and else warns of them.
void report_failures(const RunResult& gradients, const Listener& listener);

/// A line for each gradient, with its values if they are few.
[[nodiscard]] std::string render_gradients(const RunResult& gradients);

}  // namespace kernelc::study
