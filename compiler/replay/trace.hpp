#pragma once

#include "compiler/replay/stepwise.hpp"

namespace kernelc::replay {

using TextSink = std::function<void(std::string_view)>;

/// Throws `Error` for a kernel that has no steps.
void write_trace_header(const Program& program, const TextSink& write);

/// A row for each attempt and event of a model, or each iteration of a kernel's scheduled loop. Attempts that
/// `are_discarded` count for nothing, since the sample goes on to start again with the stiff method.
void write_trace_rows(const Sample& sample, bool are_discarded, const TextSink& write);

}  // namespace kernelc::replay
