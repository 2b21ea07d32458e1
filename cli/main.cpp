#include "cli/commands/arguments.hpp"
#include "study/files/signals.hpp"

int main(int argc, char** argv) {
  using namespace kernelc::cli;
  watch_for_signals();
  try {
    return static_cast<int>(
        std::visit([](const auto& command) { return execute(command); }, parse_arguments(argc, argv)));
  } catch (...) {
    return static_cast<int>(report_current_error());
  }
}
