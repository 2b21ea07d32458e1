#include "study/running/variant.hpp"

#include <set>

#include "study/text/element_name.hpp"
#include "study/usage_error.hpp"

namespace kernelc::study {

Variant variant_for(const Study& study) {
  if (!study.fit.shared.empty() && (!study.inputs.sweeps.empty() || study.inputs.repeat > 1)) {
    throw UsageError(
        "--shared makes one fit of all the samples, so with --sweep or --repeat it would count the same data "
        "several times");
  }
  std::set<std::string> elements;
  const auto note = [&](const std::string& name) {
    if (!parse_element_name(name).indices.empty()) elements.insert(name);
  };
  for (const Setting& setting : study.inputs.settings) note(setting.name);
  for (const Sweep& sweep : study.inputs.sweeps) note(sweep.name);
  return {.kept = study.keep,
          .saves_at_times = study.inputs.times.has_value(),
          .element_inputs = {elements.begin(), elements.end()},
          .sampling = study.sampling,
          .is_for_sensitivity = study.is_for_sensitivity,
          .fit = study.fit.plan()};
}

}  // namespace kernelc::study
