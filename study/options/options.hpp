#pragma once

#include <functional>

#include "study/study.hpp"

namespace kernelc::study {

/// One option, as the command line or the API gives it: `--sweep k=1,2` has the key `sweep`.
struct GivenOption {
  std::string key;
  std::string text;
  /// In place of the text, for `set`, `sweep` and `times`.
  std::optional<NamedView> array;
};

/// An option of a run. A study file has the same keys.
struct Option {
  enum class Form { value, repeated, flag };

  std::string key;
  /// Throws `UsageError`. A flag's value is `true` or `false`.
  std::function<void(Study&, const std::string& value)> apply;
  Form form = Form::value;
};

[[nodiscard]] const std::vector<Option>& run_options();

/// Throws `UsageError` for an unknown key or a malformed value.
void apply_option(const GivenOption& given, Study& study);

/// `file` is a model, a study file whose keys the options overrule, or empty.
[[nodiscard]] Study make_study(const std::filesystem::path& file, std::span<const GivenOption> options);

}  // namespace kernelc::study
