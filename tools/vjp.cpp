#include <fmt/format.h>

#include "study/files/npz_writer.hpp"
#include "study/gradient/run_gradient.hpp"
#include "study/options/values.hpp"
#include "study/running/run_files.hpp"
#include "study/usage_error.hpp"
#include "tools/tool_options.hpp"

namespace kernelc::tools {

std::string vjp(const Call& call, const MakeStudy& make_study) {
  using Text = const std::string&;
  std::vector<std::string> wrt;
  std::vector<study::Setting> cotangents;
  const auto weigh = [&](Text name, Text value) {
    cotangents.push_back({name, study::parse_value(value, "--of " + name), "--of " + name});
  };
  const auto add_cotangent = [&](Text text) {
    if (text.find('=') == std::string::npos) {
      for (Text name : study::parse_names("--of", text)) weigh(name, "1");
      return;
    }
    const auto [name, value] = study::parse_named("--of", text, "NAME=VALUE");
    weigh(name, value);
  };
  const OwnOptions own_options = {
      {"of", add_cotangent},
      {"wrt", [&](Text list) { std::ranges::copy(study::parse_names("--wrt", list), back_inserter(wrt)); }},
  };
  const study::Study own =
      read_options(call,
                   {"name", "precision", "isa", "in", "by", "column", "levels", "set", "sweep", "n", "repeat",
                    "seed", "sampling", "first", "times", "out", "threads", "device", "mode"},
                   own_options);
  if (wrt.empty() || cotangents.empty()) throw study::UsageError("a gradient needs --of and --wrt");
  if (own.out && !own.writes(study::Destination::Format::npz))
    throw study::UsageError("--out: gradients differ in shape, so they go to a .npz");
  Call of_a_run = call;
  std::erase_if(of_a_run.options,
                [&](const study::GivenOption& option) { return own_options.contains(option.key); });

  // Of a study file, what it says of its own results does not apply.
  study::Study wanted = make_study(of_a_run);
  wanted.fit = {};
  wanted.out = own.out;
  wanted.plot = wanted.trace = std::nullopt;
  study::FileUses files = study::files_named_by(wanted);
  for (const study::Setting& cotangent : cotangents) {
    if (const auto* file = std::get_if<std::filesystem::path>(&cotangent.value))
      files.reads(*file, "read by " + cotangent.place);
  }
  if (own.out) study::check_writable(own.out->path);

  const RunResult gradients = study::run_gradient(std::move(wanted), cotangents, wrt, files, call.listener);
  if (own.out) {
    study::AtomicFile file(own.out->path);
    study::write_npz(file, gradients.results);
    file.commit();
  }
  study::report_failures(gradients, call.listener);
  return study::render_gradients(gradients);
}

}  // namespace kernelc::tools
