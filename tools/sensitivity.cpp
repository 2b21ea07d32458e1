#include "study/files/atomic_file.hpp"
#include "study/options/values.hpp"
#include "study/sensitivity/run_sensitivity.hpp"
#include "tools/tool_options.hpp"

namespace kernelc::tools {

std::string sensitivity(const Call& call, const MakeStudy& make_study) {
  using Text = const std::string&;
  constexpr std::int64_t most_groups = 1'000'000'000'000;
  std::int64_t n = 4096;
  study::Study own{.sampling = Sampling::sobol};
  const OwnOptions own_options = {
      {"n", [&](Text text) { n = study::parse_count("-n", text, 2 * pick_freeze::replicates, most_groups); }},
      {"of",
       [&](Text list) {
         if (list != "[]") std::ignore = study::parse_names("--of", list);
         apply_option({"keep", list}, own);
       }},
      {"sampling", [&](Text name) { apply_option({"sampling", name}, own); }},
      {"plot", [&](Text file) { apply_option({"plot", file}, own); }},
      {"json", [&](Text text) { apply_option({"json", text}, own); }},
  };
  std::ignore = read_options(
      call, {"name", "precision", "isa", "in", "set", "times", "seed", "threads", "device", "mode"},
      own_options);
  Call of_a_run = call;
  std::erase_if(of_a_run.options,
                [&](const study::GivenOption& option) { return own_options.contains(option.key); });

  // Of a study file, what it says of its own samples and files does not apply.
  study::Study wanted = make_study(of_a_run);
  wanted.inputs.samples.reset();
  wanted.inputs.repeat.reset();
  wanted.first = 0;
  wanted.fit = {};
  wanted.out.reset();
  wanted.keep = own.keep;
  wanted.sampling = own.sampling;

  if (own.plot) study::check_writable(*own.plot);
  const study::Sensitivity found = run_sensitivity(std::move(wanted), n, call.listener);
  if (own.plot) {
    study::AtomicFile file(*own.plot);
    file.write(render_sensitivity_svg(found));
    file.commit();
  }
  return own.json ? render_sensitivity_json(found) : render_sensitivity_text(found);
}

}  // namespace kernelc::tools
