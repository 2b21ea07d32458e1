#include <fmt/format.h>

#include "import/protocol.hpp"
#include "import/sbml/events.hpp"
#include "import/sbml/writer.hpp"
#include "support/large_stack.hpp"

namespace kernelc::sbml {
namespace {

import::Translation translate(const Model& model) {
  const Quantities quantities(model);
  Names names(model, quantities);
  System system;
  Dynamics dynamics(model, quantities, names, system);
  dynamics.translate();
  translate_events(model, quantities, names, dynamics, system);
  system.functions = dynamics.maths().functions();

  return {.source = write_source(model, system, names), .warnings = names.warnings()};
}

import::Translation translate_file(const std::string& path) {
  Document document(path);
  try {
    import::Translation translation = translate(document.model());
    translation.other_files.assign(document.other_files().begin(), document.other_files().end());
    return translation;
  } catch (const Refusal& refusal) {
    throw Error(document.explain(refusal));
  }
}

}  // namespace
}  // namespace kernelc::sbml

int main(int count, char** arguments) try {
  if (count != 2) throw kernelc::Error("usage: kernelc-sbml FILE");
  // libSBML makes a sum of n terms a tree of depth n.
  kernelc::run_on_large_stack([&] {
    const nlohmann::json translation = kernelc::sbml::translate_file(arguments[1]);
    fmt::print("{}", translation.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  });
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return kernelc::import::file_refused;
}
