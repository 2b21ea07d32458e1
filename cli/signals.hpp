#pragma once

namespace kernelc::cli {

/// From now on SIGINT, SIGTERM and SIGHUP remove half-written files and leave a message before they end the
/// process. A closed pipe or a limit on file size fails a write, and ends nothing.
void watch_for_signals();

}  // namespace kernelc::cli
