#include <new>
#include <stdexcept>

#include "cli/commands/commands.hpp"
#include "cli/commands/console.hpp"
#include "study/usage_error.hpp"

namespace kernelc::cli {

ExitStatus report_current_error() {
  try {
    throw;
  } catch (const UsageError& error) {
    print_error(error.what());
    return ExitStatus::wrong_usage;
  } catch (const CompileError& error) {
    print_diagnostics(error.what());
  } catch (const Omission& error) {
    print_error(std::string(error.what()) + "\n  hint: try `" + error.options + '`');
  } catch (const std::bad_alloc&) {
    print_error("out of memory");
  } catch (const std::logic_error& error) {
    print_error(std::string("this is a bug in kernelc; please report it with the model and the command: ") +
                error.what());
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return ExitStatus::error;
}

}  // namespace kernelc::cli
