#include "cli/progress_line.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdio>

#include "support/quantities.hpp"

namespace kernelc::cli {
namespace {

constexpr const char* wipe_line = "\r\x1b[K";

}  // namespace

void ProgressLine::wipe() {
  if (drawn_) std::fputs(wipe_line, stderr);
  drawn_ = false;
}

void ProgressLine::update(std::int64_t finished, std::int64_t samples) {
  const Clock::time_point now = Clock::now();
  if (samples == 0) return;
  if (!done_at_start_) {
    done_at_start_ = finished;
    start_ = now;
    next_drawing_ = now + std::chrono::milliseconds(500);
  }
  if (now < next_drawing_) return;
  next_drawing_ = now + std::chrono::milliseconds(100);
  drawn_ = true;

  const double done = static_cast<double>(finished) / static_cast<double>(samples);
  std::string line = fmt::format("{}{:3.0f}%  {} of {}", wipe_line, std::floor(100 * done),
                                 with_separators(finished), count_of(samples, "sample"));
  if (finished > *done_at_start_) {
    const double left =
        static_cast<double>(samples - finished) / static_cast<double>(finished - *done_at_start_);
    const double elapsed = std::chrono::duration<double>(now - start_).count();
    line += fmt::format(", about {} left", duration_text(std::floor(elapsed * left) + 1));
  }
  std::fputs(line.c_str(), stderr);
}

}  // namespace kernelc::cli
